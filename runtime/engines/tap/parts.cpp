#include "runtime/engines/tap/parts.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "adql/compiler/syntax/format.h"
#include "adql/compiler/syntax/parse.h"
#include "base/text.h"
#include "runtime/tables/common/cells.h"
#include "schema/lists.h"

namespace adql::tap {
namespace {

[[noreturn]] void refuse_to_split(std::string_view reason) {
  throw Error(
      "tap-overflow"_code,
      fmt::format(
          "the result is over the service's limit, and cannot be fetched in parts, since {}",
          reason),
      "narrow the query, as with a smaller region");
}

/// Whether running it twice might give other rows.
bool may_vary(const Node& node) {
  return node.kind == Kind::Top || node.kind == Kind::Offset ||
         (node.kind == Kind::Function && node.text.find("rand") != std::string::npos) ||
         std::ranges::any_of(node.children, may_vary);
}

/// As the query spells them, so that the service folds their case as it did before.
std::vector<std::string> result_names(const Node& query) {
  if (query.kind != Kind::Select) {
    return result_names(query.children.at(query.child(Kind::With) != nullptr ? 1 : 0));
  }
  std::vector<std::string> names;
  for (const Node& item : query.child(Kind::SelectList)->children) {
    const Node* name = item.child(Kind::Alias);
    const Node* column = item.child(Kind::Column);
    if (name == nullptr && column != nullptr) name = &column->children.back();
    if (name == nullptr) refuse_to_split("one of its columns has no name");
    names.push_back(name->has(Flag::Quoted) ? in_double_quotes(name->text) : name->text);
  }
  return names;
}

std::string bound_literal(const Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) {
    return quoted_text(*text);
  }
  std::string number;
  append_cell(number, value, Type::Double);
  return number;
}

bool can_bound(const Value& value, Type type) {
  const auto* real = std::get_if<double>(&value);
  return (type == Type::Text || type == Type::Timestamp ||
          (is_numeric(type) && type != Type::Boolean)) &&
         !is_null(value) && (real == nullptr || std::isfinite(*real));
}

/// The distinct values of each sortable column, in a sample of about a thousand rows.
std::vector<std::set<Value>> sample_values(RowReader& rows, std::int64_t row_count) {
  const std::vector<Column>& columns = rows.table().columns;
  std::vector<std::set<Value>> values(columns.size());
  const std::int64_t step = row_count / 1000 + 1;
  Row row;
  for (std::int64_t number = 0; rows.next(row); ++number) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (columns[i].type == Type::Timestamp || !can_bound(row[i], columns[i].type)) continue;
      if (number % step == 0 || values[i].size() < 2) values[i].insert(row[i]);
    }
  }
  return values;
}

/// Splits a part at the median of the column with the most distinct values.
std::vector<Part> split_in_halves(const Part& part, RowReader& rows, std::int64_t row_count) {
  const std::vector<std::set<Value>> values = sample_values(rows, row_count);
  // A service may sort text in its own way, so numbers are better.
  const auto merit = [](const std::set<Value>& seen) {
    return seen.size() < 2
               ? 0
               : seen.size() * (std::holds_alternative<std::string>(*seen.begin()) ? 1 : 10);
  };
  const auto best = std::ranges::max_element(values, {}, merit);
  if (merit(*best) == 0) refuse_to_split("its rows are all alike");
  const auto column = static_cast<std::size_t>(best - values.begin());
  const std::string median = bound_literal(*std::next(best->begin(), std::ssize(*best) / 2));

  std::vector<Part> parts(part.contains(column) ? 2 : 3, part);
  parts[0][column].upper = "< " + median;
  parts[1][column].lower = ">= " + median;
  if (parts.size() == 3) parts[2][column].only = "IS NULL";
  return parts;
}

