#include "compiler/sky/parts.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/text.h"
#include "compiler/sky/bounds.h"

namespace adql::sky {
namespace {

constexpr double unknown_table_rows = 5e4;
constexpr double unknown_upload_rows = 1e3;

/// The share of rows that pass, guessed just well enough to tell a small side from a large one.
double selectivity(const Exprs& filters) {
  for (const DistanceBound& bound : bounds_in(filters)) {
    const Scalar radius(bound.radius);
    if (radius.is_constant() && (bound.first.columns().empty() || bound.second.columns().empty())) {
      return std::max(1e-4, std::pow(std::sin(padded(radius).value() * std::numbers::pi / 360), 2));
    }
  }
  const bool picks_values = std::ranges::any_of(filters, [](const ExprPtr& filter) {
    return (filter->op == Op::Equal || filter->op == Op::InList) &&
           filter->args[0]->has_column != filter->args[1]->has_column;
  });
  return picks_values ? 0.05 : filters.empty() ? 1 : 0.5;
}

/// A closed range of an indexed column, such as the rows that are new since some moment.
double rows_in_key_range(const Program& program, const Table& table, const ExprPtr& filter,
                         double rows) {
  if (filter->op != Op::Between || filter->args[1]->has_column || filter->args[2]->has_column)
    return rows;
  const ExprPtr key = without_casts(filter->args[0]);
  for (const Index& index : table.indexes) {
    if (key->op != Op::Column ||
        index.columns != std::vector{program.info(key->column()).column.name})
      continue;
    const std::optional<double> low = constant_number(filter->args[1]);
    const std::optional<double> high = constant_number(filter->args[2]);
    const bool is_counted = index.unique && is_integer(key->type) && low && high;
    return is_counted ? std::min(rows, *high - *low + 1) : rows / 2;
  }
  return rows;
}

/// By query and depth, since WITH queries may each read the one before many times.
using Guesses = std::map<std::pair<const Query*, int>, double>;

double guess_rows(const Program& program, const RelationPtr& relation, int depth, Guesses& known);

double guess_rows(const Program& program, const Query& query, int depth, Guesses& known) {
  double rows = 0;
  for (const QueryPtr& operand : query.operands)
    rows += guess_rows(program, *operand, depth, known);
  if (query.set_op != SetOp::None) return rows;
  if (!query.from || (is_grouped(query) && query.group_by.empty())) return 1;
  rows = std::max(
      2.0, guess_rows(program, query.from, depth, known) * selectivity(conjuncts(query.where)));
  return query.limit ? std::min(rows, static_cast<double>(*query.limit)) : rows;
}

double guess_rows(const Program& program, const RelationPtr& relation, int depth, Guesses& known) {
  if (relation->table) {
    if (relation->table->row_count)
      return std::max(2.0, static_cast<double>(*relation->table->row_count));
    return relation->table->temporary ? unknown_upload_rows : unknown_table_rows;
  }
  if (relation->kind == Relation::Kind::Join) {
    return std::max(guess_rows(program, relation->left, depth, known),
                    guess_rows(program, relation->right, depth, known));
  }
  if (depth == 0) return unknown_table_rows;
  const Query& query =
      relation->query ? *relation->query : *program.definition(relation->definition).query;
  const auto [entry, is_new] = known.try_emplace({&query, depth});
  if (is_new) entry->second = guess_rows(program, query, depth - 1, known);
  return entry->second;
}

bool has_unknown_columns(const Program& program, const RelationPtr& leaf) {
  return (leaf->table && leaf->table->columns.empty()) ||
         std::ranges::any_of(leaf->columns, [&](ColumnId id) { return program.info(id).wildcard; });
}

bool is_own_filter(const ExprPtr& filter, const ColumnSet& columns) {
  return !filter->is_random && !filter->has_subquery && is_within(free_columns(filter), columns);
}

/// Engines that compute a WITH query once for each reference would take exponential time over a
/// chain of them, and might give other rows each time for RAND() or TOP.
bool must_be_stored(const Program& program, const QueryPtr& query) {
  bool stored = query->is_random;
  visit_queries(query, [&](const Query& block) {
    const auto is_with_query = [&](const RelationPtr& leaf) {
      return leaf->kind == Relation::Kind::Reference &&
             !program.definition(leaf->definition).temporary;
    };
    // Putting a WITH query on the map adds only a little to it.
    const bool only_maps =
        block.label != nullptr && !block.distinct && !block.from->left && !block.has_nested_query;
    stored = stored || ranks_rows(block) ||
             (!only_maps && std::ranges::any_of(leaves(block.from), is_with_query));
  });
  return stored;
}

RelationPtr as_reference(Program& program, const RelationPtr& subquery, bool temporary) {
  return make(
      Relation{.kind = Relation::Kind::Reference,
               .alias = subquery->alias,
               .columns = subquery->columns,
               .definition = program.define(step_name(*subquery), subquery->query, temporary)});
}

/// The smallest subtree of a join that has every value that `columns` take in the whole.
RelationPtr least_subtree(const RelationPtr& relation, const ColumnSet& columns) {
  if (relation->kind != Relation::Kind::Join || relation->join == JoinKind::Full) return relation;
  if (relation->join != JoinKind::Right && is_within(columns, columns_in(relation->left))) {
    return least_subtree(relation->left, columns);
  }
  // What a positional join looks up must stay where it is.
  const bool movable =
      !relation->right->lateral && (!relation->keep_order || relation->right->table);
  if (relation->join != JoinKind::Left && movable &&
      is_within(columns, columns_in(relation->right))) {
    return least_subtree(relation->right, columns);
  }
  return relation;
}

RelationPtr with_subtree(const RelationPtr& relation, const RelationPtr& old_subtree,
                         const RelationPtr& new_subtree) {
  return rewrite(relation, [&](const RelationPtr& subtree) {
    return subtree == old_subtree ? new_subtree : subtree;
  });
}

}  // namespace

ColumnSet Part::columns() const {
  return columns_in(relation);
}

ColumnIds Part::used_columns() const {
  ColumnIds found = provided_columns(relation);
  std::erase_if(found, [&](ColumnId id) { return !block->used.contains(id); });
  return found;
}

std::string Part::name() const {
  if (!relation) return "the outer query";
  std::vector<std::string> names;
  for (const RelationPtr& leaf : leaves(relation)) {
    if (overlap(columns_in(leaf), block->provided))
      names.push_back(leaf->alias.empty() && leaf->table ? leaf->table->name : leaf->alias);
  }
  return names.empty() ? "distinct" : adql::join(names, "+");
}

Part make_part(Block& block, RelationPtr relation, Exprs filters) {
  Guesses known;
  const double rows = guess_rows(block.program, relation, 3, known);
  double passing = rows * selectivity(filters);
  for (const ExprPtr& filter : filters) {
    if (relation->table)
      passing = rows_in_key_range(block.program, *relation->table, filter, passing);
  }
  return {&block, std::move(relation), std::move(filters),
          rows <= 1 ? rows : std::max(2.0, passing)};
}

std::vector<DistanceBound> bounds_onto(const Exprs& conditions, const Part& driving,
                                       const Part& found) {
  const ColumnSet found_columns = found.columns();
  std::vector<DistanceBound> bounds;
  for (const DistanceBound& bound : bounds_in(conditions)) {
    const std::optional<DistanceBound> turned = oriented(bound, found_columns);
    if (turned && overlap(turned->first.columns(), driving.columns())) bounds.push_back(*turned);
  }
  return bounds;
}

RelationPtr driven_join(RelationPtr left, RelationPtr right, ExprPtr on) {
  Relation joined = *join(JoinKind::Inner, std::move(left), std::move(right), std::move(on));
  joined.keep_order = true;
  return make(std::move(joined));
}

bool can_enclose(const Part& part) {
  const Program& program = part.block->program;
  const auto is_wildcard = [&](ColumnId id) { return program.info(id).wildcard; };
  const auto is_open = [&](const RelationPtr& leaf) { return has_unknown_columns(program, leaf); };
  return free_columns(part.relation).empty() &&
         std::ranges::none_of(part.used_columns(), is_wildcard) &&
         !(part.block->finds_by_name && std::ranges::any_of(leaves(part.relation), is_open));
}

Exprs take_own_filters(Part& part) {
  const ColumnSet columns = part.columns();
  Exprs own;
  Exprs others;
  for (const ExprPtr& filter : part.filters)
    (is_own_filter(filter, columns) ? own : others).push_back(filter);
  part.filters = std::move(others);
  return own;
}

void enclose_part(Part& part, const ColumnIds& more_columns, bool is_barrier) {
  part.block->used.insert(more_columns.begin(), more_columns.end());
  const ExprPtr where = all_of(take_own_filters(part));
  Relation subquery =
      *enclose(part.block->program, part.relation, part.used_columns(), {}, where, is_barrier);
  subquery.alias = replace_all(part.name(), "+", "_");
  part.relation = make(std::move(subquery));
}

bool share(Part& part) {
  if (part.relation->table || part.relation->kind == Relation::Kind::Reference) return true;
  if (!free_columns(part.relation).empty()) return false;
  if (part.relation->kind == Relation::Kind::Join) {
    if (!can_enclose(part)) return false;
    enclose_part(part);
  }
  Program& program = part.block->program;
  part.relation =
      as_reference(program, part.relation, must_be_stored(program, part.relation->query));
  return true;
}

RelationPtr stored_table(Program& program, const RelationPtr& subquery, const ColumnIds& key) {
  RelationPtr table = as_reference(program, subquery, true);
  if (key.empty()) return table;
  std::vector<std::size_t>& index = program.definitions.back().indexes.emplace_back();
  for (const ColumnId id : key) {
    index.push_back(static_cast<std::size_t>(std::ranges::find(subquery->columns, id) -
                                             subquery->columns.begin()));
  }
  return table;
}

std::optional<Query> read_again(Part& part, const Items& items) {
  ColumnSet needed;
  for (const Item& item : items) needed.merge(free_columns(item.expr));
  if (!part.relation || !is_within(needed, part.columns())) return std::nullopt;
  const RelationPtr original = least_subtree(part.relation, needed);
  Part subtree{part.block, original};
  if (original == part.relation) subtree.filters = part.filters;
  if (!part.is_tied && share(subtree)) {
    if (original == part.relation) part.filters = subtree.filters;
    part.relation = with_subtree(part.relation, original, subtree.relation);
  } else if (!free_columns(original).empty() || make(Query{.from = original})->is_random) {
    return std::nullopt;
  }
  subtree.filters = part.filters;
  return Query{
      .items = items, .from = subtree.relation, .where = all_of(take_own_filters(subtree))};
}

RelationPtr constant_table(Program& program, std::string alias,
                           const std::vector<std::string>& names, const pool::vector<Exprs>& rows) {
  pool::vector<QueryPtr> selects;
  for (const Exprs& row : rows) {
    Query select;
    for (std::size_t i = 0; i < row.size(); ++i) select.items.push_back({row[i], names[i]});
    selects.push_back(make(std::move(select)));
  }
  return subquery(program, union_all(std::move(selects)), std::move(alias));
}

}  // namespace adql::sky
