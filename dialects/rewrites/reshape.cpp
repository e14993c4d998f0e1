#include "dialects/rewrites/reshape.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace adql::bound {
namespace {

/// Finds equal expressions in a long list quickly.
class ExprIndex {
 public:
  explicit ExprIndex(const Exprs& exprs) : exprs_(exprs) {
    for (std::size_t i = 0; i < exprs.size(); ++i) positions_.emplace(exprs[i]->hash, i);
  }

  std::optional<std::size_t> find(const ExprPtr& expr) const {
    const auto [first, last] = positions_.equal_range(expr->hash);
    for (auto entry = first; entry != last; ++entry) {
      if (equal(exprs_[entry->second], expr)) return entry->second;
    }
    return {};
  }

 private:
  const Exprs& exprs_;
  std::unordered_multimap<std::size_t, std::size_t> positions_;
};

Items as_items(const Program& program, const Exprs& values) {
  Items items;
  for (const ExprPtr& value : values) {
    const bool named = value->op == Op::Column;
    items.push_back({value, named ? program.info(value->column()).column.name : "value"});
  }
  return items;
}

}  // namespace

Query wrapped(Program& program, QueryPtr query) {
  const SourceRange range = query->range;
  Query outer = select_all(program, std::move(query), "q");
  outer.range = range;
  return outer;
}

Query defined(Program& program, QueryPtr query, const std::string& name, bool temporary) {
  Query outer = wrapped(program, query);
  outer.from = make(Relation{.kind = Relation::Kind::Reference,
                             .alias = name,
                             .columns = outer.from->columns,
                             .definition = program.define(name, std::move(query), temporary)});
  return outer;
}

Query order_outside(Program& program, const Query& query) {
  Query inner = query;
  inner.order_by.clear();
  inner.limit.reset();
  inner.offset = 0;
  Query outer = wrapped(program, make(std::move(inner)));
  Relation rows = *outer.from;
  for (SortKey key : query.order_by) {
    const auto item = std::ranges::find_if(
        query.items, [&](const Item& candidate) { return equal(candidate.expr, key.expr); });
    if (item != query.items.end()) {
      key.expr =
          column(program, rows.columns[static_cast<std::size_t>(item - query.items.begin())]);
    } else {
      // Its columns are behind a wildcard, and are found by name.
      for (const ColumnId id : free_columns(key.expr)) rows.columns.push_back(id);
    }
    outer.order_by.push_back(std::move(key));
  }
  outer.from = make(std::move(rows));
  outer.limit = query.limit;
  outer.offset = query.offset;
  return outer;
}

Query distinct_as_grouping(Rewriting& rewriting, const Query& query) {
  rewriting.require_known_columns(query, "to tell rows apart by letter case");
  Query result = query;
  result.distinct = false;
  if (is_grouped(query)) result = order_outside(rewriting.program, result);
  for (const Item& item : result.items) {
    if (!contains(result.group_by, item.expr)) result.group_by.push_back(item.expr);
  }
  return result;
}

Query compute_first(Rewriting& rewriting, const Query& query, const Exprs& values) {
  Program& program = rewriting.program;
  rewriting.require_known_columns(query, "to compute a value once");
  const ColumnSet own = columns_in(query.from);
  Exprs inside;
  Exprs outside;
  for (const ExprPtr& condition : conjuncts(query.where)) {
    const bool may_enter =
        rewriting.dialect.correlated_derived_tables || is_within(free_columns(condition), own);
    (may_enter ? inside : outside).push_back(condition);
  }

  Query outer = query;
  outer.from = nullptr;
  outer.where = all_of(outside);
  ColumnIds computed;
  for (const ExprPtr& value : values) computed.push_back(program.add_column("value", value->type));
  const ExprIndex index(values);
  const ExprRewrite to_column = [&](const ExprPtr& node) {
    const auto position = index.find(node);
    return position ? column(program, computed[*position]) : nullptr;
  };
  replace_in_outputs(outer, to_column);
  for (ExprPtr& key : outer.group_by) key = replace(key, to_column);

  Relation layer{.kind = Relation::Kind::Subquery, .alias = "q"};
  std::ranges::set_intersection(own, used_columns(outer), std::back_inserter(layer.columns));
  Query inner = select_columns(program, query.from, layer.columns);
  inner.where = all_of(inside);
  inner.range = query.range;
  for (Item& item : as_items(program, values)) inner.items.push_back(std::move(item));
  layer.columns.insert(layer.columns.end(), computed.begin(), computed.end());
  layer.query = make(std::move(inner));
  outer.from = make(std::move(layer));
  return outer;
}

Query split_grouping(Program& program, const Query& query) {
  Exprs values;
  const Exprs parts = find_all(outputs_of(query), [&](const ExprPtr& node) {
    return node->op == Op::Aggregate || node->op == Op::Column || node->op == Op::Subquery ||
           node->op == Op::Exists || contains(query.group_by, node);
  });
  const ColumnIds own = provided_columns(query.from);
  const auto add = [&](const ExprPtr& value) {
    if (!contains(values, value)) values.push_back(value);
  };
  std::ranges::for_each(query.group_by, add);
  for (const ExprPtr& part : parts) {
    if (part->op == Op::Aggregate) add(part);
    if (part->op == Op::Aggregate || contains(query.group_by, part)) continue;
    // Where a key is text under a collation, the text's columns are taken from any row of a group.
    for (const ColumnId id : free_columns(part)) {
      if (std::ranges::find(own, id) != own.end()) add(column(program, id));
    }
  }

  Relation groups = *subquery(program,
                              make(Query{.items = as_items(program, values),
                                         .from = query.from,
                                         .where = query.where,
                                         .group_by = query.group_by,
                                         .range = query.range}),
                              "g");
  // A column keeps its id, since subqueries may refer to it.
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i]->op == Op::Column) groups.columns[i] = values[i]->column();
  }
  Query outer = query;
  const ExprIndex index(values);
  replace_in_outputs(outer, [&](const ExprPtr& node) {
    const auto position = index.find(node);
    return position ? column(program, groups.columns[*position]) : nullptr;
  });
  outer.from = make(std::move(groups));
  outer.where = std::exchange(outer.having, nullptr);
  outer.group_by.clear();
  return outer;
}

ExprPtr computed_by(Program& program, RelationPtr& side, const ColumnIds& columns,
                    const ExprPtr& condition) {
  side = enclose(program, side, columns, {{choose(condition, integer(1), integer(0)), "holds"}});
  return compare(Op::Equal, column(program, side->columns.back()), integer(1));
}

}  // namespace adql::bound
