#include <fmt/core.h>

#include <charconv>
#include <span>

#include "adql/compiler/syntax/documents.h"
#include "adql/compiler/syntax/format.h"
#include "adql/compiler/syntax/search.h"
#include "base/stack.h"
#include "base/text.h"
#include "compiler/syntax/documents/adqlx.h"
#include "compiler/syntax/documents/vocabulary.h"

// Each function fills in an element whose name its caller has chosen.

namespace adql {
namespace documents {
namespace {

using Nodes = std::span<const Node>;

Error no_element_for(const Node& node) {
  switch (node.kind) {
    // clang-format off
    case Kind::SetOperation: return unwritable(node, to_upper(node.text));
    case Kind::Binary:
    case Kind::Unary:        return unwritable(node, "the operator " + node.text);
    case Kind::DerivedTable: return unwritable(node, "a subquery in FROM");
    case Kind::Subquery:     return unwritable(node, "a subquery as a value");
    case Kind::Query:        return unwritable(node, "a query in brackets");
    case Kind::Boolean:      return unwritable(node, "TRUE or FALSE");
    case Kind::Xmatch:       return unwritable(node, "an XMATCH that is not compared with a number");
    default:                 return unwritable(node, to_upper(replace_all(to_string(node.kind), "_", " ")) + " here");
      // clang-format on
  }
}

XmlElement& typed(XmlElement& element, std::string type) {
  return element.set("xsi:type", std::move(type));
}

std::string spelling(const Node& name) {
  return to_adql({Kind::Name, name.text, {}, name.flags});
}

std::string spelling(Nodes parts) {
  std::vector<std::string> names;
  for (const Node& part : parts) {
    if (part.kind == Kind::Name) names.push_back(spelling(part));
  }
  return join(names, ".");
}

template <typename Integer>
bool fits(const std::string& digits) {
  Integer value = 0;
  const auto [end, problem] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return problem == std::errc() && end == digits.data() + digits.size();
}

void write_literal(XmlElement& element, const Node& node) {
  const bool is_signed = node.kind == Kind::Unary && node.text != "~";
  const Node& constant = is_signed ? node.children[0] : node;
  if (constant.kind == Kind::Number) {
    const std::string value = (is_signed ? node.text : "") + constant.text;
    typed(element, fits<std::int64_t>(constant.text) ? "integerType" : "realType")
        .set("Value", value);
  } else if (node.kind == Kind::String) {
    typed(element, "stringType").set("Value", node.text);
  } else {
    throw unwritable(node, "anything but a constant here");
  }
}

void write_column(XmlElement& element, const Node& column) {
  const Nodes names = column.children;
  const bool star = column.kind == Kind::Star;
  if (!star && column.kind != Kind::Column) throw unwritable(column, "anything but a column here");
  typed(element, "columnReferenceType")
      .set("Table", spelling(names.first(names.size() - (star ? 0 : 1))))
      .set("Name", star ? "*" : spelling(names.back()));
}

void write_value(XmlElement& element, const Node& node);

void write_values(XmlElement& element, const std::string& name, const Node& parent) {
  for (const Node& child : parent.children) write_value(element.add(name), child);
}

/// The schema's own functions take exactly one argument. Any other is written as user-defined.
void write_function(XmlElement& element, const Node& call) {
  const std::string name = to_upper(call.text);
  const auto listed = [&](std::string_view names) {
    return call.children.size() == 1 && names.find(" " + name + " ") != std::string_view::npos;
  };
  const char* type =
      listed(" AVG MIN MAX SUM COUNT ")            ? "aggregateFunctionType"
      : listed(" SIN COS TAN COT ASIN ACOS ATAN ") ? "trigonometricFunctionType"
      : listed(" ABS CEILING DEGREES EXP FLOOR LOG RADIANS SQRT LOG10 RAND ROUND TRUNCATE ")
          ? "mathFunctionType"
          : nullptr;
  if (type == nullptr) {
    if (call.has(Flag::Distinct) || call.child(Kind::Star))
      throw unwritable(call, "this form of " + name);
    typed(element, "userDefinedFunctionType").add("Name", name);
    return write_values(element, "Params", call);
  }
  typed(element, type).set("Name", name);
  if (call.has(Flag::Distinct)) element.add("Allow").set("Option", "DISTINCT");
  write_values(element, "Arg", call);
}

void write_value(XmlElement& outer, const Node& node) {
  XmlElement& element =
      node.has(Flag::Bracketed) ? typed(outer, "closedExprType").add("Arg") : outer;
  if (node.kind == Kind::Star && node.children.empty()) {
    typed(element, "allSelectionItemType");
  } else if (node.kind == Kind::Column || node.kind == Kind::Star) {
    write_column(element, node);
  } else if (node.kind == Kind::Number || node.kind == Kind::String) {
    write_literal(typed(element, "atomType").add("Literal"), node);
  } else if (node.kind == Kind::Function) {
    write_function(element, node);
  } else if ((node.kind == Kind::Binary || node.kind == Kind::Unary) &&
             node.text.find_first_of("+-*/") == 0) {
    typed(element, node.kind == Kind::Unary ? "unaryExprType" : "binaryExprType")
        .set("Oper", node.text);
    write_values(element, "Arg", node);
  } else {
    throw no_element_for(node);
  }
}

void write_select(XmlElement& element, const Node& query);
void write_condition(XmlElement& element, const Node& node);

/// The schema pairs conditions. Halving a long chain keeps the document shallow.
void write_chain(XmlElement& element, Kind kind, Nodes conditions) {
  if (conditions.size() == 1) return write_condition(element, conditions[0]);
  typed(element, kind == Kind::And ? "intersectionSearchType" : "unionSearchType");
  const std::size_t half = (conditions.size() + 1) / 2;
  write_chain(element.add("Condition"), kind, conditions.first(half));
  write_chain(element.add("Condition"), kind, conditions.subspan(half));
}

void write_xmatch(XmlElement& element, const Node& comparison) {
  const Node& match = comparison.children[0];
  if (match.children.size() < 2) throw unwritable(match, "an XMATCH of one member");
  typed(element, "xMatchType");
  for (const Node& member : match.children) {
    if (member.kind == Kind::Into) throw no_element_for(member);
    const Node& table = member.children[0];
    if (table.kind != Kind::Column) throw unwritable(table, "a member that is not a table");
    typed(element.add("Table"), member.has(Flag::Dropout) ? "dropTableType" : "includeTableType")
        .set("Name", spelling(table.children));
  }
  element.add("Nature", comparison.text);
  if (!number_value(comparison.children[1])) throw no_element_for(match);
  write_literal(element.add("Sigma"), comparison.children[1]);
}

void write_comparison(XmlElement& element, const Node& comparison) {
  write_values(typed(element, "comparisonPredType").set("Comparison", comparison.text), "Arg",
               comparison);
}

void write_membership(XmlElement& element, const Node& in) {
  typed(element, in.has(Flag::Negated) ? "exclusiveSearchType" : "inclusiveSearchType");
  write_value(element.add("Expression"), in.children[0]);
  XmlElement& set = element.add("Set");
  if (const Node* query = in.child(Kind::Query))
    return write_select(typed(set, "subQuerySet").add("selection"), *query);
  typed(set, "ConstantListSet");
  for (const Node& item : Nodes(in.children).subspan(1)) write_literal(set.add("Item"), item);
}

void write_like(XmlElement& element, const Node& like) {
  if (like.text != "like") throw unwritable(like, "ILIKE");
  write_value(
      typed(element, like.has(Flag::Negated) ? "notLikePredType" : "likePredType").add("Arg"),
      like.children[0]);
  write_literal(element.add("Pattern").add("Literal"), like.children[1]);
}

void write_condition(XmlElement& outer, const Node& node) {
  XmlElement& element =
      node.has(Flag::Bracketed) ? typed(outer, "closedSearchType").add("Condition") : outer;
  switch (node.kind) {
    case Kind::And:
    case Kind::Or: return write_chain(element, node.kind, node.children);
    case Kind::Not:
      return write_condition(typed(element, "inverseSearchType").add("Condition"),
                             node.children[0]);
    case Kind::Comparison:
      return node.children[0].kind == Kind::Xmatch ? write_xmatch(element, node)
                                                   : write_comparison(element, node);
    case Kind::Between:
      return write_values(
          typed(element, node.has(Flag::Negated) ? "notBetweenPredType" : "betweenPredType"), "Arg",
          node);
    case Kind::In: return write_membership(element, node);
    case Kind::Like: return write_like(element, node);
    case Kind::Function:
      if (node.text != "region")
        throw unwritable(node, "a function as a condition; compare it with 1");
      return typed(element, "regionSearchType").children.push_back(write_region(node));
    default: throw no_element_for(node);
  }
}

void write_table(XmlElement& element, const Node& table);

void write_join(XmlElement& element, const Node& join) {
  const Node* on = join.child(Kind::On);
  if (const Node* best = join.child(Kind::BestBy)) throw no_element_for(*best);
  if (on == nullptr || on->children[0].kind != Kind::Comparison) {
    throw unwritable(on ? *on : join, "a join on anything but one comparison");
  }
  typed(element, "joinTableType")
      .add("Qualifier", to_upper(join.text) + (join.text == "inner" ? "" : "_OUTER"));
  XmlElement& tables = element.add("Tables");
  write_table(tables.add("fromTableType"), join.children[0]);
  write_table(tables.add("fromTableType"), join.children[1]);
  write_comparison(element.add("Condition"), on->children[0]);
}

void write_table(XmlElement& element, const Node& table) {
  if (table.kind == Kind::Join) return write_join(element, table);
  if (table.kind != Kind::Table) throw no_element_for(table);
  const Node* archive = table.child(Kind::Archive);
  const Node* alias = table.child(Kind::Alias);
  typed(element, archive ? "archiveTableType" : "tableType");
  if (archive) element.set("Archive", spelling(*archive));
  element.set("Name", spelling(table.children)).set("Alias", alias ? spelling(*alias) : "");
}

void write_item(XmlElement& element, const Node& item) {
  if (item.kind == Kind::Star) return write_value(element, item);
  const Node* alias = item.child(Kind::Alias);
  if (alias == nullptr) return write_value(element, item.children[0]);
  write_value(
      typed(element, "aliasSelectionItemType").set("As", spelling(*alias)).add("Expression"),
      item.children[0]);
}

void write_sort_key(XmlElement& element, const Node& key) {
  if (key.has(Flag::NullsFirst) || key.has(Flag::NullsLast))
    throw unwritable(key, "NULLS FIRST or NULLS LAST");
  write_value(element.add("Expression"), key.children[0]);
  if (key.has(Flag::Descending)) element.add("Order").set("Direction", "DESC");
}

void write_clause(XmlElement& select, const Node& clause) {
  const auto each = [&](const char* name, const char* item,
                        void (*write)(XmlElement&, const Node&)) {
    XmlElement& list = select.add(name);
    for (const Node& child : clause.children) write(list.add(item), child);
  };
  switch (clause.kind) {
    // clang-format off
    case Kind::SelectList: return each("SelectionList", "Item", write_item);
    case Kind::From:       return each("From", "Table", write_table);
    case Kind::Where:      return each("Where", "Condition", write_condition);
    case Kind::GroupBy:    return each("GroupBy", "Column", write_column);
    case Kind::Having:     return each("Having", "Condition", write_condition);
    case Kind::OrderBy:    return each("OrderBy", "Item", write_sort_key);
    case Kind::Into:       select.add("InTo").add("TableName", clause.text); return;
    case Kind::Top:
    case Kind::Limit:      return;
    default:               throw no_element_for(clause);
      // clang-format on
  }
}

void write_select(XmlElement& element, const Node& query) {
  const Node& select = query.children[0];
  if (select.kind != Kind::Select) throw no_element_for(select);
  if (select.has(Flag::Distinct)) element.add("Allow").set("Option", "DISTINCT");
  const Node* top = select.child(Kind::Top);
  const Node* limit = query.child(Kind::Limit);
  if (top && limit) throw unwritable(*limit, "both TOP and LIMIT");
  if (const Node* count = top ? top : limit) {
    if (!fits<std::uint32_t>(count->text)) throw unwritable(*count, "a count beyond 32 bits");
    element.add("Restrict").set("Top", count->text);
  }
  for (const Node& clause : select.children) write_clause(element, clause);
  for (const Node& clause : Nodes(query.children).subspan(1)) write_clause(element, clause);
}

}  // namespace
}  // namespace documents

std::string to_adqlx(const Node& script) {
  if (stack_is_short()) return on_large_stack([&] { return to_adqlx(script); });
  if (script.children.size() > 1)
    throw documents::unwritable(script.children[1], "a second statement");
  walk(script, documents::require_xml_text);
  XmlElement root{"Select"};
  root.set("xmlns", std::string(documents::adqlx_1_0))
      .set("xmlns:xsi", std::string(documents::schema_instance));
  documents::write_select(root, script.children.at(0));
  return write_xml(root);
}

}  // namespace adql
