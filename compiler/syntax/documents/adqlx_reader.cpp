#include <fmt/core.h>

#include <algorithm>

#include "adql/compiler/syntax/parse.h"
#include "base/text.h"
#include "compiler/syntax/documents/adqlx.h"

namespace adql::documents {
namespace {

using Words = std::initializer_list<std::string_view>;
using Reader = Node (*)(const XmlElement&);

bool is_among(std::string_view word, Words words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

/// An element that was ignored might have been a condition, so none is.
void allow_only(const XmlElement& parent, Words names) {
  for (const XmlElement& child : parent.children) {
    if (!is_among(child.name, names))
      throw malformed(child, fmt::format("cannot be in <{}>", parent.name));
  }
}

const XmlElement& only_child(const XmlElement& parent, std::string_view name) {
  allow_only(parent, {name});
  return required_child(parent, name);
}

const XmlElement* optional_child(const XmlElement& parent, std::string_view name) {
  return parent.child(name) ? &required_child(parent, name) : nullptr;
}

const std::string& required_attribute(const XmlElement& element, std::string_view name,
                                      Words choices = {}) {
  const std::string* value = element.attribute(name);
  if (value == nullptr) throw malformed(element, fmt::format("needs the attribute {}", name));
  if (choices.size() > 0 && !is_among(*value, choices)) {
    throw malformed(element, fmt::format("cannot have {}=\"{}\"", name, *value));
  }
  return *value;
}

Error unknown_type(const XmlElement& element) {
  const std::string type = xsi_type(element);
  return malformed(element, type.empty() ? "needs an xsi:type" : "cannot be of type " + type);
}

Node parent_of(Kind kind, Node child, std::string text = {}) {
  Node node{kind, std::move(text)};
  node.children.push_back(std::move(child));
  return node;
}

Node flagged(Node node, Flag flag, bool wanted = true) {
  if (wanted) node.set(flag);
  return node;
}

/// A node of all the children, which have one name. There are `count` of them, or else some.
Node read_each(Kind kind, const XmlElement& parent, std::string_view name, Reader read,
               std::size_t count = 0) {
  allow_only(parent, {name});
  if (count == 0 ? parent.children.empty() : parent.children.size() != count) {
    throw malformed(parent,
                    fmt::format("needs {} <{}>", count == 0 ? "an" : std::to_string(count), name));
  }
  Node node{kind};
  for (const XmlElement& child : parent.children) node.children.push_back(read(child));
  return node;
}

/// An attribute holds names as a query spells them, or else one name that would need quotes.
std::vector<Node> read_names(const std::string& text) {
  if (text.empty()) return {};
  Parsed parsed = parse_expression(text);
  if (parsed.tree && parsed.tree->kind == Kind::Column && parsed.tree->flags == 0 &&
      parsed.tree->range.end - parsed.tree->range.begin == text.size()) {
    return std::move(parsed.tree->children);
  }
  return {flagged({Kind::Name, text}, Flag::Quoted)};
}

Node read_name(const std::string& text, Kind kind = Kind::Name) {
  std::vector<Node> names = read_names(text);
  Node name = names.size() == 1 ? std::move(names[0]) : flagged({Kind::Name, text}, Flag::Quoted);
  name.kind = kind;
  return name;
}

void add_alias(Node& node, const std::string& alias) {
  if (!alias.empty()) node.children.push_back(read_name(alias, Kind::Alias));
}

Node read_literal(const XmlElement& element) {
  const std::string type = xsi_type(element);
  if (!is_among(type, {"stringType", "integerType", "realType"})) throw unknown_type(element);
  const std::string& value = required_attribute(element, "Value");
  if (type == "stringType") return {Kind::String, value};
  std::string digits(trim(value));
  const bool negative = digits.starts_with('-');
  if (negative || digits.starts_with('+')) digits.erase(0, 1);
  const bool whole = digits.find_first_not_of("0123456789") == std::string::npos;
  const Parsed parsed = parse_expression(digits);
  if (!parsed.tree || parsed.tree->kind != Kind::Number || parsed.tree->text != digits ||
      (type == "integerType" && !whole)) {
    throw malformed(element, fmt::format("has {}, which is no finite {}", value,
                                         type == "realType" ? "number" : "integer"));
  }
  Node number{Kind::Number, type == "realType" && whole ? digits + ".0" : digits};
  return negative ? parent_of(Kind::Unary, std::move(number), "-") : number;
}

Node read_atom(const XmlElement& element) {
  allow_only(element, {"Literal", "Unit"});
  if (!element.child_text("Unit").empty()) throw unreadable(element, "a constant with a unit");
  return read_literal(required_child(element, "Literal"));
}

Node read_column(const XmlElement& element) {
  const std::string& name = required_attribute(element, "Name");
  Node column{name == "*" ? Kind::Star : Kind::Column, {}, read_names(element.get("Table"))};
  if (name != "*") column.children.push_back(read_name(name));
  return column;
}

bool is_distinct(const XmlElement& element) {
  const XmlElement* allow = optional_child(element, "Allow");
  return allow != nullptr &&
         required_attribute(*allow, "Option", {"All", "DISTINCT"}) == "DISTINCT";
}

Node read_value(const XmlElement& element);

Node read_function(const XmlElement& element, bool user_defined) {
  const std::string_view argument = user_defined ? "Params" : "Arg";
  allow_only(element, {argument, user_defined ? "Name" : "Allow"});
  Node call{Kind::Function, to_lower(user_defined ? trim(required_child(element, "Name").text)
                                                  : required_attribute(element, "Name"))};
  // The schema gives every function an argument, even PI.
  if (call.text == "pi" && !user_defined) return call;
  for (const XmlElement* child : element.all(argument)) call.children.push_back(read_value(*child));
  if (call.text == "square" && !user_defined) {
    call.text = "power";
    call.children.push_back({Kind::Number, "2"});
  }
  return flagged(std::move(call), Flag::Distinct, is_distinct(element));
}

Node read_operator(const XmlElement& element, Kind kind, std::string_view attribute,
                   Words operators) {
  Node node = read_each(kind, element, "Arg", read_value, kind == Kind::Unary ? 1 : 2);
  node.text = required_attribute(element, attribute, operators);
  return node;
}

Node read_value(const XmlElement& element) {
  const std::string type = xsi_type(element);
  if (type == "columnReferenceType") return read_column(element);
  if (type == "atomType") return read_atom(element);
  if (type == "allSelectionItemType") return {Kind::Star};
  if (type == "closedExprType")
    return flagged(read_value(only_child(element, "Arg")), Flag::Bracketed);
  if (type == "unaryExprType") return read_operator(element, Kind::Unary, "Oper", {"+", "-"});
  if (type == "binaryExprType")
    return read_operator(element, Kind::Binary, "Oper", {"+", "-", "*", "/"});
  if (!is_among(type, {"mathFunctionType", "trigonometricFunctionType", "aggregateFunctionType",
                       "userDefinedFunctionType"})) {
    throw unknown_type(element);
  }
  return read_function(element, type == "userDefinedFunctionType");
}

Node read_select(const XmlElement& element);
Node read_condition(const XmlElement& element);

/// The schema's ANDs and ORs come in pairs, and ours in chains.
void read_chain(const XmlElement& element, Node& chain) {
  allow_only(element, {"Condition"});
  if (element.children.size() < 2) throw malformed(element, "needs 2 <Condition>");
  for (const XmlElement& side : element.children) {
    if (xsi_type(side) == xsi_type(element)) {
      read_chain(side, chain);
    } else {
      chain.children.push_back(read_condition(side));
    }
  }
}

Node read_like(const XmlElement& element) {
  allow_only(element, {"Arg", "Pattern"});
  Node like = parent_of(Kind::Like, read_value(required_child(element, "Arg")), "like");
  like.children.push_back(read_atom(required_child(element, "Pattern")));
  return like;
}

Node read_membership(const XmlElement& element) {
  allow_only(element, {"Expression", "Set"});
  const XmlElement& set = required_child(element, "Set");
  Node in = xsi_type(set) == "subQuerySet"
                ? parent_of(Kind::In, read_select(only_child(set, "selection")))
                : read_each(Kind::In, set, "Item", read_literal);
  in.children.insert(in.children.begin(), read_value(required_child(element, "Expression")));
  return in;
}

Node read_xmatch(const XmlElement& element) {
  allow_only(element, {"Table", "Nature", "Sigma"});
  Node match{Kind::Xmatch};
  for (const XmlElement* table : element.all("Table")) {
    if (!is_among(xsi_type(*table), {"includeTableType", "dropTableType"}))
      throw unknown_type(*table);
    Node member =
        parent_of(Kind::Member, {Kind::Column, {}, read_names(required_attribute(*table, "Name"))});
    match.children.push_back(
        flagged(std::move(member), Flag::Dropout, xsi_type(*table) == "dropTableType"));
  }
  Node test = parent_of(Kind::Comparison, std::move(match),
                        std::string(trim(required_child(element, "Nature").text)));
  test.children.push_back(read_literal(required_child(element, "Sigma")));
  return test;
}

Node read_comparison(const XmlElement& element) {
  return read_operator(element, Kind::Comparison, "Comparison", {"=", "<>", "<", "<=", ">", ">="});
}

Node read_predicate(const XmlElement& element, const std::string& type) {
  if (type == "comparisonPredType") return read_comparison(element);
  if (type == "xMatchType") return read_xmatch(element);
  if (is_among(type, {"likePredType", "notLikePredType"})) return read_like(element);
  if (is_among(type, {"inclusiveSearchType", "exclusiveSearchType"}))
    return read_membership(element);
  if (is_among(type, {"betweenPredType", "notBetweenPredType"}))
    return read_each(Kind::Between, element, "Arg", read_value, 3);
  if (type != "regionSearchType") throw unknown_type(element);
  return parent_of(Kind::Function, {Kind::String, read_region(only_child(element, "Region"))},
                   "region");
}

Node read_condition(const XmlElement& element) {
  const std::string type = xsi_type(element);
  if (type == "closedSearchType")
    return flagged(read_condition(only_child(element, "Condition")), Flag::Bracketed);
  if (type == "inverseSearchType")
    return read_each(Kind::Not, element, "Condition", read_condition, 1);
  if (type == "intersectionSearchType" || type == "unionSearchType") {
    Node chain{type == "unionSearchType" ? Kind::Or : Kind::And};
    read_chain(element, chain);
    return chain;
  }
  return flagged(read_predicate(element, type), Flag::Negated,
                 type.starts_with("not") || type.starts_with("exclusive"));
}

Node read_table(const XmlElement& element);

Node read_join(const XmlElement& element) {
  allow_only(element, {"Qualifier", "Tables", "Condition"});
  Node join =
      read_each(Kind::Join, required_child(element, "Tables"), "fromTableType", read_table, 2);
  const std::string qualifier = element.child_text("Qualifier");
  if (!is_among(qualifier, {"INNER", "CROSS", "LEFT_OUTER", "RIGHT_OUTER", "FULL_OUTER"})) {
    throw malformed(element, "needs a <Qualifier> such as INNER or LEFT_OUTER");
  }
  // The schema gives even a CROSS join a condition, which makes it an inner one.
  join.text = qualifier == "CROSS" ? "inner" : to_lower(qualifier.substr(0, qualifier.find('_')));
  join.children.push_back(
      parent_of(Kind::On, read_comparison(required_child(element, "Condition"))));
  return join;
}

Node read_table(const XmlElement& element) {
  const std::string type = xsi_type(element);
  if (type == "joinTableType") return read_join(element);
  if (type != "tableType" && type != "archiveTableType") throw unknown_type(element);
  Node table{Kind::Table, {}, read_names(required_attribute(element, "Name"))};
  if (const std::string archive = element.get("Archive"); !archive.empty()) {
    table.children.insert(table.children.begin(), read_name(archive, Kind::Archive));
  }
  add_alias(table, element.get("Alias"));
  return table;
}

Node read_item(const XmlElement& element) {
  const bool aliased = xsi_type(element) == "aliasSelectionItemType";
  Node value = read_value(aliased ? only_child(element, "Expression") : element);
  if (value.kind == Kind::Star) return value;
  Node item = parent_of(Kind::Item, std::move(value));
  add_alias(item, element.get("As"));
  return item;
}

Node read_sort_key(const XmlElement& element) {
  allow_only(element, {"Expression", "Order"});
  const XmlElement* order = optional_child(element, "Order");
  return flagged(
      parent_of(Kind::SortKey, read_value(required_child(element, "Expression"))), Flag::Descending,
      order != nullptr && required_attribute(*order, "Direction", {"ASC", "DESC"}) == "DESC");
}

Node read_select(const XmlElement& element) {
  allow_only(element, {"Allow", "Restrict", "SelectionList", "InTo", "From", "Where", "GroupBy",
                       "Having", "OrderBy", "StartComment", "EndComment"});
  Node query =
      parent_of(Kind::Query, flagged({Kind::Select}, Flag::Distinct, is_distinct(element)));
  std::vector<Node>& clauses = query.children[0].children;
  if (const XmlElement* restriction = optional_child(element, "Restrict")) {
    if (const auto top = restriction->integer("Top"))
      clauses.push_back({Kind::Top, std::to_string(*top)});
  }
  clauses.push_back(
      read_each(Kind::SelectList, required_child(element, "SelectionList"), "Item", read_item));
  if (const XmlElement* into = optional_child(element, "InTo")) {
    clauses.push_back({Kind::Into, into->child_text("TableName")});
    if (!clauses.back().text.starts_with('#'))
      throw unreadable(*into, "INTO a table that is not #temporary");
  }
  clauses.push_back(read_each(Kind::From, required_child(element, "From"), "Table", read_table));
  if (const XmlElement* where = optional_child(element, "Where")) {
    clauses.push_back(read_each(Kind::Where, *where, "Condition", read_condition, 1));
  }
  if (const XmlElement* groups = optional_child(element, "GroupBy")) {
    clauses.push_back(read_each(Kind::GroupBy, *groups, "Column", read_column));
  }
  if (const XmlElement* having = optional_child(element, "Having")) {
    clauses.push_back(read_each(Kind::Having, *having, "Condition", read_condition, 1));
  }
  if (const XmlElement* order = optional_child(element, "OrderBy")) {
    query.children.push_back(read_each(Kind::OrderBy, *order, "Item", read_sort_key));
  }
  return query;
}

}  // namespace

Node read_adqlx(const XmlElement& root) {
  if (root.uri != adqlx_1_0 && root.uri != adqlx_0_7_4) {
    throw malformed(root, fmt::format("must be in the namespace {} or {}", adqlx_1_0, adqlx_0_7_4));
  }
  return parent_of(Kind::Script, read_select(root));
}

}  // namespace adql::documents
