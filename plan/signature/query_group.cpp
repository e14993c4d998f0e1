#include "plan/signature/query_group.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "adql/compiler/syntax/edit.h"
#include "adql/compiler/syntax/format.h"
#include "adql/compiler/syntax/search.h"
#include "base/text.h"
#include "plan/signature/literal_table.h"
#include "plan/writer/adql_writer.h"

namespace adql {
namespace {

constexpr std::string_view constants_table = "adql_watch";
constexpr std::string_view position_column = "adql_query";

std::string constant_column(std::size_t index) {
  return fmt::format("adql_constant_{}", index + 1);
}

Node read_signature(const std::string& adql) {
  Parsed parsed = parse(adql);
  if (!parsed.tree) throw Error(parsed.diagnostics[0]);
  return *std::move(parsed.tree);
}

enum class Rows { Old, New, All };

std::string cursor_condition(std::size_t index, const StreamUse& use, const CursorRange& range,
                             Rows rows) {
  const std::string cursor = cursor_item(index);
  const auto literal = [&](const Value& value) {
    return planning::adql_literal(value, range.type);
  };
  const auto test = [&](const char* sign, const Value& value) {
    return is_null(value) ? "1 = 0" : fmt::format("{} {} {}", cursor, sign, literal(value));
  };
  if (rows == Rows::New) {
    if (is_null(range.old_end)) return test("<=", range.end);
    // BETWEEN tells the planner that this is the small side of a join.
    return fmt::format("{} BETWEEN {} AND {}", cursor, literal(range.old_end), literal(range.end)) +
           (range.rereads_old_end ? "" : " AND " + test("<>", range.old_end));
  }
  const std::string within = rows == Rows::All
                                 ? test("<=", range.end)
                                 : test(range.rereads_old_end ? "<" : "<=", range.old_end);
  return use.in_union ? fmt::format("({} IS NULL OR {})", cursor, within) : within;
}

/// Nothing if the node is not a parameter, as AdqlWriter writes one.
std::optional<std::size_t> parameter_index(const Node& node) {
  if (node.kind != Kind::Function || !node.text.starts_with(planning::parameter_prefix)) return {};
  std::size_t number = 0;
  std::from_chars(node.text.data() + planning::parameter_prefix.size(),
                  node.text.data() + node.text.size(), number);
  return number > 0 ? std::optional(number - 1) : std::nullopt;
}

}  // namespace

QueryGroup::QueryGroup(const GroupShape& shape, std::vector<Row> constants, std::string archive)
    : shape_(shape), constants_(std::move(constants)), archive_(std::move(archive)) {
  for (std::size_t i = 0; i < shape.parameters.size(); ++i) {
    const auto differs = [&](const Row& row) { return row.at(i) != constants_.front().at(i); };
    if (std::ranges::any_of(constants_, differs)) varying_.push_back(i);
  }
}

bool QueryGroup::is_selection(const GroupShape& shape) {
  const Node script = read_signature(shape.adql);
  return find_all(script, Kind::Table).size() == 1;
}

Table QueryGroup::table() const {
  Table table{.name = std::string(constants_table),
              .row_count = constants_.size(),
              .in_default_schema = true,
              .temporary = true};
  table.columns.push_back({.name = std::string(position_column), .type = Type::BigInt});
  for (const std::size_t i : varying_)
    table.columns.push_back({.name = constant_column(i), .type = shape_.parameters[i]});
  return table;
}

std::vector<Row> QueryGroup::table_rows() const {
  std::vector<Row> rows;
  rows.reserve(constants_.size());
  for (const Row& constants : constants_) {
    Row row{static_cast<std::int64_t>(rows.size())};
    for (const std::size_t i : varying_) row.push_back(constants.at(i));
    rows.push_back(std::move(row));
  }
  return rows;
}

std::string QueryGroup::statement(const std::vector<std::string>& conditions) const {
  Node script = read_signature(shape_.adql);
  // A constant that all the queries share is written in, where it can size a search.
  rewrite(script, [&](Node& node) {
    const auto index = parameter_index(node);
    if (!index || *index >= shape_.parameters.size()) return;
    node = make_expression(
        std::ranges::count(varying_, *index) > 0
            ? fmt::format("{}.{}", constants_table, constant_column(*index))
            : planning::adql_literal(constants_.front().at(*index), shape_.parameters[*index]));
  });
  const Node extra = make_query(
      fmt::format("SELECT {0} AS {1} FROM {2}{3} AS {3}",
                  has_table() ? fmt::format("{}.{}", constants_table, position_column) : "0",
                  position_column, archive_.empty() ? "" : archive_ + ":", constants_table));
  const Node& added = extra.children.front().children.front();
  for (Node& clause : script.children.front().children.front().children) {
    if (clause.kind == Kind::SelectList) {
      clause.children.insert(clause.children.begin(),
                             added.child(Kind::SelectList)->children.front());
    } else if (clause.kind == Kind::From && has_table()) {
      clause.children.push_back(added.child(Kind::From)->children.front());
    }
  }
  if (conditions.empty()) return to_adql(script);

  // In this order, a table that takes the events is itself append-only by those cursors.
  std::string order;
  for (std::size_t i = 0; i < conditions.size(); ++i) order += cursor_item(i) + ", ";
  return fmt::format("SELECT * FROM ({}) AS delta WHERE {} ORDER BY {}{}", to_adql(script),
                     join(conditions, " AND "), order, position_column);
}

std::string QueryGroup::first_statement(const std::vector<CursorRange>& ranges) const {
  std::vector<std::string> conditions;
  conditions.reserve(ranges.size());
  for (std::size_t i = 0; i < ranges.size(); ++i)
    conditions.push_back(cursor_condition(i, shape_.uses[i], ranges[i], Rows::All));
  return statement(conditions);
}

std::string QueryGroup::delta_statement(const std::vector<CursorRange>& ranges,
                                        std::size_t use) const {
  std::vector<std::string> conditions;
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    const Rows rows = i < use ? Rows::All : i == use ? Rows::New : Rows::Old;
    conditions.push_back(cursor_condition(i, shape_.uses[i], ranges[i], rows));
  }
  return statement(conditions);
}

Translation QueryGroup::translate(const Dialect& dialect, CompileOptions options) const {
  options.mode = Mode::Extended;
  const auto constants = std::make_shared<const Table>(table());
  options.catalog.tables.push_back(constants);
  Translation translation = adql::translate(statement({}), dialect, options);
  if (translation.ok() && has_table())
    add_literal_table(translation, *constants, table_rows(), dialect);
  return translation;
}

}  // namespace adql
