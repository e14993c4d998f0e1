#include <stdexcept>

#include "adql/plan/exec_plan.h"
#include "base/stack.h"
#include "base/text.h"
#include "plan/bound_query.h"
#include "plan/writer/adql_writer.h"

namespace adql {
namespace {

struct PlanFormat {
  std::string_view name;
  std::string (*write)(const ExecPlan&);
};

constexpr PlanFormat plan_formats[] = {
    {"xml", plan_to_xml}, {"text", plan_to_text}, {"json", plan_to_json}, {"svg", plan_to_svg}};

void write_adql(ExecPlan& plan) {
  if (is_bound(plan)) {
    const bound::Program& program = plan.tree->program;
    planning::require_columns(program);
    planning::AdqlWriter writer(program);
    plan.adql = writer.script(program.definitions, program.result);
    for (const bound::ExprPtr& target : plan.tree->batch_targets) {
      if (plan.batching) plan.batching->targets.push_back(writer.value(target));
    }
  }
  plan.tree.reset();
  for (ExecPlan& child : plan.children) write_adql(child);
}

}  // namespace

ExecPlan with_adql(const ExecPlan& plan) {
  if (stack_is_short()) return on_large_stack([&] { return with_adql(plan); });
  ExecPlan written = plan;
  write_adql(written);
  return written;
}

std::vector<std::string> plan_format_names() {
  std::vector<std::string> names;
  for (const PlanFormat& format : plan_formats) names.emplace_back(format.name);
  return names;
}

std::string write_plan(const ExecPlan& plan, std::string_view format) {
  for (const PlanFormat& known : plan_formats) {
    if (known.name == format) return known.write(plan);
  }
  throw std::invalid_argument("a plan's format is one of " + join(plan_format_names(), ", ") +
                              "; not " + std::string(format));
}

}  // namespace adql
