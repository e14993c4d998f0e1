// The part of joins.h that orders inner joins. Parts are merged two at a time: first those with a
// bound between them, then those with an equality, and last those with neither.

#include <algorithm>
#include <map>
#include <utility>

#include "compiler/sky/alternatives.h"
#include "compiler/sky/joins.h"
#include "compiler/sky/kernels.h"
#include "compiler/sky/pairing.h"

namespace adql::sky {
namespace {

using PartPair = std::pair<std::size_t, std::size_t>;

class InnerJoins {
 public:
  InnerJoins(Block& block, const RelationPtr& from, Exprs filters) : block_(block) {
    flatten(from);
    pending_.insert(pending_.end(), filters.begin(), filters.end());
  }

  Part plan() {
    for (const RelationPtr& unit : units_) {
      parts_.push_back(plan_from(
          block_, unit, take_conditions_on(block_, Part{.relation = unit}.columns(), pending_)));
    }
    while (parts_.size() > 1) merge(next_pair());
    Part whole = std::move(parts_[0]);
    whole.filters.insert(whole.filters.end(), pending_.begin(), pending_.end());
    if (!unplaced_.empty()) {
      Relation top = *whole.relation;
      top.columns.insert(top.columns.end(), unplaced_.begin(), unplaced_.end());
      whole.relation = make(std::move(top));
    }
    return whole;
  }

 private:
  void flatten(const RelationPtr& relation) {
    if (!is_plain_inner_join(relation)) return units_.push_back(relation);
    flatten(relation->left);
    flatten(relation->right);
    std::ranges::copy(conjuncts(relation->on), std::back_inserter(pending_));
    std::ranges::copy(relation->columns, std::back_inserter(unplaced_));
  }

  /// The parts that these columns are from, in order.
  std::vector<std::size_t> parts_of(const ColumnSet& columns) const {
    std::set<std::size_t> found;
    for (const ColumnId id : columns) {
      if (const auto owner = owners_.find(id); owner != owners_.end()) found.insert(owner->second);
    }
    return {found.begin(), found.end()};
  }

  /// Starts from the smallest part that a bound ties to one other.
  std::optional<PartPair> bounded_pair(const std::vector<DistanceBound>& bounds) const {
    std::optional<PartPair> best;
    const auto rows = [&](PartPair pair) {
      const Part& a = parts_[pair.first];
      const Part& b = parts_[pair.second];
      return a.is_tied || b.is_tied ? 0 : std::min(a.rows, b.rows);
    };
    for (const DistanceBound& bound : bounds) {
      const std::vector<std::size_t> all = parts_of(bound.columns());
      if (all.size() != 2 || parts_of(bound.first.columns()).size() != 1 ||
          parts_of(bound.second.columns()).size() != 1 ||
          parts_of(bound.first.columns()) == parts_of(bound.second.columns())) {
        continue;
      }
      if (!best || rows({all[0], all[1]}) < rows(*best)) best = {all[0], all[1]};
    }
    return best;
  }

  std::optional<PartPair> otherwise_linked_pair() const {
    for (const ExprPtr& condition : pending_) {
      const std::vector<std::size_t> all = parts_of(free_columns(condition));
      if (all.size() != 2) continue;
      const ColumnSet a = parts_[all[0]].columns();
      const ColumnSet b = parts_[all[1]].columns();
      if (has_equality({condition}, a, b) || has_alternatives(condition, a, b))
        return PartPair{all[0], all[1]};
    }
    return std::nullopt;
  }

  /// Two parts that must be one before a bound has only two sides.
  std::optional<PartPair> pair_within_a_side(const DistanceBound& bound) const {
    const std::vector<std::size_t> first = parts_of(bound.first.columns());
    const std::vector<std::size_t> second = parts_of(bound.second.columns());
    if (first.size() > 1) return PartPair{first[0], first[1]};
    if (second.size() > 1) return PartPair{second[0], second[1]};
    if (first.empty() || second.empty()) return std::nullopt;
    for (const std::size_t third : parts_of(free_columns(bound.radius))) {
      if (third == first[0] || third == second[0]) continue;
      return PartPair{parts_[first[0]].rows <= parts_[second[0]].rows ? first[0] : second[0],
                      third};
    }
    return std::nullopt;
  }

  PartPair next_pair() {
    owners_.clear();
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      for (const ColumnId id : provided_columns(parts_[i].relation)) owners_[id] = i;
    }
    const std::vector<DistanceBound> bounds = bounds_in(pending_);
    if (const auto pair = bounded_pair(bounds)) return *pair;
    if (const auto pair = otherwise_linked_pair()) return *pair;
    for (const DistanceBound& bound : bounds) {
      if (const auto pair = pair_within_a_side(bound)) return *pair;
    }
    return {0, 1};
  }

  Part joined(Part left, Part right) {
    ColumnSet columns = left.columns();
    columns.merge(right.columns());
    Exprs conditions = take_conditions_on(block_, columns, pending_);
    Part result;
    Exprs on;
    if (const RelationPtr alternatives = split_alternatives(left, right, conditions)) {
      result = plan_from(block_, alternatives, conditions);
    } else if (std::optional<Part> pairs = join_by_kernel(left, right, conditions)) {
      result = {&block_, pairs->relation, conditions, pairs->rows};
    } else {
      const ExprPtr prefilter = pair_inner(left, right, conditions);
      result = {&block_,
                nullptr,
                {},
                prefilter ? std::min(left.rows, right.rows) : std::max(left.rows, right.rows),
                left.is_tied || right.is_tied};
      // Outer references and subqueries go to WHERE, where engines make the most of them.
      for (const ExprPtr& condition : conditions) {
        (condition->has_subquery || !is_within(free_columns(condition), columns) ? result.filters
                                                                                 : on)
            .push_back(condition);
      }
      result.relation =
          prefilter ? driven_join(left.relation, right.relation, all_of({prefilter, all_of(on)}))
                    : join(JoinKind::Inner, left.relation, right.relation, all_of(on));
    }
    result.filters.insert(result.filters.begin(), right.filters.begin(), right.filters.end());
    result.filters.insert(result.filters.begin(), left.filters.begin(), left.filters.end());
    return result;
  }

  void merge(PartPair pair) {
    const auto [low, high] = std::minmax(pair.first, pair.second);
    parts_[low] = joined(std::move(parts_[low]), std::move(parts_[high]));
    parts_.erase(parts_.begin() + static_cast<std::ptrdiff_t>(high));
    tie_to_outer_row(parts_[low]);
  }

  Block& block_;
  Relations units_;
  ColumnIds unplaced_;
  Exprs pending_;
  std::vector<Part> parts_;
  std::map<ColumnId, std::size_t> owners_;
};

}  // namespace

bool is_plain_inner_join(const RelationPtr& relation) {
  if (relation->kind != Relation::Kind::Join || relation->join != JoinKind::Inner ||
      relation->natural || !relation->using_names.empty()) {
    return false;
  }
  // Moving RAND() would change how often it is drawn.
  return !(relation->on && relation->on->is_random) &&
         std::ranges::none_of(leaves(relation->right),
                              [](const RelationPtr& leaf) { return leaf->lateral; });
}

Part plan_inner_joins(Block& block, const RelationPtr& from, Exprs filters) {
  return InnerJoins(block, from, std::move(filters)).plan();
}

}  // namespace adql::sky
