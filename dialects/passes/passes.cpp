// The passes that follow the optimiser, in order.

#include "dialects/passes/passes.h"

#include "adql/compiler/compile.h"
#include "compiler/bound/fold_constants.h"
#include "compiler/match/lower.h"
#include "compiler/passes/pass.h"
#include "dialects/plain_adql/plain_adql.h"
#include "dialects/rewrites/rewrites.h"

namespace adql {
namespace bound {
namespace {

using RewritePass = Pass<void(Rewriting&)>;

/// Applies a rewrite to each block of the program, innermost first.
template <QueryPtr (*Rewrite)(Rewriting&, const QueryPtr&)>
void each_block(Rewriting& rewriting) {
  rewrite_queries(rewriting.program,
                  [&](const QueryPtr& block) { return Rewrite(rewriting, block); });
}

void trace_origins(Rewriting& rewriting) {
  rewriting.origins = trace_columns(rewriting.program);
}

/// These come before lower(), so that each half of a FULL JOIN can be a fast positional join.
constexpr RewritePass before_lowering[] = {
    {"random-outer-joins", each_block<random_outer_joins>, holds::outer_joins},
    {"join-subqueries", each_block<join_subqueries>, holds::outer_joins},
    {"full-joins", each_block<full_joins>, holds::outer_joins},
    {"distinct-order", each_block<distinct_order>, holds::distinct},
};

/// What each of these builds is dealt with by those after it.
constexpr RewritePass after_lowering[] = {
    {"windows", each_block<windows>, holds::windows | holds::groups},
    {"trace-origins", trace_origins},
    {"real-constants", each_block<real_constants>, holds::unsized_numbers},
    {"text-among-numbers", each_block<text_among_numbers>},
    {"read-columns", each_block<read_columns>},
    {"arrays", each_block<arrays>, holds::arrays},
    {"hashed-joins", each_block<hashed_joins>, holds::joins},
    {"nan-as-null", nan_as_null},
    {"lateral-joins", each_block<lateral_joins>, holds::joins},
    {"store-outer-joins", each_block<store_outer_joins>,
     holds::outer_joins | holds::nested_queries},
    {"set-operations", each_block<set_operations>, holds::set_operations},
    {"offsets", each_block<offsets>, holds::limits},
    {"subqueries", each_block<subqueries>, holds::subqueries | holds::joins},
    {"block-semi-joins", each_block<block_semi_joins>, holds::subqueries},
    {"aggregates", each_block<aggregates>, holds::groups},
    {"signed-zeros", each_block<signed_zeros>},
    {"sort-keys", each_block<sort_keys>, holds::order | holds::windows},
    {"exact-text", each_block<exact_text>, holds::text},
    {"integers-beside-reals", each_block<integers_beside_reals>},
    {"group-keys", each_block<group_keys>, holds::groups},
    {"long-calls", each_block<long_calls>, holds::long_lists},
    {"values", each_block<values>},
    {"late-constant-keys", each_block<late_constant_keys>, holds::order | holds::groups},
    {"templates", each_block<templates>, holds::anything, holds::calls},
    {"join-keys", each_block<join_keys>, holds::joins | holds::subqueries},
    {"long-chains", each_block<long_chains>},
    {"common-subexpressions", each_block<common_subexpressions>},
    {"add-barriers", add_barriers, holds::derived_tables},
    {"optional-constants", each_block<optional_constants>, holds::derived_tables},
    {"nested-queries", each_block<nested_queries>, holds::nested_queries},
    {"place-definitions", place_definitions, holds::derived_tables},
};

/// A TAP service gives ADQL its meaning itself, and is left the shapes that ADQL has.
constexpr RewritePass for_service[] = {
    {"fold-sizes", [](Rewriting& r) { fold_constants(r.program); }, holds::constant_operations},
    {"lower-matches", [](Rewriting& r) { lower_matches(r.program, r.dialect.target, r.context); },
     holds::matches, holds::matches},
    {"standard-shapes", standard_shapes, holds::shapes},
    {"one-statement", as_one_statement, holds::derived_tables},
    {"trace-origins", trace_origins},
    {"indexable-cones", each_block<indexable_cones>},
    {"service-geometry", each_block<service_geometry>},
    {"without-choices", each_block<without_choices>},
    {"standard-clauses", each_block<standard_clauses>},
    {"standard-values", each_block<standard_values>},
    {"templates", each_block<templates>, holds::anything, holds::calls},
    {"common-subexpressions", each_block<common_subexpressions>},
    {"service-clauses", each_block<service_clauses>},
    {"service-names", service_names},
};

}  // namespace
}  // namespace bound

std::vector<std::string> rewrite_for_dialect(bound::Program& program, const Dialect& dialect,
                                             Context& context) {
  bound::Rewriting rewriting{program, dialect, context};
  const auto run = [&](const bound::RewritePass& pass) { pass.run(rewriting); };
  if (dialect.speaks_adql) {
    run_passes(bound::for_service, program, context, run);
  } else {
    run_passes(bound::before_lowering, program, context, run);
    lower(program, dialect.target, context);
    run_passes(bound::after_lowering, program, context, run);
  }
  return {rewriting.settings.begin(), rewriting.settings.end()};
}

std::vector<std::string_view> pass_names(const Dialect& dialect) {
  std::vector<std::string_view> names = optimiser_pass_names();
  names.insert(names.begin(), "bind");
  if (dialect.speaks_adql) {
    append_names(bound::for_service, names);
  } else {
    append_names(bound::before_lowering, names);
    for (const std::string_view name : lowering_pass_names()) names.push_back(name);
    append_names(bound::after_lowering, names);
  }
  return names;
}

}  // namespace adql
