#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "compiler/bound/table_uses.h"
#include "compiler/bound/walk.h"
#include "compiler/syntax/parser/reserved.h"
#include "plan/writer/adql_writer.h"
#include "schema/lists.h"

namespace adql::planning {

using namespace bound;

namespace {

std::vector<std::string> item_names(const Query& query) {
  UniqueNames unique;
  std::vector<std::string> names;
  for (const Item& item : items_of(query)) {
    names.push_back(adql_name(unique.claim(item.name.empty() ? "expr" : item.name)));
  }
  return names;
}

std::string table_name(const Relation& relation) {
  const Table& table = *relation.table;
  if (is_input(relation)) return "#" + table.name;
  return (table.schema.empty() ? "" : adql_name(table.schema) + ".") + adql_name(table.name);
}

/// A definition would hide a table of the same name.
UniqueNames names_of_tables(const std::vector<Definition>& definitions, const QueryPtr& result) {
  UniqueNames names;
  const auto take_tables = [&](const Query& query) {
    for (const RelationPtr& leaf : leaves(query.from)) {
      if (leaf->table) names.claim(leaf->table->name);
    }
  };
  for (const Definition& definition : definitions) visit_queries(definition.query, take_tables);
  visit_queries(result, take_tables);
  return names;
}

void check_writable(const QueryPtr& query) {
  constexpr std::uint64_t most_nodes = 200'000;
  if (query->size <= most_nodes) return;
  throw Error("cannot-plan"_code, query->range, "written out in full, this query is too large",
              "compute a part of it in a SELECT ... INTO #name");
}

}  // namespace

bool is_input(const Relation& relation) {
  return relation.table && relation.table->archive == input_archive;
}

void require_columns(const Program& program) {
  for (const TableUse& use : table_uses(program)) {
    if (!use.table->columns.empty()) continue;
    throw Error("needs-schema"_code,
                fmt::format("a plan needs to know the columns of {}", use.table->name),
                "give its archive a tableset that lists them");
  }
}

std::string adql_name(std::string_view name) {
  static const std::set<std::string_view> extensions{"best", "limit", "nulls", "xmatch"};
  const bool bare = quote_if_irregular(name) == name && to_lower(name) == name &&
                    !parser::is_reserved(name) && !extensions.contains(name);
  return bare ? std::string(name) : '"' + replace_all(name, "\"", "\"\"") + '"';
}

std::string adql_name(const Table& table) {
  return (table.archive.empty() ? "" : adql_name(table.archive) + ":") +
         (table.schema.empty() ? "" : adql_name(table.schema) + ".") + adql_name(table.name);
}

std::string AdqlWriter::script(const std::vector<Definition>& definitions, const QueryPtr& result) {
  UniqueNames names = names_of_tables(definitions, result);
  // WITH lasts for one statement, so beside a temporary table all must be temporary.
  const bool temporary = std::ranges::any_of(definitions, &Definition::temporary);
  std::string text;
  for (const Definition& definition : definitions) {
    check_writable(definition.query);
    const bool regular = quote_if_irregular(definition.name) == definition.name;
    const std::string wish = names.claim(regular ? definition.name : "t");
    const std::string name = temporary ? "#" + wish : adql_name(wish);
    const std::string body = nested(definition.query);
    text += temporary ? fmt::format("SELECT * INTO {} FROM {} AS t;\n", name, body)
                      : fmt::format("{} {} AS {}\n", text.empty() ? "WITH" : ",", name, body);
    definition_names_[definition.id] = name;
    definition_queries_[definition.id] = definition.query;
  }
  check_writable(result);
  return text + query(*result);
}

std::string AdqlWriter::new_line(std::size_t extra) const {
  return "\n" + std::string(indent_ + extra, ' ');
}

std::string AdqlWriter::nested(const QueryPtr& inner) {
  indent_ += 4;
  std::string text = "(" + new_line() + query(*inner) + ")";
  indent_ -= 4;
  return text;
}

std::string AdqlWriter::query(const Query& query) {
  if (query.set_op == SetOp::None) return block(query);
  std::string word = query.set_op == SetOp::Union ? "UNION" : "EXCEPT";
  if (query.set_op == SetOp::Intersect) word = "INTERSECT";
  std::vector<std::string> operands;
  for (const QueryPtr& operand : query.operands) {
    const bool plain =
        operand->set_op == SetOp::None && operand->order_by.empty() && operand->offset == 0;
    operands.push_back(plain ? block(*operand) : nested(operand));
  }
  return join(operands, new_line() + word + (query.distinct ? "" : " ALL") + new_line());
}

std::string AdqlWriter::block(const Query& query) {
  scopes_.emplace_back();
  name_matches(query);
  std::string rest = new_line() + "FROM " + from(query.from, true);
  if (query.where) rest += new_line() + "WHERE " + condition_lines(query.where);
  for (const ExprPtr& expr : query.group_by) {
    rest += &expr == query.group_by.data() ? new_line() + "GROUP BY " : ", ";
    rest += key(query, expr);
  }
  scopes_.back().in_results = true;
  if (query.having) rest += new_line() + "HAVING " + condition_lines(query.having);
  rest += ordering(query);

  std::string text = query.distinct ? "SELECT DISTINCT " : "SELECT ";
  if (query.limit) text += fmt::format("TOP {} ", *query.limit);
  text += select_list(query) + rest;
  outermost_ = std::move(scopes_.back());
  scopes_.pop_back();
  return text;
}

std::string AdqlWriter::select_list(const Query& query) {
  constexpr std::size_t line_width = 90;
  const std::vector<std::string> names = item_names(query);
  std::string text;
  std::size_t width = 0;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const ExprPtr& expr = query.items[i].expr;
    std::string item = value(expr);
    if (expr->op != Op::Column || !item.ends_with("." + names[i])) item += " AS " + names[i];
    const bool wraps = i > 0 && width + item.size() > line_width;
    if (i > 0) text += "," + (wraps ? new_line(7) : " ");
    width = (wraps ? 0 : width) + item.size() + 2;
    text += item;
  }
  return text;
}

