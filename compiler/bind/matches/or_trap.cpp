// AND binds tighter than OR, so in `p OR q AND XMATCH(a, b) < 3` the branch p pairs every row of a
// with every row of b. With REGION in place of XMATCH, p takes rows from the whole sky.

#include <algorithm>
#include <sstream>

#include "adql/compiler/syntax/format.h"
#include "compiler/bind/matches.h"
#include "compiler/bind/regions.h"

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

using Holds = bool (*)(const Node&);

auto is_bare_and_with(Holds holds) {
  return [holds](const Node& branch) {
    return branch.kind == Kind::And && !branch.has(Flag::Bracketed) && holds(branch);
  };
}

/// "write (p OR q) AND XMATCH(a, b) < 3", on one line.
std::string bracketing_hint(Node either, Holds holds) {
  Node& trapped = *std::ranges::find_if(either.children, is_bare_and_with(holds));
  Node meant{.kind = Kind::And};
  for (const Node& part : trapped.children) {
    if (holds(part)) meant.children.push_back(part);
  }
  std::erase_if(trapped.children, holds);
  if (trapped.children.empty()) return "put the branches in brackets";
  if (trapped.children.size() == 1) trapped = Node(trapped.children.front());
  meant.children.insert(meant.children.begin(), std::move(either));

  std::istringstream lines(to_adql(meant));
  std::string hint = "write";
  for (std::string line; std::getline(lines >> std::ws, line);) hint += " " + line;
  return hint;
}

/// The branch of an OR that lacks what an unbracketed AND beside it has; or null.
const Node* escaping_branch(const Node& either, Holds holds) {
  const auto escaping = std::ranges::find_if_not(either.children, holds);
  const bool trap = either.kind == Kind::Or && escaping != either.children.end() &&
                    std::ranges::any_of(either.children, is_bare_and_with(holds));
  return trap ? &*escaping : nullptr;
}

}  // namespace

void check_or_trap(Binder& binder, const Node& condition) {
  if (condition.kind != Kind::And && condition.kind != Kind::Or) return;
  if (const Node* branch = escaping_branch(condition, holds_xmatch)) {
    binder.diagnostics.error("or-trap"_code, branch->range,
                             "AND binds tighter than OR, so this branch has no XMATCH and pairs "
                             "every row with every other",
                             bracketing_hint(condition, holds_xmatch));
    return;
  }
  if (const Node* branch = escaping_branch(condition, holds_region)) {
    binder.diagnostics.error("region-or-trap"_code, branch->range,
                             "AND binds tighter than OR, so this branch has no REGION and takes "
                             "rows from the whole sky",
                             bracketing_hint(condition, holds_region));
  }
  for (const Node& branch : condition.children) check_or_trap(binder, branch);
}

}  // namespace adql::binding
