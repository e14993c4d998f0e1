#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "adql/compiler/syntax/parse.h"
#include "adql/runtime/rows/rows.h"

// A result that overflows is fetched in parts, each a range of its own columns:
//
//   SELECT * FROM (query) AS part WHERE part.id >= 1000 AND part.id < 2000
//
// For a service that takes no subquery, the ranges join the query's own WHERE or HAVING.
// A sorted one is divided by its sort keys, so that the parts follow one another in order.

namespace adql::tap {

/// Each is the end of a condition, such as "< 5", or is empty.
struct Range {
  std::string lower;
  std::string upper;
  std::string only;  ///< "= 5" or "IS NULL"

  bool operator==(const Range&) const = default;
};

/// By column. With no range it is the whole result.
using Part = std::map<std::size_t, Range>;

/// Whether the query's own TOP asks for no more rows than these, so that none can be missing.
bool fills_top(const std::string& statement, std::int64_t rows);

/// A query for the number of rows that another gives, before its OFFSET and TOP.
struct CountQuery {
  std::string statement;
  std::int64_t offset = 0;
  std::optional<std::int64_t> top;
  /// If not, it counts the rows before they are grouped, for want of a subquery.
  bool is_exact = true;
};

CountQuery count_query(const std::string& statement, bool takes_subqueries);

class SplittableQuery {
 public:
  /// Throws Error if the parts of this query would not add up to it.
  SplittableQuery(const std::string& statement, bool takes_subqueries);

  /// The parts have the rows that OFFSET skips, and those past TOP, for the caller to drop.
  std::int64_t offset() const { return offset_; }
  std::optional<std::int64_t> last_row() const { return last_row_; }
  /// The sort keys that the query does not select follow its own columns.
  std::size_t hidden_columns() const { return hidden_columns_; }

  std::string statement_for(const Part& part, std::optional<std::int64_t> top) const;

  /// Divides a part by the rows of it that did arrive. Each of its rows is in exactly one of the
  /// new parts. Throws Error if those rows cannot be told apart.
  std::vector<Part> split(const Part& part, RowReader& rows, std::int64_t row_count) const;

 private:
  struct Key {
    std::size_t column = 0;
    bool descending = false;
  };

  std::size_t column_for(const Node& key, Node& items);

  bool takes_subqueries_;
  std::string with_;
  Node body_;  ///< With no WITH, TOP, ORDER BY or OFFSET.
  std::vector<std::string> names_;
  std::vector<Key> order_;
  std::size_t hidden_columns_ = 0;
  std::int64_t offset_ = 0;
  std::optional<std::int64_t> last_row_;
};

}  // namespace adql::tap
