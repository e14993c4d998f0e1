#pragma once

namespace adql {

/// What the lowerings need to know about an engine to choose a fast form for it.
struct Target {
  bool lateral = false;  ///< A subquery in FROM may use the tables to its left.
  bool window_functions = true;
  bool recursion = true;   ///< WITH RECURSIVE.
  bool hash_joins = true;  ///< It joins on computed values without an index.
  bool expression_indexes = false;
  bool postgres_extensions = false;  ///< Q3C and pgSphere may be installed.
};

}  // namespace adql
