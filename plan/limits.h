#pragma once

#include <cstddef>
#include <cstdint>

/// What a plan may not exceed. docs/limits.md gives the reasons.
namespace adql::limits {

/// With a tableset inside the last plan, this is the 256 levels that an XML document may have.
constexpr std::size_t plan_depth = 250;
constexpr std::size_t plan_steps = 5'000;

/// In one upload to a service that allows more, or does not say. A larger one is slow to send
/// again, and may outlast a synchronous query.
constexpr std::int64_t upload_rows = 50'000;
/// A limit on an upload's bytes is turned into rows of this many numbers, the most that a cone has.
constexpr std::int64_t numbers_in_an_uploaded_row = 5;

}  // namespace adql::limits
