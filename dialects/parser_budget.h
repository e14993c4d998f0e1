#pragma once

#include <cstddef>
#include <limits>

#include "adql/dialects/dialect.h"

namespace adql {

/// Divides a parser's stack among the things that nest in a statement. The rewrites and the printer
/// each keep to their share, by moving deeper queries into WITH and deeper values into subqueries.
///
/// A cost is the number of tokens that SQLite's grammar holds pending while it reads what is
/// inside.
class ParserBudget {
 public:
  static constexpr std::size_t nested_derived_tables = 2;
  static constexpr std::size_t nested_subqueries = 3;  ///< In expressions.

  explicit ParserBudget(const Dialect& dialect) : stack_(dialect.parser_stack) {}

  bool is_limited() const { return stack_ > 0; }
  /// The tokens that one expression may leave pending.
  std::size_t for_expression() const {
    if (!is_limited()) return std::numeric_limits<std::size_t>::max();
    return stack_ - statement - nested_derived_tables * derived_table - for_subquery();
  }
  /// How many of those a scalar subquery takes, so that little else can stand around it.
  static constexpr std::size_t for_subquery() { return nested_subqueries * subquery + clause; }
  /// What a value loses when a rewrite wraps it in a subquery, perhaps inside all the others.
  static constexpr std::size_t for_added_subquery() { return subquery + derived_table; }

 private:
  static constexpr std::size_t statement = 10;     ///< CREATE TABLE t AS WITH a AS (...), b AS (
  static constexpr std::size_t derived_table = 6;  ///< SELECT ... FROM (
  static constexpr std::size_t subquery = 8;       ///< SELECT ... WHERE x IN (
  static constexpr std::size_t clause = 10;        ///< SELECT ... JOIN ... ON

  std::size_t stack_;
};

}  // namespace adql
