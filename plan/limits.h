#pragma once

#include <cstddef>

/// What a plan may not exceed. docs/limits.md gives the reasons.
namespace adql::limits {

/// With a tableset inside the last plan, this is the 256 levels that an XML document may have.
constexpr std::size_t plan_depth = 250;
constexpr std::size_t plan_steps = 5'000;

}  // namespace adql::limits
