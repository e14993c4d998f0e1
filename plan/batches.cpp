#include "plan/batches.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <string>
#include <utility>

#include "adql/compiler/compile.h"
#include "base/text.h"
#include "compiler/bound/build.h"
#include "compiler/bound/walk.h"
#include "plan/writer/adql_writer.h"

namespace adql {
namespace {

Error bad_batching() {
  return {"bad-plan"_code,
          "a plan with batches needs one SELECT, and one child that gives its "
          "cones (lon, lat, radius) or its keys"};
}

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

/// The query of a plan that was loaded. Its targets are bound as items, so that they see its
/// tables.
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

bool is_infinite(const Value& value) {
  const auto* real = std::get_if<double>(&value);
  return real && std::isinf(*real);
}

/// NULL equals nothing, and a cone with no centre holds nothing.
bool matches_nothing(const Row& row) {
  const auto is_missing = [](const Value& value) {
    return is_null(value) || std::isnan(nearest_double(value).value_or(0));
  };
  return std::ranges::any_of(row, is_missing) ||
         (row.size() == 3 && (is_infinite(row[0]) || is_infinite(row[1])));
}

std::string cone_test(const Row& cone) {
  const auto degrees = [&](std::size_t i) {
    if (const std::optional<double> value = nearest_double(cone[i])) return *value;
    throw bad_batching();
  };
  const auto written = [](double value) { return planning::adql_literal(value, Type::Double); };
  // A row may hold what would be refused as a constant.
  const double over_pole = std::max(std::abs(degrees(1)) - 90, 0.0);
  return fmt::format("CONTAINS(POINT(target0, target1), CIRCLE({}, {}, {})) = 1",
                     written(degrees(0) - 360 * std::floor(degrees(0) / 360)),
                     written(std::clamp(degrees(1), -90.0, 90.0)),
                     written(std::clamp(degrees(2) + over_pole, 0.0, 180.0)));
}

/// ADQL that tests the columns target0 and target1 against a batch.
std::string batch_test(const std::vector<Row>& rows, Type key_type) {
  std::vector<std::string> tests;
  std::vector<std::string> keys;
  for (const Row& row : rows) {
    if (matches_nothing(row)) continue;
    if (row.size() == 3) {
      tests.push_back(cone_test(row));
    } else if (is_infinite(row[0])) {
      // No literal is infinite. A finite key that also passes is dropped by the parent's join.
      tests.emplace_back(std::get<double>(row[0]) > 0 ? "target0 > 1e38" : "target0 < -1e38");
    } else {
      keys.push_back(planning::adql_literal(row[0], key_type));
    }
  }
  if (!keys.empty()) tests.push_back("target0 IN (" + join(keys, ", ") + ")");
  return tests.empty() ? "1 = 0" : join(tests, " OR ");
}

/// The test goes through the binder, which knows how values of any two types are compared.
bound::ExprPtr bind_test(const std::string& test, const bound::Exprs& targets) {
  Table table{.name = "t"};
  for (const bound::ExprPtr& target : targets) {
    table.columns.push_back({fmt::format("target{}", table.columns.size()), target->type});
  }
  const bound::Program program =
      bind_or_throw(tree_of(parse("SELECT * FROM t WHERE " + test)),
                    {.catalog = {.tables = {std::make_shared<Table>(std::move(table))}}});
  bound::Substitution columns;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    columns[program.result->from->columns[i]] = targets[i];
  }
  return bound::substitute(program.result->where, columns);
}

}  // namespace

Batches::Batches(const ExecPlan& plan) : plan_(plan) {
  if (!plan.batching || plan.children.size() != 1) throw bad_batching();
  query_ = is_bound(plan) ? *plan.tree : bind_with_targets(plan, plan.batching->targets);
  const bool cones = plan.batching->kind == Batching::Kind::Cones;
  if (plan.children[0].columns.size() != (cones ? 3 : 1) ||
      query_.batch_targets.size() != (cones ? 2 : 1)) {
    throw bad_batching();
  }
}

Statements Batches::start(const std::vector<Row>& rows) {
  earlier_.merge(current_);
  current_.clear();
  const std::string test = batch_test(rows, plan_.children[0].columns[0].type);
  bound::Program program = query_.program;
  bound::Query limited = *program.result;
  limited.where = bound::all_of({limited.where, bind_test(test, query_.batch_targets)});
  program.result = bound::make(std::move(limited));
  Context context{query_.options};
  optimise(program, context);
  return emit(std::move(program), dialect_of(plan_.node), context);
}

bool Batches::admit(const Row& row) {
  if (earlier_.contains(row)) return false;
  current_.insert(row);
  return true;
}

}  // namespace adql
