#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schema/catalog.h"

// Finding, setting and showing where a table's rows lie on the sky.

namespace adql {

/// Fills `table.match` from the columns' UCDs, then from their names. What was set by other means
/// stays, so it is safe to call again.
void discover_match_metadata(Table& table);

/// A key of MatchMetadata::origins. Its value names a column of proper motion that cannot be used,
/// because its unit is not a rate or its axes are not the position's.
constexpr const char* unfit_motion = "unfit motion";

/// "GALACTIC" or "ECLIPTIC" if the column's UCD says so, or if it is one of a pair with names such
/// as `l` and `b`; otherwise empty.
std::string_view implied_frame(const Table& table, const Column& column);

/// An ellipse's axes and angle may be numbers, which are then held in place of columns' names.
std::optional<double> constant_in_ellipse(const MatchMetadata& match, std::string_view name);

/// A database keeps only the names of columns. Throws Error if the position or the proper motion
/// in `columns` would be misread or lost once their units and UCDs are gone.
void check_readable_by_names(const std::vector<Column>& columns);

struct MatchSetting {
  std::string_view key;
  std::string_view form;  ///< Of the value, such as "LON,LAT".
  std::string_view meaning;
};

/// The keys that set_match_metadata() takes.
const std::vector<MatchSetting>& match_settings();

/// Sets one value, such as "sigma" to "0.1" or "position" to "ra,dec". `origin` is where it came
/// from: "--sigma", "schema file". Throws Error, and then changes nothing.
void set_match_metadata(Table& table, std::string_view key, std::string_view value,
                        std::string_view origin);

/// One known value. set_match_metadata() takes `key` and `value` back.
struct MatchFact {
  std::string key;
  std::string value;
  std::string origin;
};

std::vector<MatchFact> describe_match_metadata(const Table& table);

/// Whether a value of this origin was found by discover_match_metadata() rather than stated.
bool is_discovered(std::string_view origin);

}  // namespace adql
