#include "compiler/bound/tree.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "base/stack.h"
#include "compiler/bound/measures.h"
#include "compiler/bound/walk.h"
#include "compiler/syntax/limits.h"

namespace adql::bound {
namespace {

/// Walking into a block takes about as much stack as walking into this many operands.
constexpr std::uint32_t depth_of_a_block = 4;

constexpr std::uint32_t shallow_depth = 200;

/// Destructors recurse too, and run on whichever thread lets go last.
void destroy_deep_query(const Query* query) {
  if (stack_is_short()) return on_large_stack([&] { destroy_deep_query(query); });
  delete query;
}

Contents contents_of_clauses(const Query& query) {
  return holds::anything | (query.operands.empty() ? 0 : holds::set_operations) |
         (query.distinct ? holds::distinct : 0) |
         (query.group_by.empty() && !query.having ? 0 : holds::groups) |
         (query.order_by.empty() ? 0 : holds::order) | (is_limited(query) ? holds::limits : 0);
}

Contents contents_of_relation(const Relation& relation) {
  if (relation.kind == Relation::Kind::Table) return 0;
  if (relation.kind != Relation::Kind::Join) return holds::derived_tables;
  return holds::joins | (relation.join == JoinKind::Inner ? 0 : holds::outer_joins) |
         (relation.best_by ? holds::best_by : 0);
}

}  // namespace

ColumnId Program::add_column(ColumnInfo info) {
  if (columns.size() == limits::program_columns) {
    throw Error("query-too-large"_code,
                "the tables and subqueries have more than " +
                    std::to_string(limits::program_columns) + " columns between them",
                "name the columns that are needed, in place of *");
  }
  if (columns.empty()) columns.reserve(8);
  columns.push_back(std::move(info));
  return static_cast<ColumnId>(columns.size() - 1);
}

ColumnId Program::add_column(std::string name, Type type) {
  return add_column(ColumnInfo{.column = {.name = std::move(name), .type = type}});
}

const Definition& Program::definition(DefinitionId id) const {
  // Ids count up from 0, so a definition is seldom far from the place that its id gives.
  const std::size_t start = std::min(static_cast<std::size_t>(id), definitions.size());
  for (std::size_t step = 0; step <= definitions.size(); ++step) {
    for (const std::size_t place : {start + step, start - step}) {
      if (place < definitions.size() && definitions[place].id == id) return definitions[place];
    }
  }
  throw std::logic_error("a reference to a definition that is gone");
}

DefinitionId Program::define(std::string name, QueryPtr query, bool temporary) {
  const auto id = static_cast<DefinitionId>(definition_count++);
  definitions.push_back(
      {.id = id, .name = std::move(name), .query = std::move(query), .temporary = temporary});
  return id;
}

QueryPtr make(Query query) {
  query.size = 1;
  query.contents = contents_of_clauses(query);
  query.is_random = false;
  query.has_nested_query = !query.operands.empty();
  std::uint32_t below = 0;
  std::size_t tables = 0;
  const auto include = [&](const auto& part) {
    below = std::max(below, part->depth);
    query.size = add_sizes(query.size, part->size);
    query.contents |= part->contents;
    query.is_random |= part->is_random;
  };
  for (const QueryPtr& operand : query.operands) include(operand);
  for_each_expression(query, [&](const ExprPtr& expr) {
    include(expr);
    query.has_nested_query |= expr->has_subquery;
  });
  for_each_relation(query.from, [&](const RelationPtr& relation) {
    query.contents |= contents_of_relation(*relation);
    tables += relation->kind == Relation::Kind::Join ? 0 : 1;
    if (relation->query) include(relation->query);
    query.has_nested_query |= relation->query != nullptr;
  });
  query.depth = checked_depth(below + tables + depth_of_a_block, query.range);
  if (query.depth >= shallow_depth) return {new Query(std::move(query)), destroy_deep_query};
  return pool::make_shared<Query>(std::move(query));
}

RelationPtr make(Relation relation) {
  return pool::make_shared<Relation>(std::move(relation));
}

const Items& items_of(const Query& query) {
  return query.operands.empty() ? query.items : items_of(*query.operands.front());
}

bool has_wildcard(const Program& program, const Query& query) {
  const auto is_wildcard = [&](const Item& item) {
    return item.expr->op == Op::Column && program.info(item.expr->column()).wildcard;
  };
  return std::ranges::any_of(query.items, is_wildcard) ||
         std::ranges::any_of(query.operands,
                             [&](const QueryPtr& each) { return has_wildcard(program, *each); });
}

bool is_grouped(const Query& query) {
  const auto aggregates = [](const auto& part) { return part.expr->has_aggregate; };
  return !query.group_by.empty() || query.having ||
         std::any_of(query.items.begin(), query.items.end(), aggregates) ||
         std::any_of(query.order_by.begin(), query.order_by.end(), aggregates);
}

bool has_windows(const Query& query) {
  const auto has_one = [](const auto& part) { return part.expr->has_window; };
  return std::ranges::any_of(query.items, has_one) || std::ranges::any_of(query.order_by, has_one);
}

bool ranks_rows(const Query& query) {
  return is_limited(query) || has_windows(query);
}

std::string step_name(const Relation& subquery) {
  const Label* label = subquery.query->label;
  return subquery.alias + "_" + std::string(label != nullptr ? label->name : "rows");
}

bool is_limited(const Query& query) {
  return query.limit || query.offset > 0;
}

}  // namespace adql::bound
