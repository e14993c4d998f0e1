#pragma once

#include <string>
#include <string_view>

#include "plan/exec_plan.h"

namespace adql {

/// Follows schema/xsd/plan.xsd. Any sub-plan can be written alone. No format shows a password.
std::string plan_to_xml(const ExecPlan& plan);
std::string plan_to_json(const ExecPlan& plan);
std::string plan_to_text(const ExecPlan& plan);
std::string plan_to_svg(const ExecPlan& plan);

/// These validate the XML, and throw Error.
ExecPlan parse_plan(std::string_view xml, const std::string& file);
ExecPlan read_plan_file(const std::string& path);

}  // namespace adql