/// A key that repeats an item must be the same value, which only a position can say of RAND() or of
/// a subquery.
std::string AdqlWriter::key(const Query& query, const ExprPtr& expr) {
  for (std::size_t i = 0; i < query.items.size() && (expr->is_random || expr->has_subquery); ++i) {
    if (equal(query.items[i].expr, expr)) return std::to_string(i + 1);
  }
  std::string text = value(expr);
  const bool reads_as_position = text.find_first_not_of("0123456789") == std::string::npos;
  if (!reads_as_position) return text;
  const auto same = [&](const Item& item) { return equal(item.expr, expr); };
  const auto item = std::ranges::find_if(query.items, same);
  return item == query.items.end() ? text + " + 0" : std::to_string(item - query.items.begin() + 1);
}

std::string AdqlWriter::ordering(const Query& query) {
  std::string text;
  for (const SortKey& sort : query.order_by) {
    text += text.empty() ? new_line() + "ORDER BY " : ", ";
    text += key(query, sort.expr) + adql_direction(sort);
  }
  if (query.offset > 0) text += new_line() + fmt::format("OFFSET {}", query.offset);
  return text;
}

std::string AdqlWriter::condition_lines(const ExprPtr& condition) {
  const Exprs parts = conjuncts(condition);
  if (parts.size() < 2) return condition ? value(condition) : "1 = 1";
  std::vector<std::string> lines;
  lines.reserve(parts.size());
  for (const ExprPtr& part : parts) lines.push_back(at_least(Level::Not, part));
  return join(lines, new_line(2) + "AND ");
}

std::string AdqlWriter::from(const RelationPtr& relation, bool outermost) {
  if (relation->kind != Relation::Kind::Join) return leaf(*relation);
  const bool cross = relation->join == JoinKind::Inner && !relation->on && !relation->best_by;
  std::string text = from(relation->left, outermost && cross);
  std::string right = from(relation->right, false);
  if (cross && outermost) return text + ", " + right;
  if (relation->right->kind == Relation::Kind::Join) right = "(" + right + ")";
  if (cross) return text + " CROSS JOIN " + right;

  constexpr const char* words[] = {"JOIN ", "LEFT JOIN ", "RIGHT JOIN ", "FULL JOIN "};
  text += new_line() + words[static_cast<std::size_t>(relation->join)] + right;
  text += " ON " + condition_lines(relation->on);
  if (relation->best_by) text += " BEST BY " + value(relation->best_by);
  if (relation->one_to_one) text += " ONE TO ONE";
  return text;
}

std::string AdqlWriter::leaf(const Relation& relation) {
  std::string text;
  std::vector<std::string> names;
  if (relation.kind == Relation::Kind::Subquery) {
    text = nested(relation.query);
    names = item_names(*relation.query);
  } else if (relation.kind == Relation::Kind::Reference) {
    text = definition_names_.at(relation.definition);
    names = item_names(*definition_queries_.at(relation.definition));
  } else {
    const std::string& archive = relation.table->archive;
    if (tables_ == Tables::WithArchives && !archive.empty() && !is_input(relation))
      text = adql_name(archive) + ":";
    text += table_name(relation);
    for (std::size_t i = 0; i < relation.columns.size(); ++i) {
      names.push_back(adql_name(is_input(relation)
                                    ? relation.table->columns[i].name
                                    : program_.info(relation.columns[i]).column.name));
    }
  }
  const std::string alias =
      adql_name(aliases_.claim(relation.alias.empty() ? "t" : relation.alias));
  for (std::size_t i = 0; i < relation.columns.size(); ++i) {
    scopes_.back().columns[relation.columns[i]] = alias + "." + names[i];
  }
  return text == alias ? text : text + " AS " + alias;
}

}  // namespace adql::planning
