#pragma once

#include <functional>
#include <optional>

#include "compiler/sky/bounds.h"

// Splitting a radius that uses both sides of a join into a share for each side's rows.

namespace adql::sky {

/// The radius is at most the sum of the two. A null pointer is a share of nothing.
struct Reaches {
  ExprPtr first;
  ExprPtr second;
};

/// A scalar subquery for the largest value that an expression takes on the first side or on the
/// second; a null pointer if there can be none.
using Largest = std::function<ExprPtr(const ExprPtr& value, bool on_second)>;

/// Gives nothing if the radius mixes the sides in a way that has no such limit.
std::optional<Reaches> split_radius(const ExprPtr& radius, const ColumnSet& second_side,
                                    const Largest& largest);

}  // namespace adql::sky
