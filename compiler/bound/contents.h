#pragma once

#include <cstdint>

namespace adql::bound {

/// A set of the flags below: the kinds of thing that occur anywhere in a tree, subqueries included.
/// make() gathers them, so that a pass with nothing to do need not walk the tree to find that out.
using Contents = std::uint32_t;

namespace holds {

// In expressions.
constexpr Contents shapes = 1U << 0U;  ///< A shape, or a function of Family::Shapes.
constexpr Contents matches = 1U << 1U;
constexpr Contents separations = 1U << 2U;
/// A constant condition, or an operation on literals alone.
constexpr Contents constant_operations = 1U << 3U;
constexpr Contents subqueries = 1U << 4U;
/// A call, a cast or LIKE: what only a dialect knows how to write.
constexpr Contents calls = 1U << 5U;

// In FROM.
constexpr Contents joins = 1U << 6U;
constexpr Contents outer_joins = 1U << 7U;
constexpr Contents best_by = 1U << 8U;
constexpr Contents derived_tables = 1U << 9U;  ///< A subquery or a reference to a definition.

// Other clauses.
constexpr Contents set_operations = 1U << 10U;
constexpr Contents distinct = 1U << 11U;
constexpr Contents groups = 1U << 12U;  ///< GROUP BY, HAVING or an aggregate.
constexpr Contents order = 1U << 13U;   ///< ORDER BY, in a query or a window.
constexpr Contents limits = 1U << 14U;  ///< TOP or OFFSET.

constexpr Contents nested_queries = subqueries | derived_tables | set_operations;
/// Every query has this, so a pass that needs it always runs.
constexpr Contents anything = 1U << 31U;

}  // namespace holds
}  // namespace adql::bound
