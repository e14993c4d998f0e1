// The names, units and UCDs of computed columns.

#include <fmt/core.h>

#include "base/text.h"
#include "compiler/bind/functions.h"
#include "compiler/bound/build.h"
#include "compiler/bound/window.h"
#include "compiler/geometry/frames.h"
#include "schema/type_names.h"
#include "schema/units.h"

namespace adql::binding {
namespace {

class UnitFinder {
 public:
  /// `ra * 3600` is probably in arcseconds, so a result that is scaled claims no unit. IN_UNIT
  /// does see through the factor, as the standard asks.
  UnitFinder(const Binder& binder, bool through_factors)
      : binder_(binder), through_factors_(through_factors) {}

  std::string operator()(const ExprPtr& expr) {
    if (const auto stated = binder_.stated_units.find(expr); stated != binder_.stated_units.end()) {
      return stated->second;
    }
    if (expr->op == Op::Column) return binder_.program.info(expr->column()).column.unit;
    if (const auto known = found_.find(expr.get()); known != found_.end()) return known->second;
    std::string unit = compute(*expr);
    return found_[expr.get()] = std::move(unit);
  }

 private:
  static bool is_constant(const ExprPtr& expr) { return !expr->has_column && !expr->has_subquery; }

  std::string compute(const bound::Expr& expr) {
    switch (expr.op) {
      case Op::Subquery: return (*this)(bound::items_of(*expr.query()).front().expr);
      case Op::Cast:
      case Op::Negate:
      case Op::Add:
      case Op::Subtract: return is_numeric(expr.type) ? shared(expr.args) : "";
      case Op::Multiply:
      case Op::Divide: return of_product(expr);
      case Op::Function:
      case Op::Aggregate: return of_call(expr);
      case Op::Window:
        return of_call({.type = expr.type,
                        .args = bound::window_call(expr).arguments,
                        .detail = bound::Call{expr.function()}});
      default: return "";
    }
  }

  /// The unit that all operands but the constants have.
  std::string shared(const Exprs& operands) {
    std::optional<std::string> unit;
    for (const ExprPtr& operand : operands) {
      if (is_constant(operand)) continue;
      const std::string next = (*this)(operand);
      if (unit && *unit != next && conversion_factor(*unit, next) != 1.0) return "";
      if (!unit) unit = next;
    }
    return unit.value_or("");
  }

  std::string of_product(const bound::Expr& expr) {
    const std::string left = (*this)(expr.args[0]);
    const std::string right = (*this)(expr.args[1]);
    const bool divides = expr.op == Op::Divide;
    if (is_factor(expr.args[1])) return through_factors_ ? left : "";
    if (is_factor(expr.args[0])) {
      if (!through_factors_) return "";
      return divides ? raise_unit(right, -1) : right;
    }
    return divides ? divide_units(left, right) : multiply_units(left, right);
  }

  static bool is_factor(const ExprPtr& expr) {
    return (is_constant(expr) && !expr->has_aggregate) || bound::is_call(expr, "cos") ||
           bound::is_call(expr, "sin");
  }

  std::string of_call(const bound::Expr& call) {
    if (is_geometry(call.type)) return "deg";
    if (call.function().is_one_of({"elements", "subscript"})) return (*this)(call.args[0]);
    const std::string_view unit = call.function().traits().unit;
    if (!unit.empty()) return unit == unit_of_arguments ? shared(call.args) : std::string(unit);

    std::optional<double> exponent;
    if (call.function() == "sqrt") exponent = 0.5;
    if (call.function() == "variance") exponent = 2;
    if (call.function() == "power") exponent = bound::constant_number(call.args[1]);
    return exponent ? raise_unit((*this)(call.args[0]), *exponent) : "";
  }

