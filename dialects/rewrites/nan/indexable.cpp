// An index is in the order of a column, and not of that column with NULL in place of NaN.

#include <algorithm>
#include <limits>
#include <utility>

#include "dialects/rewrites/nan/nan.h"
#include "schema/indexes.h"

namespace adql::bound {
namespace {

bool leads_index(const Program& program, const Relation& table, const ExprPtr& value) {
  return std::ranges::count(table.columns, value->column()) > 0 &&
         leads_an_index(*table.table, program.info(value->column()).column.name);
}

/// Such rows are the same each time that they are read.
bool reads_one_table(const Query& query) {
  return query.from && query.from->table && !query.is_random && query.group_by.empty();
}

QueryPtr without_nulls(Query query, const ExprPtr& value) {
  query.where = all_of({query.where, negation(is_null(value))});
  return make(std::move(query));
}

}  // namespace

// SELECT MAX(x) FROM t  becomes  SELECT MAX(x) FROM t WHERE x IS NOT NULL
QueryPtr with_indexable_extremes(const Rewriting& rewriting, const QueryPtr& query) {
  if (!reads_one_table(*query) || !is_grouped(*query)) return query;
  const Program& program = rewriting.program;
  const Exprs calls =
      find_all(outputs_of(*query), [](const ExprPtr& node) { return node->op == Op::Aggregate; });
  const auto is_extreme = [](const ExprPtr& call) {
    return (call->function() == "min" || call->function() == "max") &&
           call->args[0]->op == Op::Column;
  };
  // MIN needs no help: it meets a NaN only if there is no number.
  const auto may_meet_nan = [&](const ExprPtr& call) {
    return call->function() == "max" &&
           (call->type > Type::BigInt ? is_numeric(call->type) : call->type == Type::Unknown) &&
           program.info(call->args[0]->column()).column.may_hold_nan;
  };
  if (!std::ranges::all_of(calls, is_extreme) || std::ranges::none_of(calls, may_meet_nan)) {
    return query;
  }
  const ExprPtr& first = calls.front()->args[0];
  if (std::ranges::all_of(calls, [&](const ExprPtr& c) { return equal(c->args[0], first); })) {
    return without_nulls(*query, first);
  }
  const auto is_indexed = [&](const ExprPtr& call) {
    return leads_index(program, *query->from, call->args[0]);
  };
  if (query->having || !std::ranges::all_of(calls, is_indexed)) return query;
  Query result = *query;
  result.from = nullptr;
  result.where = nullptr;
  replace_in_outputs(result, [&](const ExprPtr& node) -> ExprPtr {
    if (node->op != Op::Aggregate) return nullptr;
    return scalar(make(Query{.items = {{node, std::string(node->function().name())}},
                             .from = query->from,
                             .where = query->where}));
  });
  return make(std::move(result));
}

// The first rows of all are among the first with a NaN and the first without one.
Query with_indexable_top(const Rewriting& rewriting, Query query, const ExprPtr& first) {
  const Program& program = rewriting.program;
  if (!reads_one_table(query) || !query.limit || query.distinct || has_windows(query) ||
      is_grouped(query) || !leads_index(program, *query.from, first) ||
      *query.limit > std::numeric_limits<std::int64_t>::max() - query.offset) {
    return query;
  }
  ColumnIds columns = query.from->columns;
  const ColumnSet used = used_columns(query);
  std::erase_if(columns, [&](ColumnId id) { return !used.contains(id); });
  const auto first_rows = [&](const ExprPtr& condition) {
    Query rows = select_columns(program, query.from, columns);
    rows.where = all_of({query.where, condition});
    rows.order_by = query.order_by;
    rows.order_by.front().expr = first;
    rows.limit = *query.limit + query.offset;
    return make(std::move(rows));
  };
  const QueryPtr both =
      union_all({first_rows(any_of({is_null(first), is_not_nan(rewriting, first)})),
                 first_rows(is_nan(rewriting, first))});
  query.from = make(Relation{
      .kind = Relation::Kind::Subquery, .alias = "first", .columns = columns, .query = both});
  query.where = nullptr;
  return query;
}

}  // namespace adql::bound