/// In ascending order: below, at and above the last value that arrived, and then NULL.
std::vector<Part> split_at_last_row(const Part& part, RowReader& rows, std::size_t column) {
  Value last;
  for (Row row; rows.next(row);) {
    if (can_bound(row[column], rows.table().columns[column].type)) last = row[column];
  }
  std::vector<Part> parts(is_null(last) ? 1 : 3, part);
  if (is_null(last)) {
    if (part.contains(column)) refuse_to_split("its sort key has no values to divide it at");
    parts[0][column].lower = "IS NOT NULL";
  } else {
    parts[0][column].upper = "< " + bound_literal(last);
    parts[1][column].only = "= " + bound_literal(last);
    parts[2][column].lower = "> " + bound_literal(last);
  }
  if (!part.contains(column)) parts.emplace_back(part)[column].only = "IS NULL";
  return parts;
}

std::optional<Node> take_child(Node& parent, Kind kind) {
  const auto found = std::ranges::find(parent.children, kind, &Node::kind);
  if (found == parent.children.end()) return std::nullopt;
  Node child = std::move(*found);
  parent.children.erase(found);
  return child;
}

std::optional<std::int64_t> take_count(Node& parent, Kind kind) {
  const std::optional<Node> count = take_child(parent, kind);
  return count ? parse_integer(count->text) : std::nullopt;
}

/// A statement, with the clauses that apply to its whole result taken off.
struct Dissected {
  Node query;
  std::optional<Node> with;
  std::string with_text;
  std::optional<Node> order;
  std::int64_t offset = 0;
  std::optional<std::int64_t> top;
};

Dissected dissect(const std::string& statement) {
  Parsed parsed = parse(statement);
  if (!parsed.tree) refuse_to_split("its ADQL is not understood");
  Dissected parts{std::move(parsed.tree->children.at(0))};
  parts.with = take_child(parts.query, Kind::With);
  if (parts.with) parts.with_text = statement.substr(0, parts.with->range.end) + " ";
  parts.order = take_child(parts.query, Kind::OrderBy);
  parts.offset = take_count(parts.query, Kind::Offset).value_or(0);
  parts.top = take_count(parts.query.children.at(0), Kind::Top);
  return parts;
}

/// Adds `column test`, such as `id < 5`, to the conditions of each SELECT of a query.
void add_condition(Node& query, std::size_t column, const std::string& test) {
  if (query.kind != Kind::Select) {
    for (Node& operand : query.children) add_condition(operand, column, test);
    return;
  }
  const Node value = query.child(Kind::SelectList)->children.at(column).children.at(0);
  Node condition = parse_expression("x " + test).tree.value_or(Node{});
  condition.children.at(0) = value;
  const Node* keys = query.child(Kind::GroupBy);
  const Kind kind = keys != nullptr && std::ranges::count(keys->children, value) == 0 ? Kind::Having
                                                                                      : Kind::Where;
  auto clause =
      std::ranges::find_if(query.children, [&](const Node& one) { return one.kind >= kind; });
  if (clause == query.children.end() || clause->kind != kind) {
    query.children.insert(clause, {.kind = kind, .children = {std::move(condition)}});
    return;
  }
  // Qserv sees a region only among the operands of the outermost AND.
  Node& tests = clause->children.at(0);
  if (tests.kind != Kind::And) tests = {.kind = Kind::And, .children = {tests}};
  tests.children.push_back(std::move(condition));
}

}  // namespace

bool fills_top(const std::string& statement, std::int64_t rows) {
  const Parsed parsed = parse(statement);
  const Node* select = parsed.tree ? parsed.tree->children.at(0).child(Kind::Select) : nullptr;
  const Node* top = select != nullptr ? select->child(Kind::Top) : nullptr;
  return top != nullptr && parse_integer(top->text) == rows;
}

CountQuery count_query(const std::string& statement, bool takes_subqueries) {
  const Dissected whole = dissect(statement);
  const Node& select = whole.query.children.at(0);
  const bool is_plain = select.kind == Kind::Select && !select.has(Flag::Distinct) &&
                        select.children.back().kind <= Kind::Where;
  const bool nests = !is_plain && (takes_subqueries || select.kind != Kind::Select);
  std::string rows;
  if (nests) {
    rows = fmt::format("FROM ({}) AS part", to_adql(whole.query));
  } else {
    const Node* from = select.child(Kind::From);
    const Node* last = select.child(Kind::Where) != nullptr ? select.child(Kind::Where) : from;
    rows = statement.substr(from->range.begin, last->range.end - from->range.begin);
  }
  return {whole.with_text + "SELECT COUNT(*) AS n " + rows, whole.offset, whole.top,
          is_plain || nests};
}

