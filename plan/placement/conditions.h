#pragma once

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "adql/plan/exec_plan.h"
#include "compiler/bound/tree.h"
#include "compiler/bound/walk.h"
#include "compiler/geometry/frames.h"

// What conditions say about the tables that they are on.

namespace adql::planning {

/// True if it reads only these columns, and is not random, so that it may be tested early or twice.
bool can_be_tested_on(const bound::ExprPtr& condition, const bound::ColumnSet& columns);

/// An inner join that may be taken apart, and done in any order.
bool is_plain_join(const bound::Relation& relation);
/// Takes plain joins apart: gives what they join, and appends their conditions.
bound::Relations inner_join_parts(const bound::RelationPtr& from, bound::Exprs& conditions);

/// The conditions of a block that a row of `leaf` must pass to have any effect on the result.
bound::Exprs conditions_over(const bound::Query& block, const bound::RelationPtr& leaf);
/// Those of them that can be tested on the leaf alone, and have no subquery.
bound::Exprs conditions_on(const bound::Query& block, const bound::RelationPtr& leaf);

/// Two positions that are at most `radius` degrees apart, in one frame.
struct Proximity {
  bound::ExprPtr lon, lat;
  bound::ExprPtr other_lon, other_lat;
  bound::ExprPtr radius;
  geometry::Frame frame;  ///< Of the first position.
};

/// What a test of a distance, or of a point in a shape, implies. The first position is the one
/// that comes from `columns`, and nothing else does.
std::optional<Proximity> proximity_in(const bound::Program& program, const bound::ExprPtr& test,
                                      const bound::ColumnSet& columns);

/// The same, but the radius may come from `columns` too.
std::optional<Proximity> loose_proximity_in(const bound::Program& program,
                                            const bound::ExprPtr& test,
                                            const bound::ColumnSet& columns);

/// Constant cones, in one of which a position must lie.
struct Region {
  bound::Exprs position;  ///< Its lon and lat, from `columns`.
  std::vector<Disc> discs;
};

std::optional<Region> region_in(const bound::Program& program, const bound::ExprPtr& condition,
                                const bound::ColumnSet& columns);

/// True for a join condition: one that pairs a row of one side with only a few of the other.
bool links(const bound::ExprPtr& condition, const bound::ColumnSet& one,
           const bound::ColumnSet& other);

/// Conditions, indexed by the columns that they read, so that a join of many tables is ordered
/// without trying every condition on every pair.
class JoinGraph {
 public:
  explicit JoinGraph(const bound::Exprs& conditions);
  /// True if some condition links() the two. `other` should be the smaller.
  bool links(const bound::ColumnSet& one, const bound::ColumnSet& other) const;

 private:
  std::map<bound::ColumnId, std::vector<std::size_t>> readers_;  ///< Places in `edges_`.
  std::vector<std::pair<bound::ExprPtr, bound::ColumnSet>> edges_;
};

}  // namespace adql::planning
