#include "plan/batch_binding.h"

#include <fmt/core.h>

#include <algorithm>

#include "compiler/bound/walk.h"

namespace adql {
namespace {

void throw_first_error(const Diagnostics& diagnostics) {
  const auto error = std::ranges::find(diagnostics, Severity::Error, &Diagnostic::severity);
  if (error != diagnostics.end()) throw Error("bad-plan"_code, error->message, error->hint);
}

Node tree_of(Parsed parsed) {
  throw_first_error(parsed.diagnostics);
  return std::move(parsed.tree).value_or(Node{});
}

bound::Program bind_or_throw(const Node& script, const CompileOptions& options) {
  Context context{options};
  std::optional<bound::Program> program = bind(script, context);
  throw_first_error(context.diagnostics);
  return std::move(program).value_or(bound::Program{});
}

}  // namespace

Error bad_batching() {
  return {"bad-plan"_code,
          "a plan with batches needs one SELECT, and one child that gives its "
          "cones (lon, lat, radius) or its keys"};
}

BoundQuery bind_with_targets(const ExecPlan& plan, const std::vector<std::string>& targets) {
  Node script = tree_of(parse(plan.adql));
  Node& select = script.children.back().children.back();
  if (select.kind != Kind::Select) throw bad_batching();
  Node& items = *std::ranges::find(select.children, Kind::SelectList, &Node::kind);
  for (const std::string& target : targets) {
    items.children.push_back({.kind = Kind::Item, .children = {tree_of(parse_expression(target))}});
  }
  BoundQuery query{.options = compile_options(plan)};
  query.program = bind_or_throw(script, query.options);
  take_batch_targets(query, targets.size());
  return query;
}

bound::ExprPtr bind_test(const std::string& test, const bound::Exprs& values) {
  Table table{.name = "t"};
  for (const bound::ExprPtr& value : values) {
    table.columns.push_back({fmt::format("c{}", table.columns.size()), value->type});
  }
  const bound::Program program =
      bind_or_throw(tree_of(parse("SELECT * FROM t WHERE " + test)),
                    {.catalog = {.tables = {std::make_shared<Table>(std::move(table))}}});
  bound::Substitution columns;
  for (std::size_t i = 0; i < values.size(); ++i) {
    columns[program.result->from->columns[i]] = values[i];
  }
  return bound::substitute(program.result->where, columns);
}

}  // namespace adql
