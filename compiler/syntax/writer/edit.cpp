#include "adql/compiler/syntax/edit.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "adql/compiler/syntax/format.h"
#include "adql/compiler/syntax/parse.h"
#include "adql/compiler/syntax/search.h"
#include "base/stack.h"
#include "base/text.h"
#include "compiler/syntax/operators.h"
#include "compiler/syntax/parser/characters.h"
#include "compiler/syntax/parser/reserved.h"
#include "compiler/syntax/parser/scanner.h"

namespace adql {
namespace {

std::string fill_in(std::string_view pattern, const std::vector<Argument>& arguments) {
  const std::vector<std::size_t> places = parser::find_placeholders(pattern);
  if (places.size() != arguments.size()) {
    throw Error("bad-tree"_code,
                fmt::format("the pattern has {} placeholders, but there are {} arguments",
                            places.size(), arguments.size()));
  }
  std::string text;
  std::size_t copied = 0;
  for (std::size_t i = 0; i < places.size(); ++i) {
    // The blanks keep `-?` from becoming a comment when the number is negative.
    text += fmt::format("{} {} ", pattern.substr(copied, places[i] - copied), arguments[i].adql());
    copied = places[i] + 1;
  }
  return text.append(pattern.substr(copied));
}

Node tree_without_ranges(Parsed parsed) {
  if (!parsed.tree) {
    Diagnostic first = parsed.diagnostics[0];
    first.range = {};
    throw Error(std::move(first));
  }
  rewrite(*parsed.tree, [](Node& node) { node.range = {}; });
  return std::move(*parsed.tree);
}

/// The clause of this kind, which if need be is added, empty, before those that come `later`.
Node& clause_of(Node& parent, Kind kind, std::initializer_list<Kind> later) {
  auto& clauses = parent.children;
  const auto place = std::find_if(clauses.begin(), clauses.end(), [&](const Node& clause) {
    return clause.kind == kind || std::find(later.begin(), later.end(), clause.kind) != later.end();
  });
  return place != clauses.end() && place->kind == kind ? *place
                                                       : *clauses.insert(place, Node{kind});
}

void lower_count(Node& clause, std::uint64_t rows) {
  rows = std::min<std::uint64_t>(rows, std::numeric_limits<std::int64_t>::max());
  if (clause.text.empty() || std::stoull(clause.text) > rows) clause.text = std::to_string(rows);
}

void require_kind(const Node& node, Kind kind) {
  if (node.kind == kind) return;
  throw Error(
      "bad-tree"_code, node.range,
      fmt::format("expected a {} node, but found {}", to_string(kind), to_string(node.kind)));
}

/// `stars AS s` becomes `(SELECT * FROM stars WHERE condition) AS s`.
Node restricted(Node table, const Node& condition) {
  const SourceRange range = table.range;
  Node alias = table.children.back();
  if (alias.kind == Kind::Alias) table.children.pop_back();
  alias.kind = Kind::Alias;
  if (!alias.has(Flag::Quoted) && alias.text.starts_with('#')) alias.text.erase(0, 1);
  Node query = make_query("SELECT * FROM t").children[0];
  Node& select = query.children[0];
  select.children.back().children[0] = std::move(table);
  add_condition(select, condition);
  return {Kind::DerivedTable, {}, {std::move(query), std::move(alias)}, 0, range};
}

/// `stars`, `#stars` and `"survey.stars"` may all be one table.
std::string_view bare_name(std::string_view name) {
  return name.substr(name.find_last_of(".:#") + 1);
}

const Node& name_of(const Node& table) {
  return table.children.at(table.children.size() - (table.child(Kind::Alias) ? 2 : 1));
}

class Restriction {
 public:
  Restriction(std::string_view table, const Node& condition)
      : table_(bare_name(table)), condition_(condition) {}

  void apply(Node& node) {
    const std::size_t outer = made_.size();
    for (Node& child : node.children) {
      apply(child);
      if (child.kind == Kind::WithQuery) made_.push_back(child.children.at(0));
      if (node.kind != Kind::Script) continue;
      for (const Node* select : find_all(child, Kind::Select)) {
        if (const Node* into = select->child(Kind::Into)) made_.push_back(*into);
      }
    }
    if (node.kind == Kind::Query) made_.resize(outer);

    std::vector<Node>& names = node.children;
    if (node.kind == Kind::Table && is_wanted(name_of(node)) && !is_made_by_query(node)) {
      check_condition_keeps_its_tables();
      node = restricted(std::move(node), condition_);
    } else if (node.kind == Kind::Column || node.kind == Kind::Star) {
      // The subquery that takes the table's place has no schema.
      const std::ptrdiff_t at = std::ssize(names) - (node.kind == Kind::Column ? 2 : 1);
      if (at > 0 && is_wanted(names.begin()[at])) names.erase(names.begin(), names.begin() + at);
    }
  }

