// SELECT TOP n ... ORDER BY k OFFSET m
//   -> SELECT TOP n+m ..., a counter INTO #numbered ... ORDER BY k
//      SELECT ... FROM #numbered WHERE counter > m ORDER BY counter

#include <algorithm>
#include <limits>

#include "dialects/rewrites/reshape.h"
#include "dialects/rewrites/rewrites.h"

namespace adql::bound {

QueryPtr offsets(Rewriting& rewriting, const QueryPtr& query) {
  const auto is_fixed = [](const Item& item) { return is_constant(item.expr); };
  if (query->distinct && query->offset > 0 && std::ranges::all_of(query->items, is_fixed)) {
    // There is one row at most, which MariaDB would not skip.
    Query none = *query;
    none.limit = 0;
    none.offset = 0;
    return make(std::move(none));
  }
  if (rewriting.dialect.offset || !is_limited(*query)) return query;
  constexpr std::int64_t most = std::numeric_limits<std::int32_t>::max();
  if (query->limit > most - query->offset) {
    rewriting.cannot_express(query->range, "a TOP past 2147483647 rows");
  }
  if (query->offset == 0) return query;
  if (is_correlated(query))
    rewriting.cannot_express(query->range, "OFFSET in a correlated subquery");
  rewriting.require_known_columns(*query, "to express OFFSET");

  Query numbered = query->distinct ? order_outside(rewriting.program, *query) : *query;
  if (numbered.limit > 0) numbered.limit = numbered.limit.value_or(0) + query->offset;
  numbered.offset = 0;
  numbered.items.push_back({row_counter(), "number"});

  Query rest = defined(rewriting.program, make(std::move(numbered)), "numbered", true);
  const ExprPtr counter = rest.items.back().expr;
  rest.items.pop_back();
  rest.where = compare(Op::Greater, counter, integer(query->offset));
  if (!query->order_by.empty()) rest.order_by = {{.expr = counter}};
  return make(std::move(rest));
}

}  // namespace adql::bound
