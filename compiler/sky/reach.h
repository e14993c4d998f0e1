#pragma once

#include <optional>

#include "compiler/sky/parts.h"

// Splitting a radius that uses both sides of a join into a share for each side's rows.

namespace adql::sky {

/// The radius is at most the sum of the two. A null pointer is a share of nothing.
struct Reaches {
  ExprPtr first;
  ExprPtr second;
};

/// Gives nothing if the radius mixes the sides in a way that has no such limit.
std::optional<Reaches> split_radius(const ExprPtr& radius, Part& first, Part& second);

}  // namespace adql::sky
