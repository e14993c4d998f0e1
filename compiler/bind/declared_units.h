#pragma once

#include <optional>
#include <string>

#include "compiler/bind/binder.h"

// Functions take their arguments in fixed units, while a table may declare a column in another.
// With r declared in arcseconds, and degrees wanted:
//
//   r, MAX(r), SQRT(r * r + s * s)   are plainly in arcseconds, and are converted
//   r / 3600, 3 * r / 3600           have been converted by the user, and are left alone
//   3 * r, r + 0.1, dec + r          could mean either, and are errors that offer IN_UNIT

namespace adql::binding {

/// `value` in `unit`. Throws Error if that needs a guess.
ExprPtr in_needed_unit(Binder& binder, const ExprPtr& value, const std::string& unit);

/// Records that `value` is in `unit`, whatever its operands are declared in.
ExprPtr with_stated_unit(Binder& binder, const ExprPtr& value, const std::string& unit,
                         SourceRange range);

/// For an angle that is read in units of which a degree has `units_in_degree`: the other unit that
/// it is declared in, unless the user has converted it.
std::optional<std::string> other_angular_unit(const Binder& binder, const ExprPtr& value,
                                              double units_in_degree);

/// Whether `value` is a DISTANCE, perhaps as a subquery's column or under MIN or MAX.
bool is_distance(const Binder& binder, const ExprPtr& value);

}  // namespace adql::binding