  const Binder& binder_;
  bool through_factors_;
  pool::map<const bound::Expr*, std::string> found_;
};

/// Tools take `meta.main` to mark the one position or identifier of a table.
void keep_first_main(std::vector<Column>& columns) {
  pool::set<std::string> seen;
  for (Column& column : columns) {
    if (column.ucd.empty()) continue;
    const std::string lower = to_lower(column.ucd);
    const std::size_t main = lower.find(";meta.main");
    if (main == std::string::npos || seen.insert(lower.substr(0, lower.find(';'))).second) continue;
    column.ucd.erase(main, std::string_view(";meta.main").size());
  }
}

/// The table that an item is a column of, under its own name; or null.
const Source* table_of(const Binder& binder, const bound::Item& item) {
  if (item.expr->op != Op::Column) return nullptr;
  const ColumnId id = item.expr->column();
  if (binder.program.info(id).column.name != item.name) return nullptr;
  const auto found = std::ranges::find_if(binder.sources, [&](const Source& source) {
    return source.relation && !source.is_join() &&
           std::ranges::count(source.relation->columns, id) > 0;
  });
  return found == binder.sources.end() ? nullptr : &*found;
}

/// The second `mag` becomes `mag_2`, unless the user has a `mag_2` too. One table's `b` and `B` are
/// two names, but its `ra` and another's `RA` are one.
void make_names_unique(const Binder& binder, const bound::Items& items,
                       std::vector<Column>& columns) {
  pool::set<std::string> taken;
  pool::set<std::string> used;
  pool::map<std::string, std::size_t> first_place;
  pool::map<std::string, int> last_suffix;
  const auto is_in_two_tables = [&](std::size_t place) {
    const std::size_t first =
        first_place.emplace(to_lower(columns[place].name), place).first->second;
    if (first == place) return false;
    const Source* one = table_of(binder, items[first]);
    const Source* other = table_of(binder, items[place]);
    return one != nullptr && other != nullptr && one != other;
  };
  for (std::size_t i = 0; i < columns.size(); ++i) {
    Column& column = columns[i];
    if (column.name == "*" || (used.insert(column.name).second && !is_in_two_tables(i))) continue;
    if (taken.empty()) {
      for (const Column& other : columns) taken.insert(to_lower(other.name));
    }
    const std::string stem = column.name;
    int& suffix = last_suffix.try_emplace(stem, 1).first->second;
    do {
      column.name = fmt::format("{}_{}", stem, ++suffix);
    } while (!taken.insert(to_lower(column.name)).second);
  }
}

}  // namespace

std::string unit_of(const Binder& binder, const ExprPtr& expr) {
  return UnitFinder(binder, true)(expr);
}

Column describe(const Binder& binder, const bound::Item& item) {
  const ExprPtr& expr = item.expr;
  const bool widened = expr->op == Op::Cast && is_numeric(expr->type);
  const ExprPtr& origin = widened ? expr->args.front() : expr;
  Column column;
  if (origin->op == Op::Column) column = binder.program.info(origin->column()).column;
  if (bound::is_call(expr, "match_ra")) column.ucd = "pos.eq.ra;meta.main";
  if (bound::is_call(expr, "match_dec")) column.ucd = "pos.eq.dec;meta.main";
  if (!expr->frame().empty() && !bound::is_call(expr, "xmatch")) column.frame = expr->frame();
  if (expr->type == Type::Opaque && origin->op != Op::Column && expr->op != Op::UserFunction) {
    column.array_type = votable_type({.type = element_type(binder, expr)}).datatype;
    column.array_size = "*";
  }
  column.name = item.name;
  column.type = expr->type;
  column.unit = UnitFinder(binder, false)(expr);
  column.nullable = true;
  column.needs_conversion = false;
  column.may_hold_nan = true;
  column.holds_only_null = false;
  return column;
}

Column describe(const Binder& binder, const bound::Query& query, std::size_t position) {
  if (query.operands.empty()) return describe(binder, query.items[position]);
  Column column = describe(binder, *query.operands.front(), position);
  const bool is_array = column.type == Type::Opaque;
  for (std::size_t i = 1; i < query.operands.size() && (is_array || is_numeric(column.type)); ++i) {
    if (position >= bound::items_of(*query.operands[i]).size()) continue;
    const Column later = describe(binder, *query.operands[i], position);
    if (later.array_type != column.array_type) column.array_type = "double";
    if (later.array_size != column.array_size) column.array_size = "*";
    const std::string& other = later.frame;
    // Numbers are never converted, so their mixture has no frame, and geometry will refuse it.
    if (column.frame.empty() || other.empty() || other == column.frame) continue;
    column.frame = geometry::mixture_of(column.frame, other);
  }
  return column;
}

std::vector<Column> describe_result(const Binder& binder, const bound::Query& query) {
  std::vector<Column> columns;
  columns.reserve(bound::items_of(query).size());
  for (std::size_t i = 0; i < bound::items_of(query).size(); ++i) {
    columns.push_back(describe(binder, query, i));
    if (geometry::is_mixture(columns.back().frame)) columns.back().frame.clear();
    if (columns.back().type == Type::Null) columns.back().type = Type::Text;
    // A later step of a plan may sort the rows for its own ends.
    columns.back().stray_text.reset();
  }
  keep_first_main(columns);
  make_names_unique(binder, bound::items_of(query), columns);
  return columns;
}

}  // namespace adql::binding
