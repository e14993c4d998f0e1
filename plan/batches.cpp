#include "plan/batches.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "compiler/syntax/parse.h"
#include "plan/writer/adql_writer.h"

namespace adql {
namespace {

Error bad_batching() {
  return {"bad-plan"_code,
          "a plan with batches needs one SELECT, and one child that gives its "
          "cones (lon, lat, radius) or its keys"};
}

bool is_infinite(const Value& value) {
  const auto* real = std::get_if<double>(&value);
  return real && std::isinf(*real);
}

/// NULL equals nothing, and a cone with no centre holds nothing.
bool matches_nothing(const Row& row) {
  const auto is_missing = [](const Value& value) {
    const auto* real = std::get_if<double>(&value);
    return is_null(value) || (real && std::isnan(*real));
  };
  return std::ranges::any_of(row, is_missing) ||
         (row.size() == 3 && (is_infinite(row[0]) || is_infinite(row[1])));
}

std::string cone_condition(const Batching& batching, const Row& cone) {
  const auto degrees = [&](std::size_t i) {
    if (const auto* real = std::get_if<double>(&cone[i])) return *real;
    if (const auto* whole = std::get_if<std::int64_t>(&cone[i])) return static_cast<double>(*whole);
    throw bad_batching();
  };
  const auto written = [](double value) { return planning::adql_literal(value, Type::Double); };
  // A row may hold what would be refused as a constant.
  const double over_pole = std::max(std::abs(degrees(1)) - 90, 0.0);
  return fmt::format("CONTAINS(POINT({}), CIRCLE({}, {}, {})) = 1", join(batching.targets, ", "),
                     written(degrees(0) - 360 * std::floor(degrees(0) / 360)),
                     written(std::clamp(degrees(1), -90.0, 90.0)),
                     written(std::clamp(degrees(2) + over_pole, 0.0, 180.0)));
}

std::string batch_condition(const ExecPlan& plan, const std::vector<Row>& rows) {
  if (!plan.batching || plan.children.size() != 1) throw bad_batching();
  const Batching& batching = *plan.batching;
  const bool cones = batching.kind == Batching::Kind::Cones;
  const std::vector<Column>& columns = plan.children[0].columns;
  if (columns.size() != (cones ? 3 : 1) || batching.targets.size() != (cones ? 2 : 1)) {
    throw bad_batching();
  }
  std::vector<std::string> tests;
  std::vector<std::string> keys;
  for (const Row& row : rows) {
    if (matches_nothing(row)) continue;
    if (cones) {
      tests.push_back(cone_condition(batching, row));
    } else if (is_infinite(row[0])) {
      // No literal is infinite. A finite key that also passes is dropped by the parent's join.
      const char* test = std::get<double>(row[0]) > 0 ? "> 1e38" : "< -1e38";
      tests.push_back(fmt::format("({}) {}", batching.targets[0], test));
    } else {
      keys.push_back(planning::adql_literal(row[0], columns[0].type));
    }
  }
  if (!keys.empty())
    tests.push_back(fmt::format("({}) IN ({})", batching.targets[0], join(keys, ", ")));
  return tests.empty() ? "1 = 0" : join(tests, " OR ");
}

void throw_first_error(const Diagnostics& diagnostics) {
  const auto error = std::ranges::find(diagnostics, Severity::Error, &Diagnostic::severity);
  if (error != diagnostics.end()) throw Error("bad-plan"_code, error->message, error->hint);
}

Node tree_of(Parsed parsed) {
  throw_first_error(parsed.diagnostics);
  return std::move(parsed.tree).value_or(Node{});
}

}  // namespace

Statements batch_statements(const ExecPlan& plan, const std::vector<Row>& rows) {
  Node condition = tree_of(parse_expression(batch_condition(plan, rows)));
  condition.set(Flag::Bracketed);
  Node script = tree_of(parse(plan.adql));
  Node& select = script.children.back().children.back();
  if (select.kind != Kind::Select) throw bad_batching();
  if (const auto where = std::ranges::find(select.children, Kind::Where, &Node::kind);
      where == select.children.end()) {
    select.children.push_back({.kind = Kind::Where, .children = {condition}});
  } else {
    where->children = {{.kind = Kind::And, .children = {where->children[0], condition}}};
  }
  Translation translation =
      translate(script, find_dialect(plan.node.dialect), compile_options(plan));
  throw_first_error(translation.diagnostics);
  return std::move(translation.statements);
}

bool BatchFilter::admit(const Row& row) {
  if (earlier_.contains(row)) return false;
  current_.insert(row);
  return true;
}

void BatchFilter::finish_batch() {
  earlier_.merge(current_);
}

}  // namespace adql
