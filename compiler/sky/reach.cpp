#include "compiler/sky/reach.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

namespace adql::sky {
namespace {

/// |x| <= first + second, where neither is negative or NULL.
struct Shares {
  Scalar first;
  Scalar second;

  Shares operator+(const Shares& other) const {
    return {first + other.first, second + other.second};
  }
  Shares operator*(const Scalar& factor) const { return {first * factor, second * factor}; }
};

class Splitter {
 public:
  Splitter(Part& first, Part& second)
      : first_(first), second_(second), second_side_(second.columns()) {}

  std::optional<Shares> split(const ExprPtr& expr) {
    if (const auto known = done_.find(expr); known != done_.end()) return known->second;
    const ColumnSet columns = free_columns(expr);
    std::optional<Shares> shares;
    if (!overlap(columns, second_side_)) {
      shares = Shares{size_of(expr), 0};
    } else if (is_within(columns, second_side_)) {
      shares = Shares{0, size_of(expr)};
    } else {
      shares = split_mixed(expr);
    }
    return done_[expr] = shares;
  }

 private:
  static Scalar size_of(const ExprPtr& expr) {
    const Scalar size = magnitude(Scalar(expr));
    return size.is_constant()
               ? size
               : Scalar(function("coalesce", Type::Double, {size.expr(), number(0)}));
  }

  std::optional<Shares> split_mixed(const ExprPtr& expr) {
    const Exprs& args = expr->args;
    switch (expr->op) {
      case Op::Add:
      case Op::Subtract:
      case Op::Negate: return split_sum(args);
      case Op::Multiply: return split_product(args[0], args[1]);
      case Op::Divide:
        return split_product(
            args[0], operation(Op::Divide, Type::Double, {number(1), cast(args[1], Type::Double)}));
      case Op::Cast: return expr->type == Type::Double ? split(args[0]) : std::nullopt;
      case Op::Case: {
        Exprs values;
        for (std::size_t i = 0; i < args.size(); ++i) {
          if (i % 2 == 1 || i + 1 == args.size()) values.push_back(args[i]);
        }
        return split_sum(values);
      }
      case Op::Function: return split_call(*expr);
      default: return std::nullopt;
    }
  }

  std::optional<Shares> split_sum(const Exprs& terms) {
    Shares total;
    for (const ExprPtr& term : terms) {
      const std::optional<Shares> shares = split(term);
      if (!shares) return std::nullopt;
      total = total + *shares;
    }
    return total;
  }

  /// In a product of the two sides, one factor gives way to its largest value.
  std::optional<Shares> split_product(const ExprPtr& left, const ExprPtr& right) {
    const std::optional<Shares> a = split(left);
    const std::optional<Shares> b = split(right);
    if (!a || !b) return std::nullopt;
    // A factor from one side only is a limit, such as `a.criterion`; the other holds the errors.
    const bool a_is_plain = a->first.is(0) || a->second.is(0);
    const Shares& plain = a_is_plain ? *a : *b;
    const Shares& other = a_is_plain ? *b : *a;
    const std::optional<Scalar> first_most = other.second.is(0) ? 0 : most(plain.first, false);
    const std::optional<Scalar> second_most = other.first.is(0) ? 0 : most(plain.second, true);
    if (!first_most || !second_most) return std::nullopt;
    return Shares{(plain.first + *second_most) * other.first,
                  (plain.second + *first_most) * other.second};
  }

  std::optional<Scalar> most(const Scalar& value, bool on_second) const {
    if (value.is_constant()) return value;
    std::optional<Query> query =
        read_again(on_second ? second_ : first_,
                   {{aggregate("max", Type::Double, {value.expr()}), "largest"}});
    return query ? std::optional(Scalar(scalar(make(std::move(*query))))) : std::nullopt;
  }

  std::optional<Shares> split_call(const Expr& call) {
    const FunctionId name = call.function();
    if (name == "greatest" || name == "least" || name == "coalesce") return split_sum(call.args);
    std::optional<Shares> inner = split(call.args[0]);
    if (!inner) return std::nullopt;
    if (name == "abs" || name == "sin" || name == "atan" || name == "nullif") return inner;
    if (name == "sqrt") return Shares{root(inner->first), root(inner->second)};
    if (name == "asin") return *inner * (std::numbers::pi / 2);
    if (name == "degrees") return *inner * (180 / std::numbers::pi);
    if (name == "radians") return *inner * (std::numbers::pi / 180);
    if (name != "power") return std::nullopt;
    if (constant_number(call.args[1]) == 0.5)
      return Shares{root(inner->first), root(inner->second)};
    if (constant_number(call.args[1]) == 2)
      return Shares{square(inner->first), square(inner->second)} * 2;
    return std::nullopt;
  }

  Part& first_;
  Part& second_;
  ColumnSet second_side_;
  std::map<ExprPtr, std::optional<Shares>> done_;
};

/// The shares as they stand, if `terms` are each from one side.
std::optional<Reaches> as_written(const Exprs& terms, const ColumnSet& second_side) {
  Reaches reaches;
  for (const ExprPtr& term : terms) {
    const ColumnSet columns = free_columns(term);
    const bool second = overlap(columns, second_side);
    ExprPtr& share = second ? reaches.second : reaches.first;
    if (share || (second && !is_within(columns, second_side))) return std::nullopt;
    share = cast(term, Type::Double);
  }
  return reaches;
}

}  // namespace

std::optional<Reaches> split_radius(const ExprPtr& radius, Part& first, Part& second) {
  const ColumnSet second_side = second.columns();
  if (auto whole = as_written({radius}, second_side)) return whole;
  if (radius->op == Op::Add) {
    if (auto terms = as_written(radius->args, second_side)) return terms;
  }
  const std::optional<Shares> shares = Splitter(first, second).split(radius);
  if (!shares) return std::nullopt;
  return Reaches{shares->first.expr(), shares->second.expr()};
}

}  // namespace adql::sky
