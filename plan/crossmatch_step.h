#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What makes an ExecPlan a step of `adqlc crossmatch`. Such a plan's ADQL names tables as the user
// does, with their archives, and is planned again when it runs, so that people can edit it freely.

namespace adql {

/// The archive by which a step's ADQL names the store's tables.
constexpr std::string_view store_archive = "join_store";

struct CrossmatchInput {
  std::string name;        ///< Of the child plan that fetches it.
  std::string table;       ///< In ADQL, with its archive.
  std::string key;         ///< The column that identifies its rows.
  std::string stored_key;  ///< That column in the joined table; empty for a drop-out.
  std::string release;
  std::string lon, lat;  ///< The child's columns that place a row, in degrees.
  /// An index finds one tile's rows. Otherwise the table is read once, and sorted into tiles here.
  bool by_tile = false;
  /// The rows from which the coverage was computed, if it was. With more, it may be too small.
  std::optional<std::int64_t> rows;
  /// Of the child's rows when the tiles were cut. A service has none, nor has a plan from 0.2.0.
  std::string fingerprint;
};

struct Tile {
  std::string cells;  ///< An ASCII MOC. With none, the tile holds the rows that have no position.
  std::int64_t rows = 0;  ///< Of both inputs; an estimate.
};

struct CrossmatchStep {
  enum class Kind { Join, Reduce, Expand };
  Kind kind = Kind::Join;
  std::string table;  ///< The joined table. Its index is `table`_index.
  std::string key;    ///< Its new key.
  /// Each row of the first belongs to one tile. The second's go to every tile within `margin`.
  std::vector<CrossmatchInput> inputs;
  double margin = 0;  ///< Degrees.
  std::vector<Tile> tiles;
  /// For a plain inner join, a query of the two keys that gives just the pairs that it holds.
  std::string pairs;
  /// Of the plan as it was written. Once it is edited, `pairs` no longer describes it.
  std::string checksum;
};

inline std::string index_name(const std::string& table) {
  return table + "_index";
}

}  // namespace adql
