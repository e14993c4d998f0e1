#pragma once

#include "dialects/rewrites/rewriting.h"

// Each rewrite has a file of its name. One that takes a query sees each block, innermost first.
// passes/passes.cpp gives their order.

namespace adql::bound {

QueryPtr random_outer_joins(Rewriting& rewriting, const QueryPtr& query);
QueryPtr join_subqueries(Rewriting& rewriting, const QueryPtr& query);
QueryPtr lateral_joins(Rewriting& rewriting, const QueryPtr& query);
QueryPtr full_joins(Rewriting& rewriting, const QueryPtr& query);
QueryPtr distinct_order(Rewriting& rewriting, const QueryPtr& query);
QueryPtr text_among_numbers(Rewriting& rewriting, const QueryPtr& query);
QueryPtr real_constants(Rewriting& rewriting, const QueryPtr& query);
QueryPtr read_columns(Rewriting& rewriting, const QueryPtr& query);
QueryPtr arrays(Rewriting& rewriting, const QueryPtr& query);
QueryPtr hashed_joins(Rewriting& rewriting, const QueryPtr& query);
QueryPtr store_outer_joins(Rewriting& rewriting, const QueryPtr& query);
QueryPtr subqueries(Rewriting& rewriting, const QueryPtr& query);
QueryPtr block_semi_joins(Rewriting& rewriting, const QueryPtr& query);
QueryPtr set_operations(Rewriting& rewriting, const QueryPtr& query);
QueryPtr offsets(Rewriting& rewriting, const QueryPtr& query);
QueryPtr aggregates(Rewriting& rewriting, const QueryPtr& query);
/// STDDEV or VARIANCE from the sums of offsets and of their squares. The offsets must be from a
/// value near the mean, or all the digits of, say, times a second apart are lost.
ExprPtr spread_from_sums(FunctionId spread, const ExprPtr& count, const ExprPtr& sum,
                         const ExprPtr& squares);
QueryPtr signed_zeros(Rewriting& rewriting, const QueryPtr& query);
QueryPtr sort_keys(Rewriting& rewriting, const QueryPtr& query);
QueryPtr exact_text(Rewriting& rewriting, const QueryPtr& query);
QueryPtr windows(Rewriting& rewriting, const QueryPtr& query);
QueryPtr integers_beside_reals(Rewriting& rewriting, const QueryPtr& query);
QueryPtr group_keys(Rewriting& rewriting, const QueryPtr& query);
QueryPtr values(Rewriting& rewriting, const QueryPtr& query);
QueryPtr late_constant_keys(Rewriting& rewriting, const QueryPtr& query);
QueryPtr templates(Rewriting& rewriting, const QueryPtr& query);
QueryPtr join_keys(Rewriting& rewriting, const QueryPtr& query);
QueryPtr long_chains(Rewriting& rewriting, const QueryPtr& query);
QueryPtr long_calls(Rewriting& rewriting, const QueryPtr& query);
QueryPtr common_subexpressions(Rewriting& rewriting, const QueryPtr& query);
QueryPtr optional_constants(Rewriting& rewriting, const QueryPtr& query);
QueryPtr nested_queries(Rewriting& rewriting, const QueryPtr& query);
void nan_as_null(Rewriting& rewriting);
void add_barriers(Rewriting& rewriting);
void place_definitions(Rewriting& rewriting);

/// Drops the definitions that the result does not depend on, and counts the uses of the others.
pool::map<DefinitionId, std::size_t> drop_unused_definitions(Program& program);
/// Turns each reference to a definition that is no temporary table into a subquery.
void write_definitions_in_place(Program& program);

}  // namespace adql::bound
