#include "plan/tiles/join_leaves.h"

#include "compiler/bound/walk.h"

namespace adql::tiles {
namespace {

using bound::JoinKind;

void add_unrestricted(const bound::RelationPtr& from, std::vector<JoinLeaf>& leaves) {
  for (bound::RelationPtr& leaf : bound::leaves(from)) leaves.push_back({std::move(leaf)});
}

/// Adds to `certain` the conditions that every row of the result passes.
void add_leaves(const bound::RelationPtr& from, bound::Exprs& certain,
                std::vector<JoinLeaf>& leaves) {
  if (!from->left) return leaves.push_back({from, true});
  if (from->one_to_one || from->join == JoinKind::Full) return add_unrestricted(from, leaves);
  const bool is_mirrored = from->join == JoinKind::Right;
  const bound::RelationPtr& other = is_mirrored ? from->left : from->right;
  const bound::Exprs on = bound::conjuncts(from->on);
  add_leaves(is_mirrored ? from->right : from->left, certain, leaves);
  if (from->join == JoinKind::Inner) certain.insert(certain.end(), on.begin(), on.end());
  if (from->join == JoinKind::Inner && !from->best_by) return add_leaves(other, certain, leaves);
  if (other->left) return add_unrestricted(other, leaves);
  leaves.push_back({other, false, on});
}

}  // namespace

std::vector<JoinLeaf> join_leaves(const bound::RelationPtr& from, bound::Exprs where) {
  std::vector<JoinLeaf> leaves;
  if (from) add_leaves(from, where, leaves);
  for (JoinLeaf& leaf : leaves) {
    if (leaf.is_required) leaf.conditions = where;
  }
  return leaves;
}

}  // namespace adql::tiles
