#pragma once

#include <cstdint>
#include <vector>

#include "runtime/watch/source.h"
#include "runtime/watch/state.h"

// Moves the two watermarks of a stream, its floor and its horizon. state.h says what they mean.

namespace adql::watch {

/// Notes how far the sources have got, and raises the floor to the latest such checkpoint that is
/// older than the lateness and whose transactions have all ended. Throws Error.
void raise_floor(StreamState& state, std::vector<Source>& sources, double now);

/// The greatest cursor that no source is still waited for.
Value common_top(const StreamState& state, const std::vector<Source>& sources);

/// Keeps the horizon at least a million rows below the floor of the `latest` reading, or at the
/// floor if the user has stated a lateness.
void raise_horizon(StreamState& state, const Reading& latest);

}  // namespace adql::watch
