#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runtime/rows.h"

// A result that overflows is fetched in parts, each a range of its own columns:
//
//   SELECT * FROM (query) AS part WHERE part.id >= 1000 AND part.id < 2000

namespace adql::tap {

struct Range {
  std::string from;  ///< A literal; empty if it is open.
  std::string below;
  bool is_null = false;

  bool operator==(const Range&) const = default;
};

/// By column. With no range it is the whole result.
using Part = std::map<std::size_t, Range>;

/// Whether the query's own TOP asks for no more rows than these, so that none can be missing.
bool fills_top(const std::string& statement, std::int64_t rows);

class SplittableQuery {
 public:
  /// Throws Error if the parts of this query would not add up to it.
  explicit SplittableQuery(const std::string& statement);

  std::string statement_for(const Part& part) const;

 private:
  std::string with_;
  std::string body_;
  std::vector<std::string> names_;
};

/// Divides a part at the median of the most varied column among the rows that did arrive. Each of
/// its rows is in exactly one of the new parts. Throws Error if those rows cannot be told apart.
std::vector<Part> split(const Part& part, RowReader& rows, std::int64_t row_count);

}  // namespace adql::tap