 private:
  bool is_wanted(const Node& name) const {
    return equal_ignoring_case(bare_name(name.text), table_);
  }

  bool is_made_by_query(const Node& table) const {
    const Node& name = name_of(table);
    return &name == &table.children.front() &&
           std::any_of(made_.begin(), made_.end(), [&](const Node& made) {
             return name.has(Flag::Quoted) ? name.text == made.text
                                           : equal_ignoring_case(name.text, made.text);
           });
  }

  /// Otherwise `WITH members AS (...)` would answer `owner IN (SELECT id FROM members)`.
  void check_condition_keeps_its_tables() const {
    for (const Node* table : find_all(condition_, Kind::Table)) {
      for (const Node& made : made_) {
        if (!equal_ignoring_case(bare_name(made.text), bare_name(name_of(*table).text))) continue;
        throw Error("duplicate-name"_code, made.range,
                    fmt::format("{} would hide a table that an access rule reads", made.text),
                    "choose another name");
      }
    }
  }

  std::string_view table_;
  const Node& condition_;
  std::vector<Node> made_;  ///< The names of the WITH queries and temporary tables in scope.
};

}  // namespace

Node make_name(std::string_view name) {
  Node node{Kind::Name, std::string(name)};
  const bool regular = !name.empty() && parser::starts_word(name[0]) && name[0] != '_' &&
                       std::all_of(name.begin(), name.end(), parser::continues_word);
  if (!regular || parser::is_reserved(name)) node.set(Flag::Quoted);
  return node;
}

Argument::Argument(double value) : adql_(fmt::format("{}", value)) {
  if (!std::isfinite(value)) throw Error("bad-tree"_code, "ADQL has no constant for " + adql_);
  if (adql_.find_first_of(".e") == std::string::npos) adql_ += ".0";
}

Argument::Argument(std::string_view text) : adql_(to_adql({Kind::String, std::string(text)})) {}

Argument::Argument(const Node& node) : adql_(to_adql(node)) {
  if (precedence(node) < signed_precedence && !node.has(Flag::Bracketed)) adql_ = "(" + adql_ + ")";
}

Node make_query(std::string_view pattern, const std::vector<Argument>& arguments) {
  return tree_without_ranges(parse(fill_in(pattern, arguments)));
}

Node make_expression(std::string_view pattern, const std::vector<Argument>& arguments) {
  return tree_without_ranges(parse_expression(fill_in(pattern, arguments)));
}

void limit_rows(Node& query, std::uint64_t rows) {
  if (query.kind == Kind::Script)
    return limit_rows(query.children.at(query.children.size() - 1), rows);
  if (query.kind == Kind::Select)
    return lower_count(clause_of(query, Kind::Top, {Kind::SelectList}), rows);
  require_kind(query, Kind::Query);
  // TOP keeps a query within ADQL 2.1, but on a set operation it would cap only one side.
  if (query.child(Kind::Select) && !query.child(Kind::Limit)) {
    return limit_rows(clause_of(query, Kind::Select, {}), rows);
  }
  lower_count(clause_of(query, Kind::Limit, {Kind::Offset}), rows);
}

void add_condition(Node& select, Node condition) {
  require_kind(select, Kind::Select);
  std::vector<Node>& where = clause_of(select, Kind::Where, {Kind::GroupBy, Kind::Having}).children;
  if (where.empty()) return where.push_back(std::move(condition));
  if (where[0].kind != Kind::And) where[0] = Node{Kind::And, {}, {where[0]}, 0, where[0].range};
  where[0].children.push_back(std::move(condition));
}

void restrict_table(Node& script, std::string_view table, const Node& condition) {
  if (stack_is_short())
    return on_large_stack([&] { return restrict_table(script, table, condition); });
  Restriction(table, condition).apply(script);
}

}  // namespace adql
