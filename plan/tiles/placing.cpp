#include "plan/tiles/placing.h"

#include <algorithm>

#include "compiler/bound/build.h"
#include "compiler/bound/walk.h"
#include "plan/tiles/links.h"

namespace adql::tiles {
namespace {

using geometry::Spot;

bool is_of_leaf(const Spot& spot, const JoinLeaf& leaf) {
  const bound::ExprPtr both = spot.lon + spot.lat;
  return both->has_column && !both->has_subquery &&
         bound::is_within(bound::free_columns(both), bound::columns_in(leaf.relation));
}

bool is_same_value(const bound::ExprPtr& a, const bound::ExprPtr& b) {
  const bound::ColumnId column = plain_column(a);
  return column != bound::ColumnId::None ? column == plain_column(b) : bound::equal(a, b);
}

/// Adds `leaf` to `placed` if one of the links ties it to a leaf there. The first link to be used
/// decides which position of the first leaf counts.
bool place(const JoinLeaf& leaf, const std::vector<geometry::Link>& links,
           std::vector<PlacedLeaf>& placed) {
  for (geometry::Link link : links) {
    if (is_of_leaf(link.a, leaf)) std::swap(link.a, link.b);
    if (!is_of_leaf(link.b, leaf) || link.reach->has_subquery) continue;
    for (PlacedLeaf& other : placed) {
      // An optional leaf's rows are near the tile only because the required ones are.
      if (!is_of_leaf(link.a, other.leaf) || (leaf.is_required && !other.leaf.is_required))
        continue;
      if (!other.spot.lon) other.spot = link.a;
      if (!is_same_value(other.spot.lon, link.a.lon) || !is_same_value(other.spot.lat, link.a.lat))
        continue;
      if (!other.spot.frame.is_known()) other.spot.frame = link.a.frame;
      if (link.a.frame.is_known() && link.a.frame != other.spot.frame) continue;
      const bound::ExprPtr margin = other.margin + link.reach;
      placed.push_back({leaf, link.b, margin});
      return true;
    }
  }
  return false;
}

}  // namespace

std::optional<std::vector<PlacedLeaf>> place_leaves(const bound::Program& program,
                                                    const std::vector<JoinLeaf>& leaves) {
  const auto first = std::ranges::find_if(leaves, &JoinLeaf::is_required);
  if (leaves.size() < 2 || first == leaves.end()) return std::nullopt;
  std::vector<PlacedLeaf> placed{{*first, {}, bound::number(0)}};
  std::vector<JoinLeaf> left = leaves;
  left.erase(left.begin() + (first - leaves.begin()));
  while (!left.empty()) {
    const auto next = std::ranges::find_if(left, [&](const JoinLeaf& leaf) {
      return place(leaf, links_in(program, leaf.conditions, Positions::Stored, first->conditions),
                   placed);
    });
    if (next == left.end()) return std::nullopt;
    left.erase(next);
  }
  return placed;
}

}  // namespace adql::tiles
