// Constants cut a column's values into a few stretches, within which no test changes. So it is
// enough to try each constant, one value between each two, and NULL.

#include "plan/sources/implication.h"

#include <algorithm>
#include <cmath>
#include <compare>
#include <map>
#include <set>

#include "base/text.h"
#include "compiler/bound/walk.h"
#include "plan/writer/adql_writer.h"

namespace adql::planning {

using namespace bound;

namespace {

/// SQL's three truth values, ordered so that AND is the least and OR the greatest of its operands.
/// While some columns have no value yet, a condition has a range of them.
enum class Truth { False, Null, True };
struct TruthRange {
  Truth least = Truth::False;
  Truth most = Truth::True;
};

TruthRange exactly(Truth truth) {
  return {truth, truth};
}

Truth opposite(Truth truth) {
  return static_cast<Truth>(2 - static_cast<int>(truth));
}

/// A test of one column against constants.
struct ColumnTest {
  ColumnId column;
  Op op;
  std::vector<Value> constants;
};

Op mirrored(Op op) {
  switch (op) {
    case Op::Less: return Op::Greater;
    case Op::LessEqual: return Op::GreaterEqual;
    case Op::Greater: return Op::Less;
    case Op::GreaterEqual: return Op::LessEqual;
    default: return op;
  }
}

std::optional<ColumnTest> as_column_test(const Expr& expr) {
  const bool compares = expr.op >= Op::Equal && expr.op <= Op::GreaterEqual;
  if (!compares && expr.op != Op::IsNull && expr.op != Op::Between && expr.op != Op::InList)
    return {};
  Exprs args = expr.args;
  Op op = expr.op;
  if (compares && args[0]->op == Op::Literal) {
    std::swap(args[0], args[1]);
    op = mirrored(op);
  }
  const bool widened = args[0]->op == Op::Cast && args[0]->type == Type::Double &&
                       args[0]->args[0]->type == Type::Real;
  const ExprPtr& subject = widened ? args[0]->args[0] : args[0];
  if (subject->op != Op::Column) return std::nullopt;
  ColumnTest test{subject->column(), op};
  for (std::size_t i = 1; i < args.size(); ++i) {
    if (args[i]->op != Op::Literal || adql::is_null(args[i]->value())) return std::nullopt;
    test.constants.push_back(args[i]->value());
  }
  return test;
}

long double as_long_double(const Value& value) {
  if (const auto* huge = std::get_if<std::uint64_t>(&value)) return static_cast<long double>(*huge);
  const auto* whole = std::get_if<std::int64_t>(&value);
  return whole ? static_cast<long double>(*whole) : std::get<double>(value);
}

std::partial_ordering order_of(const Value& a, const Value& b) {
  const bool texts =
      std::holds_alternative<std::string>(a) || std::holds_alternative<std::string>(b);
  return texts ? a <=> b : as_long_double(a) <=> as_long_double(b);
}

bool passes(const ColumnTest& test, const Value& value) {
  const auto against = [&](std::size_t i) { return order_of(value, test.constants[i]); };
  switch (test.op) {
    case Op::IsNull: return false;
    case Op::NotEqual: return std::is_neq(against(0));
    case Op::Less: return std::is_lt(against(0));
    case Op::LessEqual: return std::is_lteq(against(0));
    case Op::Greater: return std::is_gt(against(0));
    case Op::GreaterEqual: return std::is_gteq(against(0));
    case Op::Between: return std::is_gteq(against(0)) && std::is_lteq(against(1));
    default:
      return std::ranges::any_of(
          test.constants, [&](const Value& one) { return std::is_eq(order_of(value, one)); });
  }
}

std::vector<Value> values_to_try(const Column& column, std::vector<Value> constants) {
  std::ranges::sort(constants,
                    [](const Value& a, const Value& b) { return std::is_lt(order_of(a, b)); });
  const bool is_text = !constants.empty() && std::holds_alternative<std::string>(constants[0]);
  std::vector<Value> values{is_text ? Value("") : Value(std::int64_t{0})};
  for (std::size_t i = 0; i < constants.size(); ++i) {
    if (const auto* words = std::get_if<std::string>(&constants[i])) {
      values.insert(values.end(), {*words, *words + '\x01'});
      continue;
    }
    const long double at = as_long_double(constants[i]);
    if (is_integer(column.type) || column.type == Type::Decimal) {
      const long double most = may_be_huge(column.type) ? 0x1p64L - 1 : 0x1p63L - 1;
      for (const long double near : {std::ceil(at) - 1, std::round(at), std::floor(at) + 1}) {
        const long double whole = std::clamp(near, -0x1p63L, most);
        values.push_back(whole < 0 ? Value(static_cast<std::int64_t>(whole))
                                   : from_unsigned(static_cast<std::uint64_t>(whole)));
      }
      if (is_integer(column.type)) continue;
    }
    const long double step = std::max(1.0L, std::abs(at) / 1e6L);
    const long double next =
        i + 1 < constants.size() ? as_long_double(constants[i + 1]) : at + 2 * step;
    for (const long double near : {at - step, at, (at + next) / 2}) {
      values.emplace_back(static_cast<double>(near));
    }
  }
  // NOT NULL does not keep out NaN.
  if (column.nullable ||
      (column.type > Type::BigInt && is_numeric(column.type) && column.may_hold_nan))
    values.emplace_back();
  return values;
}

class RowSearch {
 public:
  RowSearch(const Program& program, const Exprs& holding, const Exprs& failing)
      : program_(program), holding_(holding), failing_(failing) {
    for (const ExprPtr& condition : holding) collect(condition, false);
    for (const ExprPtr& condition : failing) collect(condition, true);
  }

