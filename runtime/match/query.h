#pragma once

#include <string>
#include <vector>

// The query behind `adqlc match` and Python's `match`. Its words are those of STILTS's tmatch2.

namespace adql::two_tables {

struct MatchRequest {
  std::string first, second;  ///< The tables' names, in ADQL.
  std::string within;         ///< An angle such as "5arcsec", or a limit such as "3.5sigma".
  std::string find = "all";
  std::string join = "1and2";
  bool wants_position_angle = false;
};

/// Its result has the columns of each table that the join keeps. If that is both, `measures`
/// follow.
struct MatchQuery {
  std::string adql;
  bool has_first = true;
  bool has_second = true;
  bool has_pairs = true;
  bool has_lone_rows = false;
  bool repeats_firsts = true;  ///< A row of the first table may be in several pairs.
  bool repeats_seconds = true;
  /// "separation", then "sigmas" and "position_angle" if they are asked for.
  std::vector<std::string> measures;
};

std::vector<std::string> find_modes();
std::vector<std::string> join_modes();

/// Throws Error.
MatchQuery write_query(const MatchRequest& request);

}  // namespace adql::two_tables
