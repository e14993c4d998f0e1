#include "compiler/match/join_list.h"

#include <algorithm>

#include "compiler/bound/build.h"

namespace adql::match {
namespace {

using namespace bound;

bool can_take_apart(const Relation& relation) {
  return relation.kind == Relation::Kind::Join && !relation.best_by && !relation.natural &&
         relation.using_names.empty() && !(relation.on && relation.on->is_random) &&
         (relation.join == JoinKind::Inner || relation.join == JoinKind::Left);
}

void take_apart(const RelationPtr& relation, JoinList& joins) {
  if (!can_take_apart(*relation)) {
    joins.units.push_back(relation);
    return;
  }
  joins.loose_columns.insert(joins.loose_columns.end(), relation->columns.begin(),
                             relation->columns.end());
  take_apart(relation->left, joins);
  if (relation->join == JoinKind::Left) {
    joins.left_joins.push_back(relation);
    return;
  }
  take_apart(relation->right, joins);
  for (const ExprPtr& condition : conjuncts(relation->on)) joins.conditions.push_back(condition);
}

/// Cached by query and depth: without this, a chain of WITH queries takes exponential time.
using KnownRows = std::map<std::pair<const Query*, int>, double>;

double rows_of_query(const Program& program, const Query& query, int depth, KnownRows& known);

double rows_of_relation(const Program& program, const RelationPtr& relation, int depth,
                        KnownRows& known) {
  constexpr double unknown_rows = 1e6;
  constexpr int deepest = 4;
  if (depth > deepest) return unknown_rows;
  double rows = 1;
  for (const RelationPtr& leaf : leaves(relation)) {
    if (leaf->table) {
      const auto& count = leaf->table->row_count;
      rows = std::max(rows, count ? static_cast<double>(*count) : unknown_rows);
    } else {
      const QueryPtr query = leaf->query ? leaf->query : program.definition(leaf->definition).query;
      const auto [entry, is_new] = known.try_emplace({query.get(), depth});
      if (is_new) entry->second = rows_of_query(program, *query, depth + 1, known);
      rows = std::max(rows, entry->second);
    }
  }
  return rows;
}

double filtered(double rows, const Exprs& conditions) {
  for (const ExprPtr& condition : conditions) rows *= condition->op == Op::Equal ? 0.05 : 0.3;
  return rows;
}

double rows_of_query(const Program& program, const Query& query, int depth, KnownRows& known) {
  double rows =
      filtered(rows_of_relation(program, query.from, depth, known), conjuncts(query.where));
  for (const QueryPtr& operand : query.operands)
    rows += rows_of_query(program, *operand, depth, known);
  return query.limit ? std::min(rows, static_cast<double>(*query.limit)) : rows;
}

}  // namespace

JoinList list_joins(const Query& query) {
  JoinList joins;
  if (query.from) take_apart(query.from, joins);
  for (const ExprPtr& condition : conjuncts(query.where)) joins.conditions.push_back(condition);
  return joins;
}

void assemble_joins(const JoinList& joins, Query& query) {
  const Owners owners(joins.units);
  std::vector<Exprs> on(joins.units.size());
  Exprs where;
  for (const ExprPtr& condition : joins.conditions) {
    const Owners::Set read = owners.of(condition);
    const bool joins_units = read.size() > 1 && !read.contains(Owners::outside) &&
                             !condition->is_random && !condition->has_subquery;
    (joins_units ? on[static_cast<std::size_t>(*read.rbegin())] : where).push_back(condition);
  }

  RelationPtr from;
  for (std::size_t i = 0; i < joins.units.size(); ++i) {
    from = from ? join(JoinKind::Inner, from, joins.units[i], all_of(on[i])) : joins.units[i];
  }
  for (const RelationPtr& left_join : joins.left_joins) {
    from = join(JoinKind::Left, from, left_join->right, left_join->on);
  }
  if (from && !joins.loose_columns.empty()) {
    Relation top = *from;
    top.columns.insert(top.columns.end(), joins.loose_columns.begin(), joins.loose_columns.end());
    from = make(std::move(top));
  }
  query.from = from;
  query.where = all_of(where);
}

Owners::Owners(const Relations& relations) {
  for (std::size_t i = 0; i < relations.size(); ++i) {
    for (const ColumnId id : provided_columns(relations[i])) owners_[id] = static_cast<int>(i);
  }
}

Owners::Set Owners::of(const ColumnSet& columns) const {
  Set read;
  for (const ColumnId id : columns) {
    const auto owner = owners_.find(id);
    read.insert(owner == owners_.end() ? outside : owner->second);
  }
  return read;
}

double estimate_rows(const Program& program, const RelationPtr& relation, const Exprs& conditions) {
  const Owners owners({relation});
  Exprs own = conditions;
  std::erase_if(own,
                [&](const ExprPtr& condition) { return owners.of(condition) != Owners::Set{0}; });
  KnownRows known;
  return filtered(rows_of_relation(program, relation, 0, known), own);
}

}  // namespace adql::match
