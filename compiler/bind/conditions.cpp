// Binds conditions.

#include <algorithm>
#include <span>
#include <utility>

#include "compiler/bind/binder.h"
#include "compiler/bind/declared_units.h"
#include "compiler/bind/matches.h"
#include "compiler/bind/regions.h"
#include "compiler/bind/types.h"
#include "compiler/bound/build.h"
#include "compiler/bound/walk.h"

namespace adql::binding {
namespace {

bool holds_distance(const ExprPtr& expr) {
  bool found = false;
  bound::visit(expr, [&](const ExprPtr& node) {
    found |= bound::is_call(node, "distance");
    return !found;
  });
  return found;
}

/// Whether it may be an integer that a REAL cannot hold. A constant is rounded on purpose.
bool outgrows_real(const ExprPtr& value) {
  return (value->type == Type::Integer || value->type == Type::BigInt) &&
         (value->has_column || value->has_aggregate || value->has_subquery || value->is_random);
}

/// DuckDB, Spark and the T-SQL engines would round the integer to REAL, so that 16777217 equals
/// 16777216.
bool mixes_integers_with_reals(const Exprs& operands) {
  return std::ranges::any_of(operands, outgrows_real) &&
         std::ranges::count(operands, Type::Real, &bound::Expr::type) > 0;
}

ExprPtr bind_comparison(Binder& binder, const Node& node) {
  static const std::map<std::string_view, Op> operators{
      {"=", Op::Equal},      {"<>", Op::NotEqual}, {"<", Op::Less},
      {"<=", Op::LessEqual}, {">", Op::Greater},   {">=", Op::GreaterEqual}};
  const Op op = operators.at(node.text);
  if (ExprPtr region = bind_region_comparison(binder, node, op)) return region;
  const Exprs operands = bind_values(binder, node);
  ExprPtr test = comparison(binder, op, operands);
  if (op == Op::Equal || op == Op::NotEqual) return test;
  const std::size_t lesser = op == Op::Less || op == Op::LessEqual ? 0 : 1;
  const ExprPtr implied = match_implied_by(binder, node.children[lesser], operands[1 - lesser]);
  return implied ? bound::all_of({test, implied}) : test;
}

ExprPtr bind_connective(Binder& binder, const Node& node) {
  Exprs operands;
  for (const Node& child : node.children) operands.push_back(bind_condition(binder, child));
  return node.kind == Kind::And ? bound::all_of(operands) : bound::any_of(operands);
}

ExprPtr bind_in(Binder& binder, const Node& node) {
  const Node& last = node.children.back();
  if (last.kind != Kind::Query) return comparison(binder, Op::InList, bind_values(binder, node));

  ExprPtr value = bind_value(binder, node.children.front());
  QueryPtr query = bind_one_column(binder, last);
  const Type members = bound::items_of(*query).front().expr->type;
  if (value->type == Type::Real) query = with_real_constants(query);
  if (members == Type::Real) {
    Exprs pair{value, bound::scalar(query)};
    round_constants_to_real(pair);
    value = pair.front();
  }
  const Type type = common_type({value, bound::items_of(*query).front().expr});
  if (is_geometry(type) || type == Type::Opaque) throw_wrong_type(value, "a number or text");
  // Numbers compare as they are, so that 64-bit integers never pass through a double.
  const bool as_doubles =
      (is_floating(type) && (may_be_huge(value->type) || may_be_huge(members))) ||
      mixes_integers_with_reals({value, bound::scalar(query)});
  const bool as_they_are = is_numeric(value->type) && is_numeric(members) && !as_doubles;
  const Type compared = is_numeric(type) && !as_doubles ? Type::Number : type;
  return bound::make(
      bound::Expr{.op = Op::InQuery,
                  .type = Type::Condition,
                  .args = {as_they_are ? value : convert(binder, value, compared)},
                  .detail = as_they_are ? query : convert_items(binder, query, {compared})});
}

ExprPtr bind_like(Binder& binder, const Node& node) {
  Exprs operands = bind_values(binder, node);
  for (ExprPtr& operand : operands) operand = as_text(binder, operand);
  return bound::operation(node.text == "ilike" ? Op::ILike : Op::Like, Type::Condition,
                          std::move(operands));
}

ExprPtr bind_affirmed(Binder& binder, const Node& node) {
  switch (node.kind) {
    case Kind::Comparison: return bind_comparison(binder, node);
    case Kind::And:
    case Kind::Or: return bind_connective(binder, node);
    case Kind::Not: return bound::negation(bind_condition(binder, node.children.front()));
    case Kind::Between: return comparison(binder, Op::Between, bind_values(binder, node));
    case Kind::In: return bind_in(binder, node);
    case Kind::Like: return bind_like(binder, node);
    case Kind::IsNull: return bound::is_null(bind_value(binder, node.children.front()));
    case Kind::Exists: return bound::exists(bind_subquery(binder, node.children.front()));
    default: return nullptr;
  }
}

/// In one IN or BETWEEN, a double would make doubles of all the operands, and round the long ones.
bool mixes_long_integers_with_doubles(const Exprs& operands) {
  const auto is_long = [](Type type) { return type == Type::BigInt || may_be_huge(type); };
  const auto others = std::span(operands).subspan(1);
  return is_long(operands[0]->type) && std::ranges::any_of(others, is_long, &bound::Expr::type) &&
         std::ranges::any_of(others, is_floating, &bound::Expr::type);
}

/// BETWEEN as two comparisons, or IN as one for each group of members of one type.
ExprPtr compare_apart(Binder& binder, Op op, const Exprs& operands) {
  if (op == Op::Between) {
    return bound::all_of({comparison(binder, Op::GreaterEqual, {operands[0], operands[1]}),
                          comparison(binder, Op::LessEqual, {operands[0], operands[2]})});
  }
  pool::map<Type, Exprs> lists;
  for (const ExprPtr& member : std::span(operands).subspan(1)) {
    lists.try_emplace(member->type, Exprs{operands[0]}).first->second.push_back(member);
  }
  Exprs tests;
  for (auto& [type, list] : lists) tests.push_back(comparison(binder, op, std::move(list)));
  return bound::any_of(tests);
}

}  // namespace

ExprPtr comparison(Binder& binder, Op op, Exprs operands) {
  if (mixes_long_integers_with_doubles(operands)) return compare_apart(binder, op, operands);
  if (std::any_of(operands.begin(), operands.end(), holds_distance)) {
    std::for_each(operands.begin(), operands.end(), check_no_truncation);
  }
  if (std::any_of(operands.begin(), operands.end(),
                  [&](const ExprPtr& operand) { return is_distance(binder, operand); })) {
    for (ExprPtr& operand : operands) {
      if (is_numeric(operand->type)) operand = in_needed_unit(binder, operand, "deg");
    }
  }
  if (op != Op::Equal && op != Op::NotEqual) {
    std::for_each(operands.begin(), operands.end(), check_ordered);
  }
  make_comparable(binder, operands);
  if (round_constants_to_real(operands)) {
    if (mixes_integers_with_reals(operands)) {
      for (ExprPtr& operand : operands) {
        if (operand->type == Type::Real) operand = as_double(binder, operand);
      }
    }
    return bound::operation(op, Type::Condition, std::move(operands));
  }
  if (op == Op::Between) return compare_apart(binder, op, operands);
  Exprs equalities;
  for (std::size_t i = 1; i < operands.size(); ++i) {
    equalities.push_back(comparison(binder, Op::Equal, {operands[0], operands[i]}));
  }
  return bound::any_of(equalities);
}

ExprPtr bind_predicate(Binder& binder, const Node& node) {
  ExprPtr condition = bind_affirmed(binder, node);
  return condition && node.has(Flag::Negated) ? bound::negation(condition) : condition;
}

ExprPtr bind_condition(Binder& binder, const Node& node) {
  if (ExprPtr region = bind_region_condition(binder, node)) return region;
  ExprPtr value = bind_expression(binder, node);
  if (value->type == Type::Condition) return value;
  if (value->type == Type::Null) return bound::null(Type::Condition);

  const bool is_test = bound::is_call(value, "contains") || bound::is_call(value, "intersects");
  const bool is_flag = value->type == Type::Boolean || value->type == Type::Unknown;
  if (!binder.strict() && (is_test || is_flag)) {
    // PostgreSQL compares a boolean of unknown type with no number, but does cast it to one.
    if (value->type == Type::Unknown) value = bound::cast(value, Type::Integer);
    return located(bound::compare(Op::Equal, value, bound::integer(1)), node.range);
  }
  binder.diagnostics.error("not-a-condition"_code, node.range,
                           "this is " + in_words(value->type) + ", but a condition is needed here",
                           is_test ? "ADQL 2.1 needs = 1 after it" : "compare it with something");
  return bound::null(Type::Condition);
}

}  // namespace adql::binding
