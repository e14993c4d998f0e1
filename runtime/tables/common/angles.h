#pragma once

#include <optional>
#include <string_view>

#include "runtime/tables/common/cells.h"

// Positions as astronomers write them: in hours or degrees, minutes and seconds.

namespace adql {

/// Reads "10:42:44.3", "10 42 44.3", "10h42m44.3s", "104244.3" or "+41°16′08″" as degrees. A letter
/// or a degree sign overrules `in_hours`.
std::optional<double> parse_sexagesimal(std::string_view text, bool in_hours);
/// Whether it has the form of "104244.3" or "-003000".
bool is_packed_angle(std::string_view text);

/// Whether it is a number or an angle in any notation.
bool looks_numeric(std::string_view text);
/// A number that is marked as a limit or as uncertain, such as ">20" or "12.3:".
bool is_marked_number(std::string_view text);

/// If a text column's unit is "h:m:s" or "d:m:s", or its xtype "hms" or "dms", makes it one of
/// degrees and says which.
Notation adopt_sexagesimal_unit(Column& column, std::string_view xtype = {});

/// What the heading of a column that has no type says of its cells.
struct AngleHeading {
  /// How to read one such as "10:30:00". Plain if it may as well be a time of day.
  Notation notation = Notation::Plain;
  /// The column is a coordinate itself, as "RAJ2000" is and "ra_error" is not.
  bool is_coordinate = false;
};
AngleHeading angle_heading(Column column);

}  // namespace adql
