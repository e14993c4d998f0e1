// AND binds tighter than OR, so in `p OR q AND XMATCH(a, b) < 3` the branch p pairs every row of a
// with every row of b.

#include <algorithm>

#include "compiler/bind/matches/matches.h"

namespace adql::binding {
namespace {

bool holds_xmatch(const Node& node) {
  return node.kind == Kind::Xmatch ||
         (node.kind != Kind::Query && std::ranges::any_of(node.children, holds_xmatch));
}

bool is_trapped_branch(const Node& branch) {
  return branch.kind == Kind::And && !branch.has(Flag::Bracketed) && holds_xmatch(branch);
}

}  // namespace

void check_or_trap(Binder& binder, const Node& condition) {
  if (condition.kind != Kind::And && condition.kind != Kind::Or) return;
  const auto& branches = condition.children;
  if (condition.kind == Kind::And || std::ranges::all_of(branches, holds_xmatch) ||
      std::ranges::none_of(branches, is_trapped_branch)) {
    for (const Node& branch : branches) check_or_trap(binder, branch);
    return;
  }
  binder.diagnostics.error("or-trap"_code, std::ranges::find_if_not(branches, holds_xmatch)->range,
                           "AND binds tighter than OR, so this branch has no XMATCH and pairs "
                           "every row with every other",
                           "put the OR in brackets");
}

}  // namespace adql::binding
