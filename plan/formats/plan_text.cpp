#include <fmt/core.h>

#include "adql/plan/exec_plan.h"
#include "plan/formats/summary.h"

namespace adql {
namespace {

/// `branch` leads to the first line, and `stem` runs beside the others.
void append_plan(std::string& text, const ExecPlan& plan, const std::string& branch,
                 const std::string& stem) {
  text += fmt::format("{}{} at {} ({}): {}\n", branch, plan.name, node_label(plan.node),
                      plan.node.dialect, planning::amount_of(plan.estimate));
  const std::string margin = stem + (plan.children.empty() ? "   " : "|  ");
  for (const std::string& line : planning::remarks_on(plan)) {
    text.append(margin).append("-- ").append(line).append("\n");
  }
  for (const std::string& line : planning::lines_of(plan.adql)) {
    text.append(margin).append(line).append("\n");
  }
  for (const ExecPlan& child : plan.children) {
    const bool last = &child == &plan.children.back();
    append_plan(text, child, stem + (last ? "`- " : "+- "), stem + (last ? "   " : "|  "));
  }
}

}  // namespace

std::string plan_to_text(const ExecPlan& plan) {
  std::string text;
  append_plan(text, with_adql(plan), "", "");
  return text;
}

}  // namespace adql
