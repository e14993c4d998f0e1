// Binds scripts, WITH and set operations.

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "compiler/bind/binder.h"
#include "compiler/bind/matches.h"
#include "compiler/bind/types.h"
#include "compiler/bound/build.h"
#include "compiler/bound/walk.h"
#include "compiler/syntax/limits.h"

namespace adql::binding {
namespace {

QueryPtr bind_query(Binder& binder, const Node& node);

/// The same rows, in a block whose items can be changed without changing which rows there are.
bound::Query with_free_items(Binder& binder, const QueryPtr& query) {
  if (query->set_op == bound::SetOp::None && !query->distinct) return *query;
  return bound::select_all(binder.program, query, "t");
}

void unify_operands(Binder& binder, bound::Query& operation) {
  const std::size_t width = bound::items_of(operation).size();
  std::vector<Exprs> columns(width);
  for (const QueryPtr& operand : operation.operands) {
    const auto& items = bound::items_of(*operand);
    if (items.size() != width) {
      throw Error("column-count"_code, operand->range,
                  fmt::format("this query selects {} columns, but the first selects {}",
                              items.size(), width));
    }
    for (std::size_t i = 0; i < width; ++i) columns[i].push_back(items[i].expr);
  }
  std::vector<Type> types;
  for (const Exprs& column : columns) {
    const Type type = common_type(column);
    types.push_back(type == Type::Null ? Type::Integer : type);
  }
  for (QueryPtr& operand : operation.operands) operand = convert_items(binder, operand, types);
}

QueryPtr bind_set_operation(Binder& binder, const Node& node) {
  using bound::SetOp;
  bound::Query operation{.set_op = node.text == "union"    ? SetOp::Union
                                   : node.text == "except" ? SetOp::Except
                                                           : SetOp::Intersect,
                         .distinct = !node.has(Flag::All),
                         .range = node.range};
  bool widths_known = true;
  for (const Node& operand : node.children) {
    operation.operands.push_back(bind_subquery(binder, operand));
    widths_known &= !has_wildcard(binder.program, *operation.operands.back());
  }
  if (widths_known) unify_operands(binder, operation);
  return bound::make(std::move(operation));
}

QueryPtr rename_items(Binder& binder, const QueryPtr& query, const Node& names) {
  if (has_wildcard(binder.program, *query)) {
    throw Error("needs-schema"_code, names.range, "with no schema, the columns of * are not known",
                "give --schema, or name the columns in the SELECT");
  }
  bound::Query renamed = with_free_items(binder, query);
  if (names.children.size() != renamed.items.size()) {
    throw Error("column-count"_code, names.range,
                fmt::format("{} columns are named, but the query selects {}", names.children.size(),
                            renamed.items.size()));
  }
  for (std::size_t i = 0; i < renamed.items.size(); ++i) {
    renamed.items[i].name = names.children[i].text;
  }
  return bound::make(std::move(renamed));
}

/// Later stages follow references as they enter subqueries.
std::size_t depth_through_references(Binder& binder, const QueryPtr& query, SourceRange range) {
  std::size_t below = 0;
  bound::visit_queries(query, [&](const bound::Query& block) {
    for (const bound::RelationPtr& leaf : bound::leaves(block.from)) {
      below = std::max(below, binder.definition_depths[leaf->definition]);
    }
  });
  if (below + query->depth > limits::bound_depth) {
    throw Error("query-too-deep"_code, range,
                "this ends too long a chain of named queries, each of which reads the one before");
  }
  return below + query->depth;
}

/// Puts a name in scope. It must differ from those in `definitions` from `first` on.
void add_definition(Binder& binder, const Node& name, const QueryPtr& query, std::size_t first) {
  std::vector<std::size_t>& namesakes = binder.definitions_named[to_lower(name.text)];
  for (const std::size_t i : namesakes) {
    if (i >= first && refers_to(name, binder.definitions[i].first)) {
      throw Error("duplicate-name"_code, name.range, fmt::format("{} is made twice", name.text));
    }
  }
  namesakes.push_back(binder.definitions.size());
  const bool temporary = name.kind == Kind::Into;
  binder.definitions.emplace_back(
      name.text, binder.program.define(name.text.substr(temporary ? 1 : 0), query, temporary));
  binder.definition_depths[binder.definitions.back().second] =
      depth_through_references(binder, query, name.range);
}

void bind_with(Binder& binder, const Node& with) {
  const std::size_t first = binder.definitions.size();
  for (const Node& entry : with.children) {
    QueryPtr query = bind_subquery(binder, entry.children.back());
    if (binder.scope != nullptr && !bound::free_columns(query).empty()) {
      throw Error("correlated-with"_code, entry.range,
                  "a WITH query cannot use the columns of the query around it");
    }
    if (const Node* names = entry.child(Kind::ColumnNames)) {
      query = rename_items(binder, query, *names);
    }
    add_definition(binder, entry.children.front(), query, first);
  }
}

const Node& body_of(const Node& query) {
  return query.children[query.child(Kind::With) != nullptr ? 1 : 0];
}

QueryPtr bind_query(Binder& binder, const Node& node) {
  if (node.kind == Kind::Select) return bind_select(binder, node, nullptr);
  if (node.kind == Kind::SetOperation) return bind_set_operation(binder, node);

  const std::size_t outer_definitions = binder.definitions.size();
  if (const Node* with = node.child(Kind::With)) bind_with(binder, *with);
  const Node& body = body_of(node);
  QueryPtr query;
  if (body.kind == Kind::Select) {
    query = bind_select(binder, body, &node);
  } else {
    query = bind_query(binder, body);
    if (&body != &node.children.back()) query = bind_outer_modifiers(binder, query, node);
  }
  for (; binder.definitions.size() > outer_definitions; binder.definitions.pop_back()) {
    binder.definitions_named.at(to_lower(binder.definitions.back().first)).pop_back();
  }
  return query;
}

/// The INTO of a statement, which stands in its first SELECT.
const Node* into_of(const Node& node) {
  if (node.kind == Kind::Select) return node.child(Kind::Into);
  return into_of(node.kind == Kind::Query ? body_of(node) : node.children.front());
}

void check_no_other_into(const Node& node, const Node* allowed) {
  const Node* into = node.kind == Kind::Select ? node.child(Kind::Into) : nullptr;
  if (into != nullptr && into != allowed) {
    throw Error("misplaced-into"_code, into->range,
                "INTO belongs to the first SELECT of a statement, not to one inside it");
  }
  for (const Node& child : node.children) check_no_other_into(child, allowed);
}

QueryPtr with_result_names(const QueryPtr& query, const std::vector<Column>& columns) {
  bound::Query named = *query;
  if (!named.operands.empty()) named.operands[0] = with_result_names(named.operands[0], columns);
  for (std::size_t i = 0; i < named.items.size(); ++i) named.items[i].name = columns[i].name;
  return bound::make(std::move(named));
}

}  // namespace

QueryPtr convert_items(Binder& binder, const QueryPtr& query, const std::vector<Type>& types) {
  const auto& items = bound::items_of(*query);
  bool changes = false;
  for (std::size_t i = 0; i < types.size(); ++i) {
    changes |= convert(binder, items[i].expr, types[i])->type != items[i].expr->type;
  }
  if (!changes) return query;
  bound::Query converted = with_free_items(binder, query);
  for (std::size_t i = 0; i < types.size(); ++i) {
    converted.items[i].expr = convert(binder, converted.items[i].expr, types[i]);
  }
  return bound::make(std::move(converted));
}

QueryPtr bind_subquery(Binder& binder, const Node& node) {
  QueryPtr query = bind_query(binder, node);
  if (query->order_by.empty() || bound::is_limited(*query)) return query;
  bound::Query unordered = *query;
  unordered.order_by.clear();
  // An aggregate in ORDER BY alone still makes the rows one group.
  return bound::is_grouped(unordered) == bound::is_grouped(*query) ? bound::make(unordered) : query;
}

void bind_script(Binder& binder, const Node& script) {
  for (const Node& statement : script.children) {
    const Node* into = into_of(statement);
    check_no_other_into(statement, into);
    const bool is_last = &statement == &script.children.back();
    if (is_last && into != nullptr) {
      throw Error("misplaced-into"_code, into->range,
                  "the last statement gives the result, so it cannot have INTO",
                  fmt::format("add a statement such as SELECT * FROM {}", into->text));
    }
    if (is_last) {
      binder.program.result = bind_query(binder, statement);
    } else if (into != nullptr) {
      add_definition(binder, *into, bind_subquery(binder, statement), 0);
    } else {
      throw Error("unused-statement"_code, statement.range,
                  "only the last statement gives a result, so this one's rows would be lost",
                  "keep them with SELECT ... INTO #name, or run the queries one at a time");
    }
  }
  if (binder.definitions_grew) widen_references(binder.program);
  binder.program.result_columns = describe_result(binder, *binder.program.result);
  binder.program.result = with_result_names(binder.program.result, binder.program.result_columns);
}

}  // namespace adql::binding
