#include "compiler/bind/declared_units.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string_view>
#include <utility>
#include <vector>

#include "compiler/bind/types.h"
#include "compiler/bound/build.h"
#include "compiler/bound/fold_constants.h"
#include "schema/units.h"

namespace adql::binding {
namespace {

/// Wide enough for 57.3 to count as the degrees in a radian, and 0.00028 as those in an arcsecond.
constexpr double rounded_factor_slack = 0.02;

/// One summand, or one branch of a choice, as a power of a declared unit times a constant.
struct UnitTerm {
  std::string unit;  ///< As declared; empty in a term that has no unit of the wanted kind.
  double size = 1;   ///< What to multiply the term by to have it in the wanted unit.
  double power = 0;
  double factor = 1;
  bool scaled = false;     ///< It has been multiplied by something with no unit.
  bool converted = false;  ///< One of its factors is `size`.
  bool opaque = false;     ///< It involves a unit of another kind, so nothing can be told.
  /// Its unit is not declared, but is that of a function such as RADIANS in a subquery. Arithmetic
  /// on such a value is the user's own business.
  bool inferred = false;

  bool operator==(const UnitTerm&) const = default;

  /// A factor that is nearer to `size` than to 1, as in r / 1200, also shows a conversion.
  bool is_unconverted() const {
    if (power != 1 || converted || std::abs(size - 1) < 1e-9) return false;
    return std::abs(std::log(factor)) < std::abs(std::log(factor / size));
  }
};

using UnitTerms = std::vector<UnitTerm>;

/// The items that a subquery gives for one of its columns: several if it is a set operation.
void add_items_at(const bound::Query& query, std::size_t position, Exprs& items) {
  for (const QueryPtr& operand : query.operands) add_items_at(*operand, position, items);
  if (position < query.items.size()) items.push_back(query.items[position].expr);
}

Exprs items_behind(const Binder& binder, ColumnId id) {
  Exprs items;
  if (const auto found = binder.selected_by.find(id); found != binder.selected_by.end()) {
    add_items_at(*found->second.first, found->second.second, items);
  }
  return items;
}

class UnitTracer {
 public:
  /// The wanted unit is `wanted` divided into `parts`.
  UnitTracer(const Binder& binder, std::string wanted, double parts = 1)
      : binder_(binder), wanted_(std::move(wanted)), parts_(parts) {}

  /// Cached: without this, a chain of WITH queries takes exponential time.
  const UnitTerms& terms_of(const ExprPtr& expr) {
    constexpr std::size_t most_terms = 32;
    if (const auto known = found_.find(expr); known != found_.end()) return known->second;
    UnitTerms distinct;
    for (UnitTerm& term : compute(expr)) {
      if (std::ranges::count(distinct, term) == 0) distinct.push_back(std::move(term));
    }
    if (distinct.size() > most_terms) distinct = {{.opaque = true}};
    return found_[expr] = std::move(distinct);
  }

 private:
  UnitTerms in_unit(const std::string& unit) const {
    if (unit.empty()) return {UnitTerm{}};
    const auto size = wanted_ == "deg" ? degrees_in(unit) : conversion_factor(unit, wanted_);
    if (!size) return {{.opaque = true}};
    return {{.unit = unit, .size = *size * parts_, .power = 1}};
  }

  UnitTerms compute(const ExprPtr& expr) {
    if (const auto stated = binder_.stated_units.find(expr); stated != binder_.stated_units.end()) {
      return in_unit(stated->second);
    }
    if (!expr->has_column && !expr->has_subquery) {
      // Zero and NULL are the same in every unit.
      const ExprPtr constant = fold(expr);
      const double value = bound::constant_number(constant).value_or(1);
      if (value == 0 || bound::is_null_literal(constant)) return {};
      return {{.factor = std::abs(value)}};
    }
    switch (expr->op) {
      case Op::Column: return of_column(expr->column());
      case Op::Subquery: return terms_of(bound::items_of(*expr->query()).front().expr);
      case Op::Cast:
      case Op::Negate:
      case Op::Add:
      case Op::Subtract:
      case Op::Case: return of_all(expr->args);
      case Op::Multiply: return product(terms_of(expr->args[0]), terms_of(expr->args[1]));
      case Op::Divide: return product(terms_of(expr->args[0]), raised(terms_of(expr->args[1]), -1));
      case Op::Function:
      case Op::Aggregate: return of_call(*expr);
      default: return {{.opaque = true}};
    }
  }

  UnitTerms of_column(ColumnId id) {
    const Exprs items = items_behind(binder_, id);
    UnitTerms terms = of_all(items);
    if (std::ranges::any_of(terms, [](const UnitTerm& t) { return t.power != 0; })) return terms;
    terms = in_unit(binder_.program.info(id).column.unit);
    terms.front().inferred = !items.empty() && terms.front().power != 0;
    return terms;
  }

  UnitTerms of_all(const Exprs& operands) {
    UnitTerms all;
    for (const ExprPtr& operand : operands) {
      if (operand->type == Type::Condition) continue;
      const UnitTerms& terms = terms_of(operand);
      all.insert(all.end(), terms.begin(), terms.end());
    }
    return all;
  }

