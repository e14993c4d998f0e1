#pragma once

#include <string_view>

namespace adql {

/// What the lowerings need to know about an engine to choose a fast form for it.
struct Target {
  bool lateral = false;  ///< A subquery in FROM may use the tables to its left.
  bool window_functions = true;
  bool recursion = true;   ///< WITH RECURSIVE over UNION; else Transact-SQL's WHILE.
  bool hash_joins = true;  ///< It joins on computed values without an index.
  bool expression_indexes = false;
  bool postgres_extensions = false;  ///< Q3C and pgSphere may be installed.
  bool anti_join_dropouts = false;   ///< That form of a drop-out is faster than NOT EXISTS.
  /// SQL that probes an index on {0} for equality, with the integers {1} and {2} or with all from
  /// one to the other, where those come from another table's row. Empty if the engine has none.
  std::string_view is_either;
  std::string_view is_in_run;
  /// It is our embedded SQLite, which has sky_index() and sky_near().
  bool memory_index = false;
};

}  // namespace adql
