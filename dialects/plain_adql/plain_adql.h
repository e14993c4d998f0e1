#pragma once

#include <string>
#include <string_view>

#include "dialects/plain_adql/features.h"
#include "dialects/rewrites/rewriting.h"

// What the standard has is passed on as it was written, so where the standard leaves a choice the
// service makes it. Our extensions become standard ADQL, or are an error.

namespace adql::bound {

inline const Features& features_of(const Rewriting& rewriting) {
  return rewriting.context.options.catalog.extensions;
}
/// Whether the service has an optional feature, such as "union" or "adql-2.1".
inline bool service_has(const Rewriting& rewriting, std::string_view feature) {
  return offers(features_of(rewriting), feature);
}
/// Throws Error unless it has.
void require_feature(const Rewriting& rewriting, const std::string& feature, SourceRange range);
[[noreturn]] void refuse_for_service(const Rewriting& rewriting, const std::string& what,
                                     SourceRange range);

/// Keeps the geometry that a service can take, and turns the rest into arithmetic.
void standard_shapes(Rewriting& rewriting);
/// A service takes one statement, so a script's tables become WITH queries or subqueries.
void as_one_statement(Rewriting& rewriting);
/// Puts a cone, which a spatial index can serve, beside each upper bound on a distance.
QueryPtr indexable_cones(Rewriting& rewriting, const QueryPtr& query);
/// Leaves the geometry that the service declares, in the forms that its index serves.
QueryPtr service_geometry(Rewriting& rewriting, const QueryPtr& query);
/// Does without CASE and its kin.
QueryPtr without_choices(Rewriting& rewriting, const QueryPtr& query);
/// Leaves the clauses that the service has.
QueryPtr standard_clauses(Rewriting& rewriting, const QueryPtr& query);
/// Leaves the operators, functions and casts that ADQL has.
QueryPtr standard_values(Rewriting& rewriting, const QueryPtr& query);
/// Refuses the subqueries and keys that the service lacks. It follows all that might add one.
QueryPtr service_clauses(Rewriting& rewriting, const QueryPtr& query);
/// Settles which names get quotes.
void service_names(Rewriting& rewriting);

}  // namespace adql::bound