  UnitTerms of_call(const bound::Expr& call) {
    const FunctionId function = call.function();
    const std::string_view unit = function.traits().unit;
    if (function.is_one_of({"coalesce", "greatest", "least", "mod"})) return of_all(call.args);
    if (unit == unit_of_arguments) return terms_of(call.args[0]);
    if (unit == "deg" || unit == "arcsec") {
      // The user chose the function, so only a column's declared unit calls its use into doubt.
      const bool degrees_wanted = wanted_ == "deg" && parts_ == 1;
      return degrees_wanted ? in_unit(std::string(unit)) : UnitTerms{{.opaque = true}};
    }
    if (function == "sin" || function == "cos") return {UnitTerm{}};
    if (function == "sqrt") return raised(terms_of(call.args[0]), 0.5);
    if (function == "power") {
      const auto exponent = bound::constant_number(fold(call.args[1]));
      if (exponent) return raised(terms_of(call.args[0]), *exponent);
    }
    return {{.opaque = true}};
  }

  static UnitTerms raised(UnitTerms terms, double exponent) {
    for (UnitTerm& term : terms) {
      term.size = std::pow(term.size, exponent);
      term.factor = std::pow(term.factor, exponent);
      term.power *= exponent;
    }
    return terms;
  }

  static bool converts(const UnitTerm& by, const UnitTerm& term) {
    return by.power == 0 && term.power != 0 &&
           std::abs(by.factor / term.size - 1) < rounded_factor_slack;
  }

  static UnitTerms product(const UnitTerms& left, const UnitTerms& right) {
    UnitTerms terms;
    for (const UnitTerm& a : left) {
      for (const UnitTerm& b : right) {
        terms.push_back(
            {.unit = a.unit.empty() || a.size == 1 ? b.unit : a.unit,
             .size = a.size * b.size,
             .power = a.power + b.power,
             .factor = a.factor * b.factor,
             .scaled = a.scaled || b.scaled || a.power == 0 || b.power == 0,
             .converted = a.converted || b.converted || converts(a, b) || converts(b, a),
             .opaque = a.opaque || b.opaque || a.inferred || b.inferred});
        if (terms.back().opaque) terms.back() = {.opaque = true};
      }
    }
    return terms;
  }

  const Binder& binder_;
  std::string wanted_;
  double parts_;
  pool::map<ExprPtr, UnitTerms> found_;
};

const UnitTerm* first_unconverted(const UnitTerms& terms) {
  // A sum of unlike powers, such as x + x * x, is a formula whose constants carry units.
  const auto is_other_power = [](const UnitTerm& t) { return t.power != 0 && t.power != 1; };
  if (std::ranges::any_of(terms, is_other_power)) return nullptr;
  const auto found = std::ranges::find_if(terms, [&](const UnitTerm& term) {
    return term.is_unconverted() && (!term.inferred || terms.size() == 1);
  });
  return found == terms.end() ? nullptr : &*found;
}

}  // namespace

ExprPtr in_needed_unit(Binder& binder, const ExprPtr& value, const std::string& unit) {
  if (!value->has_column && !value->has_subquery) return value;
  const UnitTerms terms = UnitTracer(binder, unit).terms_of(value);
  const UnitTerm* declared = first_unconverted(terms);
  if (declared == nullptr) return value;
  const auto is_plain = [&](const UnitTerm& term) {
    return term.power == 1 && !term.scaled && std::abs(term.size / declared->size - 1) < 1e-9;
  };
  if (!std::ranges::all_of(terms, is_plain)) {
    throw Error("unconverted-unit"_code, value->range,
                fmt::format("{} is needed here, but this mixes a value in {} with other numbers",
                            unit, declared->unit),
                fmt::format("convert the column first, with IN_UNIT(column, '{}')", unit));
  }
  return with_stated_unit(binder, as_double(binder, value) * bound::number(declared->size), unit,
                          value->range);
}

ExprPtr with_stated_unit(Binder& binder, const ExprPtr& value, const std::string& unit,
                         SourceRange range) {
  return binder.stated_units.emplace(located(value, range), unit).first->first;
}

std::optional<std::string> other_angular_unit(const Binder& binder, const ExprPtr& value,
                                              double units_in_degree) {
  const UnitTerms terms = UnitTracer(binder, "deg", units_in_degree).terms_of(value);
  const UnitTerm* declared = first_unconverted(terms);
  return declared != nullptr ? std::optional(declared->unit) : std::nullopt;
}

bool is_distance(const Binder& binder, const ExprPtr& value) {
  if (value->op == Op::Column) {
    const Exprs items = items_behind(binder, value->column());
    return !items.empty() && is_distance(binder, items.front());
  }
  if (value->op == Op::Subquery)
    return is_distance(binder, bound::items_of(*value->query())[0].expr);
  const bool extreme =
      value->op == Op::Aggregate && (value->function() == "min" || value->function() == "max");
  return extreme ? is_distance(binder, value->args[0]) : bound::is_call(value, "distance");
}

}  // namespace adql::binding