SplittableQuery::SplittableQuery(const std::string& statement, bool takes_subqueries)
    : takes_subqueries_(takes_subqueries) {
  Dissected whole = dissect(statement);
  offset_ = whole.offset;
  if (whole.top)
    last_row_ = offset_ + std::min(*whole.top, std::numeric_limits<std::int64_t>::max() - offset_);
  Node& select = whole.query.children.at(0);
  if (whole.order) {
    if (select.kind != Kind::Select) refuse_to_split("it sorts a set operation");
    for (const Node& key : whole.order->children) {
      order_.push_back(
          {column_for(key.children.at(0), select.children.at(0)), key.has(Flag::Descending)});
    }
  }
  if (may_vary(whole.query) || (whole.with && may_vary(*whole.with))) {
    refuse_to_split("it uses RAND, or TOP or OFFSET in a subquery");
  }
  with_ = whole.with_text;
  body_ = std::move(whole.query);
  names_ = result_names(body_);
}

std::size_t SplittableQuery::column_for(const Node& key, Node& items) {
  if (key.kind == Kind::Number)
    return static_cast<std::size_t>(parse_integer(key.text).value_or(1) - 1);
  const auto is_the_key = [&](const Node& item) {
    const Node* alias = item.child(Kind::Alias);
    const bool is_named = alias != nullptr && key.kind == Kind::Column &&
                          key.children.size() == 1 && key.children[0].text == alias->text;
    return is_named || (item.kind == Kind::Item && item.children.at(0) == key);
  };
  const auto column = static_cast<std::size_t>(std::ranges::find_if(items.children, is_the_key) -
                                               items.children.begin());
  if (column == items.children.size()) {
    const Node alias{.kind = Kind::Alias, .text = fmt::format("adqlc_key{}", ++hidden_columns_)};
    items.children.push_back({.kind = Kind::Item, .children = {key, alias}});
  }
  return column;
}

std::string SplittableQuery::statement_for(const Part& part,
                                           std::optional<std::int64_t> top) const {
  Node query = body_;
  if (takes_subqueries_) {
    query = dissect(fmt::format("SELECT part.{} FROM ({}) AS part", join(names_, ", part."),
                                to_adql(body_)))
                .query;
  }
  for (const auto& [column, range] : part) {
    for (const std::string& test : {range.only, range.lower, range.upper}) {
      if (!test.empty()) add_condition(query, column, test);
    }
  }
  if (Node& select = query.children.at(0); top && select.kind == Kind::Select)
    select.children.insert(select.children.begin(), {Kind::Top, std::to_string(*top)});
  std::vector<std::string> keys;
  keys.reserve(order_.size());
  for (const Key& key : order_)
    keys.push_back(names_.at(key.column) + (key.descending ? " DESC" : ""));
  return with_ + to_adql(query) + (keys.empty() ? "" : " ORDER BY " + join(keys, ", "));
}

std::vector<Part> SplittableQuery::split(const Part& part, RowReader& rows,
                                         std::int64_t row_count) const {
  const auto key = std::ranges::find_if(order_, [&](const Key& candidate) {
    return !part.contains(candidate.column) || part.at(candidate.column).only.empty();
  });
  std::vector<Part> parts = key == order_.end() ? split_in_halves(part, rows, row_count)
                                                : split_at_last_row(part, rows, key->column);
  if (key != order_.end() && key->descending) std::ranges::reverse(parts);
  if (std::ranges::count(parts, part) > 0) {
    refuse_to_split("no range of its values is small enough");
  }
  return parts;
}

}  // namespace adql::tap