  std::optional<std::string> run() {
    if (!search_columns(constants_.begin())) return std::nullopt;
    std::vector<std::string> parts;
    for (const auto& [id, value] : row_) {
      if (!named_.contains(id)) continue;
      std::string written = adql_literal(value, Type::Unknown);
      // A constant plus \x01 stands for any text between that constant and the next.
      const char* relation = std::erase(written, '\x01') > 0 ? " > " : " = ";
      parts.push_back(program_.info(id).column.name +
                      (adql::is_null(value) ? " IS NULL" : relation + written));
    }
    return join(parts, " AND ");
  }

 private:
  struct BlackBox {
    ExprPtr test;
    TruthRange value;
  };
  using Constants = std::map<ColumnId, std::vector<Value>>;

  void collect(const ExprPtr& expr, bool must_fail) {
    if (expr->op == Op::And || expr->op == Op::Or || expr->op == Op::Not) {
      for (const ExprPtr& operand : expr->args) collect(operand, must_fail);
    } else if (const auto test = as_column_test(*expr)) {
      std::vector<Value>& known = constants_[test->column];
      known.insert(known.end(), test->constants.begin(), test->constants.end());
      if (must_fail) named_.insert(test->column);
    } else if (must_fail && !find_box(expr)) {
      boxes_.push_back({expr});
    }
  }

  const BlackBox* find_box(const ExprPtr& expr) const {
    const auto found =
        std::ranges::find_if(boxes_, [&](const BlackBox& box) { return equal(box.test, expr); });
    return found == boxes_.end() ? nullptr : &*found;
  }

  TruthRange evaluate_test(const ExprPtr& expr) const {
    const auto test = as_column_test(*expr);
    if (!test) return find_box(expr) ? find_box(expr)->value : TruthRange{};
    const auto value = row_.find(test->column);
    if (value == row_.end()) return {};
    if (adql::is_null(value->second)) {
      return exactly(test->op == Op::IsNull ? Truth::True : Truth::Null);
    }
    return exactly(passes(*test, value->second) ? Truth::True : Truth::False);
  }

  TruthRange evaluate(const ExprPtr& expr) const {
    if (expr->op == Op::Literal) {
      if (adql::is_null(expr->value())) return exactly(Truth::Null);
      return exactly(expr->value() == Value(std::int64_t{1}) ? Truth::True : Truth::False);
    }
    if (expr->op == Op::Not) {
      const TruthRange inner = evaluate(expr->args[0]);
      return {opposite(inner.most), opposite(inner.least)};
    }
    if (expr->op != Op::And && expr->op != Op::Or) return evaluate_test(expr);
    const auto pick = [&](Truth a, Truth b) { return (a < b) == (expr->op == Op::And) ? a : b; };
    TruthRange range = evaluate(expr->args[0]);
    for (std::size_t i = 1; i < expr->args.size(); ++i) {
      const TruthRange next = evaluate(expr->args[i]);
      range = {pick(range.least, next.least), pick(range.most, next.most)};
    }
    return range;
  }

  bool is_still_possible() const {
    const auto may_hold = [&](const ExprPtr& one) { return evaluate(one).most == Truth::True; };
    const auto may_fail = [&](const ExprPtr& one) { return evaluate(one).least != Truth::True; };
    return std::ranges::all_of(holding_, may_hold) && std::ranges::all_of(failing_, may_fail);
  }

  /// Backtracking search. If it takes too long it says that there may be a row, the safe answer.
  bool search_columns(Constants::const_iterator next) {
    if (!is_still_possible()) return false;
    if (--steps_left_ < 0) return true;
    if (next == constants_.end()) return search_boxes(0);
    const auto& [id, constants] = *next;
    for (const Value& value : values_to_try(program_.info(id).column, constants)) {
      row_[id] = value;
      if (search_columns(std::next(next))) return true;
      if (--steps_left_ < 0) return true;
    }
    row_.erase(id);
    return false;
  }

  bool search_boxes(std::size_t next) {
    if (!is_still_possible()) return false;
    if (--steps_left_ < 0 || next == boxes_.size()) return true;
    for (const Truth truth : {Truth::False, Truth::Null, Truth::True}) {
      boxes_[next].value = exactly(truth);
      if (search_boxes(next + 1)) return true;
    }
    boxes_[next].value = {};
    return false;
  }

  const Program& program_;
  const Exprs& holding_;
  const Exprs& failing_;
  Constants constants_;
  std::set<ColumnId> named_;
  std::vector<BlackBox> boxes_;
  std::map<ColumnId, Value> row_;
  int steps_left_ = 20'000;
};

}  // namespace

std::optional<std::string> find_row(const Program& program, const Exprs& holding,
                                    const Exprs& failing) {
  // Conditions on other columns would only multiply the rows to try.
  ColumnSet deciding;
  for (const ExprPtr& condition : failing) deciding.merge(free_columns(condition));
  Exprs relevant = holding;
  std::erase_if(relevant, [&](const ExprPtr& condition) {
    return !deciding.empty() && std::ranges::none_of(free_columns(condition), [&](ColumnId id) {
      return deciding.contains(id);
    });
  });
  return RowSearch(program, relevant, failing).run();
}

}  // namespace adql::planning
