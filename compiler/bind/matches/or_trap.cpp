// AND binds tighter than OR, so in `p OR q AND XMATCH(a, b) < 3` the branch p pairs every row of a
// with every row of b. With REGION in place of XMATCH, p takes rows from the whole sky.

#include <algorithm>

#include "compiler/bind/matches/matches.h"
#include "compiler/bind/regions/regions.h"

namespace adql::binding {
namespace {

bool holds_xmatch(const Node& node) {
  return node.kind == Kind::Xmatch ||
         (node.kind != Kind::Query && std::ranges::any_of(node.children, holds_xmatch));
}

/// As a test, and not as the STC-S argument of a function.
bool holds_region(const Node& node) {
  return is_region_call(node) || (node.kind != Kind::Query && node.kind != Kind::Function &&
                                  std::ranges::any_of(node.children, holds_region));
}

/// The branch of an OR that lacks what an unbracketed AND beside it has; or null.
const Node* escaping_branch(const Node& either, bool (*holds)(const Node&)) {
  const auto is_trapped = [&](const Node& branch) {
    return branch.kind == Kind::And && !branch.has(Flag::Bracketed) && holds(branch);
  };
  const auto escaping = std::ranges::find_if_not(either.children, holds);
  const bool trap = either.kind == Kind::Or && escaping != either.children.end() &&
                    std::ranges::any_of(either.children, is_trapped);
  return trap ? &*escaping : nullptr;
}

}  // namespace

void check_or_trap(Binder& binder, const Node& condition) {
  if (condition.kind != Kind::And && condition.kind != Kind::Or) return;
  if (const Node* branch = escaping_branch(condition, holds_xmatch)) {
    binder.diagnostics.error("or-trap"_code, branch->range,
                             "AND binds tighter than OR, so this branch has no XMATCH and pairs "
                             "every row with every other",
                             "put the OR in brackets");
    return;
  }
  if (const Node* branch = escaping_branch(condition, holds_region)) {
    binder.diagnostics.warning("region-or-trap"_code, branch->range,
                               "AND binds tighter than OR, so this branch has no REGION and takes "
                               "rows from the whole sky",
                               "put the OR in brackets");
  }
  for (const Node& branch : condition.children) check_or_trap(binder, branch);
}

}  // namespace adql::binding
