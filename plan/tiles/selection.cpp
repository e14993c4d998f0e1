#include "plan/tiles/selection.h"

#include <algorithm>
#include <optional>
#include <span>

#include "compiler/bound/build.h"
#include "compiler/bound/walk.h"
#include "compiler/geometry/sphere.h"
#include "plan/tiles/links.h"

namespace adql::tiles {
namespace {

using bound::ExprPtr;
using bound::Op;

Selection either(Selection a, const Selection& b) {
  a.region = a.region | b.region;
  std::erase_if(a.limits, [&](const auto& limit) { return !b.limits.contains(limit.first); });
  for (auto& [name, limit] : a.limits) {
    const Interval& other = b.limits.at(name);
    limit = {std::min(limit.low, other.low), std::max(limit.high, other.high)};
  }
  return a;
}

Selection both(Selection a, const Selection& b) {
  a.region = a.region & b.region;
  for (const auto& [name, other] : b.limits) {
    Interval& limit = a.limits[name];
    limit = {std::max(limit.low, other.low), std::min(limit.high, other.high)};
  }
  return a;
}

class Selector {
 public:
  Selector(const bound::Program& program, const bound::Relation& table,
           const PositionColumns& position)
      : program_(program), table_(table), position_(position) {}

  Selection of_all(std::span<const ExprPtr> conditions) const { return combined(conditions, both); }

 private:
  /// By halves, so that thousands of cones take little longer than sorting them would.
  Selection combined(std::span<const ExprPtr> conditions,
                     Selection (*combine)(Selection, const Selection&)) const {
    if (conditions.size() < 2) return conditions.empty() ? Selection() : of(conditions[0]);
    const std::size_t half = conditions.size() / 2;
    return combine(combined(conditions.first(half), combine),
                   combined(conditions.subspan(half), combine));
  }

  Selection of(const ExprPtr& condition) const {
    if (condition->op == Op::And) return of_all(condition->args);
    if (condition->op == Op::Or) return combined(condition->args, either);
    if (condition->is_random) return {};
    return {region_of(condition), limits_of(*condition)};
  }

  bool is_position(const geometry::Spot& spot) const {
    return is_at_columns(program_, spot, table_, position_.lon, position_.lat);
  }

  Moc region_of(const ExprPtr& condition) const {
    if (const auto cells = geometry::cells_in(program_, condition))
      return is_position(cells->first) ? cells->second : ~Moc();
    for (geometry::Link link : links_in(program_, {condition}, Positions::Stored)) {
      if (!is_position(link.a)) std::swap(link.a, link.b);
      const double lon = bound::constant_number(link.b.lon).value_or(NAN);
      const double lat = bound::constant_number(link.b.lat).value_or(NAN);
      const std::optional<double> reach = bound::constant_number(link.reach);
      if (is_position(link.a) && link.a.frame == link.b.frame && reach &&
          geometry::is_sky_position(lon, lat))
        return Moc::around({lon, lat}, *reach);
    }
    return ~Moc();
  }

  std::map<std::string, Interval> limits_of(const bound::Expr& test) const {
    const bool is_comparison = test.op >= Op::Equal && test.op <= Op::GreaterEqual;
    if ((!is_comparison || test.op == Op::NotEqual) && test.op != Op::Between &&
        test.op != Op::InList)
      return {};
    const bool is_flipped = is_comparison && !test.args[0]->has_column;
    const ExprPtr& tested = test.args[is_flipped ? 1 : 0];
    const bound::ColumnId id = plain_column(tested);
    if (std::ranges::count(table_.columns, id) == 0) return {};
    Interval limit{HUGE_VAL, -HUGE_VAL};
    for (const ExprPtr& other : test.args) {
      if (&other == &tested) continue;
      const std::optional<double> number = bound::constant_number(other);
      if (!number || !std::isfinite(*number)) return {};
      // A constant beside a REAL is rounded to one, and statistics are rounded too.
      const double slack = std::abs(*number) * (is_integer(tested->type) ? 1e-15 : 1e-6) + 1e-37;
      limit = {std::min(limit.low, *number - slack), std::max(limit.high, *number + slack)};
    }
    const bool is_below = test.op == Op::Less || test.op == Op::LessEqual;
    const bool is_above = test.op == Op::Greater || test.op == Op::GreaterEqual;
    if (is_flipped ? is_above : is_below) limit.low = -HUGE_VAL;
    if (is_flipped ? is_below : is_above) limit.high = HUGE_VAL;
    return {{program_.info(id).column.name, limit}};
  }

  const bound::Program& program_;
  const bound::Relation& table_;
  const PositionColumns& position_;
};

}  // namespace

Selection selection_of(const bound::Program& program, const JoinLeaf& leaf,
                       const PositionColumns& position) {
  return Selector(program, *leaf.relation, position).of_all(leaf.conditions);
}

Selection selection_of(const bound::Program& program, const Table& table,
                       const PositionColumns& position) {
  std::optional<Selection> all;
  bound::visit_queries(program, [&](const bound::Query& block) {
    for (const JoinLeaf& leaf : join_leaves(block.from, bound::conjuncts(block.where))) {
      const Table* named = leaf.relation->table.get();
      if (named == nullptr || named->name != table.name || named->schema != table.schema) continue;
      const Selection own = selection_of(program, leaf, position);
      all = all ? either(*all, own) : own;
    }
  });
  return all.value_or(Selection());
}

}  // namespace adql::tiles
