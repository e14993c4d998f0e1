#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "adql/schema/metadata.h"

// Reading what a table's match metadata implies.

namespace adql {

/// A key of MatchMetadata::origins. Its value names a column of proper motion that cannot be used,
/// because its unit is not a rate or its axes are not the position's.
constexpr const char* unfit_motion = "unfit motion";

/// "GALACTIC" or "ECLIPTIC" if the column's UCD says so, or if it is one of a pair with names such
/// as `l` and `b`; otherwise empty.
std::string_view implied_frame(const Table& table, const Column& column);

/// An ellipse's axes and angle may be numbers, which are then held in place of columns' names.
std::optional<double> constant_in_ellipse(const MatchMetadata& match, std::string_view name);

/// Whether a value of this origin was found by discover_match_metadata() rather than stated.
bool is_discovered(std::string_view origin);

}  // namespace adql
