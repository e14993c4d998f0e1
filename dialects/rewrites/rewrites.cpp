#include "dialects/rewrites/rewrites.h"

#include "compiler/compile.h"

namespace adql::bound {

void apply_to_blocks(Rewriting& rewriting, std::initializer_list<BlockRewrite> rewrites) {
  for (const BlockRewrite rewrite : rewrites) {
    rewrite_queries(rewriting.program,
                    [&](const QueryPtr& block) { return rewrite(rewriting, block); });
  }
}

void rewrite_for_engine(Rewriting& rewriting) {
  // The two halves of a FULL JOIN on distance can each be a fast positional join.
  apply_to_blocks(rewriting, {join_subqueries, full_joins, distinct_order});
  lower(rewriting.program, rewriting.dialect.target, rewriting.context);
  rewriting.origins = trace_columns(rewriting.program);

  // Each of these may build on those after it, and none on those before.
  apply_to_blocks(rewriting, {real_constants, text_among_numbers, read_columns});
  nan_as_null(rewriting);
  apply_to_blocks(rewriting, {set_operations, offsets, constant_rows, subqueries, shield_subqueries,
                              aggregates, signed_zeros, sort_keys, exact_text, group_keys,
                              long_calls, values, templates, long_chains, share_operands});
  fence_growth(rewriting);
  apply_to_blocks(rewriting, {optional_constants, nested_queries});
  place_definitions(rewriting);
}

}  // namespace adql::bound
