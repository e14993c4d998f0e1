#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "adql/dialects/translate.h"
#include "plan/signature/standing.h"

namespace adql {

/// The rows of one use of a stream that a statement reads.
struct CursorRange {
  Type type = Type::BigInt;
  Value old_end;  ///< Rows up to here were read before; NULL if none were.
  bool rereads_old_end = false;
  Value end;  ///< Rows beyond this wait for a later poll; NULL if there are no rows.

  bool has_new_rows() const { return !is_null(end) && (old_end < end || rereads_old_end); }
};

/// Queries of one shape, as a statement that joins it to a table of their constants. A row of the
/// statement is a query's position in the group, then what GroupShape::adql selects.
class QueryGroup {
 public:
  /// Each row of `constants` is one query's. The shape must outlive the group. The table of
  /// constants is one of `archive`.
  QueryGroup(const GroupShape& shape, std::vector<Row> constants, std::string archive = {});

  /// A single query needs none.
  bool has_table() const { return constants_.size() > 1; }
  /// It reads one table once, so its work can as well be done wherever the new rows are brought.
  static bool is_selection(const GroupShape& shape);
  /// Each query's position, then the constants that differ.
  Table table() const;
  std::vector<Row> table_rows() const;

  /// The rows up to the ranges' ends, in the order of their cursors.
  std::string first_statement(const std::vector<CursorRange>& ranges) const;
  /// The new rows in which `use` is the last use to have a new row. So the statements for all the
  /// uses give each new row once.
  std::string delta_statement(const std::vector<CursorRange>& ranges, std::size_t use) const;

  /// A script that makes the table of constants, and selects all the rows there are.
  Translation translate(const Dialect& dialect, CompileOptions options) const;

 private:
  std::string statement(const std::vector<std::string>& conditions) const;

  const GroupShape& shape_;
  std::vector<Row> constants_;
  std::string archive_;
  std::vector<std::size_t> varying_;
};

}  // namespace adql
