#include "runtime/tap/parts.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.h"
#include "compiler/syntax/parse.h"
#include "runtime/tables/cells.h"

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
    names.push_back(name->has(Flag::Quoted) ? '"' + replace_all(name->text, "\"", "\"\"") + '"'
                                            : name->text);
  }
  return names;
}

std::string bound_literal(const Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) {
    return "'" + replace_all(*text, "'", "''") + "'";
  }
  std::string number;
  append_cell(number, value, Type::Double);
  return number;
}

/// The different values of each column that has an order, in about a thousand rows.
std::vector<std::set<Value>> sample_values(RowReader& rows, std::int64_t row_count) {
  const std::vector<Column>& columns = rows.table().columns;
  std::vector<std::set<Value>> values(columns.size());
  const std::int64_t step = row_count / 1000 + 1;
  Row row;
  for (std::int64_t number = 0; rows.next(row); ++number) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const Type type = columns[i].type;
      const auto* real = std::get_if<double>(&row[i]);
      const bool is_ordered = type == Type::Text || (is_numeric(type) && type != Type::Boolean);
      if (!is_ordered || is_null(row[i]) || (real != nullptr && std::isinf(*real))) continue;
      if (number % step == 0 || values[i].size() < 2) values[i].insert(row[i]);
    }
  }
  return values;
}

}  // namespace

bool fills_top(const std::string& statement, std::int64_t rows) {
  const Parsed parsed = parse(statement);
  const Node* select = parsed.tree ? parsed.tree->children.at(0).child(Kind::Select) : nullptr;
  const Node* top = select != nullptr ? select->child(Kind::Top) : nullptr;
  return top != nullptr && parse_integer(top->text) == rows;
}

SplittableQuery::SplittableQuery(const std::string& statement) {
  const Parsed parsed = parse(statement);
  if (!parsed.tree) refuse_to_split("its ADQL is not understood");
  const Node& query = parsed.tree->children.at(0);
  if (query.child(Kind::OrderBy) != nullptr) refuse_to_split("it is sorted");
  if (may_vary(query)) refuse_to_split("it uses TOP, OFFSET or RAND");
  const Node* with = query.child(Kind::With);
  with_ = statement.substr(0, with != nullptr ? with->range.end : 0);
  body_ = statement.substr(with_.size());
  names_ = result_names(query);
}

std::string SplittableQuery::statement_for(const Part& part) const {
  std::vector<std::string> conditions;
  for (const auto& [column, range] : part) {
    const std::string name = "part." + names_.at(column);
    if (range.is_null) conditions.push_back(name + " IS NULL");
    if (!range.from.empty()) conditions.push_back(name + " >= " + range.from);
    if (!range.below.empty()) conditions.push_back(name + " < " + range.below);
  }
  return fmt::format("{} SELECT * FROM ({}) AS part WHERE {}", with_, body_,
                     join(conditions, " AND "));
}

std::vector<Part> split(const Part& part, RowReader& rows, std::int64_t row_count) {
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
  parts[0][column].below = median;
  parts[1][column].from = median;
  if (parts.size() == 3) parts[2][column].is_null = true;
  if (std::ranges::count(parts, part) > 0)
    refuse_to_split("no range of its values is small enough");
  return parts;
}

}  // namespace adql::tap
