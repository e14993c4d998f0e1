#include "plan/placement/extremes.h"

#include "compiler/bound/build.h"
#include "compiler/sky/bounds.h"

namespace adql::planning {

using namespace bound;

namespace {

bool is_choice(const ExprPtr& node) {
  return node->op == Op::Case || is_call(node, "coalesce") || is_call(node, "greatest") ||
         is_call(node, "least");
}

bool holds_choice(const ExprPtr& value) {
  bool found = false;
  visit(value, [&](const ExprPtr& node) { return !(found = found || is_choice(node)); });
  return found;
}

/// The values of which a choice gives one.
Exprs outcomes_of(const ExprPtr& choice) {
  if (choice->op != Op::Case) return choice->args;
  Exprs values;
  for (std::size_t i = 0; i < choice->args.size(); ++i) {
    if (i % 2 == 1 || i + 1 == choice->args.size()) values.push_back(choice->args[i]);
  }
  return values;
}

/// CASE WHEN x > 0 THEN x END, which keeps a catalogue's -999 from counting as a huge error.
bool keeps_only_positive(const ExprPtr& value) {
  const Exprs& args = value->args;
  return value->op == Op::Case && args.size() == 2 && args[0]->op == Op::Greater &&
         constant_number(args[0]->args[1]) == 0.0 && equal(args[0]->args[0], args[1]);
}

}  // namespace

Extremes::Extremes(Program& program, const PlacedRelation& placed)
    : program_(program),
      maxima_{.from = placed.from, .where = all_of(placed.where)},
      own_(columns_in(placed.from)) {}

QueryPtr Extremes::query() const {
  return maxima_.items.empty() ? nullptr : make(maxima_);
}

ExprPtr Extremes::bound_on(const ExprPtr& value, bool of_magnitude) {
  if (keeps_only_positive(value)) return bound_on(value->args[1], false);
  const ColumnSet read = free_columns(value);
  ExprPtr wanted =
      of_magnitude && !is_never_negative(value) ? maths("abs", {value}) : cast(value, Type::Double);
  if (!sky::overlap(read, own_)) return wanted;
  const bool is_own = is_within(read, own_) && !value->has_subquery;
  if (is_own && !holds_choice(value)) return max_of(wanted);
  const ExprPtr derived = bound_by_operands(value, of_magnitude);
  return derived || !is_own ? derived : max_of(wanted);
}

ExprPtr Extremes::bound_by_operands(const ExprPtr& value, bool of_magnitude) {
  const bool keeps_order = is_choice(value) || value->op == Op::Add || value->op == Op::Cast;
  const bool by_positive_constant = value->args.size() == 2 && constant_number(value->args[1]) > 0;
  const bool grows_with_magnitudes =
      value->op == Op::Multiply || is_call(value, "sqrt") || is_call(value, "abs") ||
      (by_positive_constant && (value->op == Op::Divide || is_call(value, "power")));
  if ((!keeps_order && !grows_with_magnitudes) || value->type != Type::Double) return nullptr;

  Exprs bounds;
  for (const ExprPtr& operand : is_choice(value) ? outcomes_of(value) : value->args) {
    if (!is_numeric(operand->type)) return nullptr;
    bounds.push_back(bound_on(operand, of_magnitude || !keeps_order));
    if (!bounds.back()) return nullptr;
  }
  if (!keeps_order && value->op == Op::Function) bounds[0] = maths("abs", {bounds[0]});
  if (!is_choice(value) && value->op != Op::Cast) return with_args(value, std::move(bounds));
  return bounds.size() == 1 ? bounds[0] : function("greatest", Type::Double, std::move(bounds));
}

ExprPtr Extremes::max_of(const ExprPtr& value) {
  const ExprPtr most = aggregate("max", Type::Double, {value});
  const auto place = static_cast<std::size_t>(
      std::ranges::find_if(maxima_.items,
                           [&](const Item& item) { return equal(item.expr, most); }) -
      maxima_.items.begin());
  if (place == columns_.size()) {
    maxima_.items.push_back({most, "most"});
    columns_.push_back(program_.add_column("most", Type::Double));
  }
  return column(program_, columns_[place]);
}

}  // namespace adql::planning
