#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "plan/exec_plan.h"

namespace adql {

/// The plan with each node's bound tree written out as ADQL, as in a plan that was loaded. Every
/// format below does this for itself. Throws Error.
ExecPlan with_adql(const ExecPlan& plan);

/// Follows schema/xsd/plan.xsd. Any sub-plan can be written alone. The paths of tables are made
/// absolute, so that it runs from any folder. No format shows a password.
std::string plan_to_xml(const ExecPlan& plan);
std::string plan_to_json(const ExecPlan& plan);
std::string plan_to_text(const ExecPlan& plan);
std::string plan_to_svg(const ExecPlan& plan);

/// The XML for a plan that is sent to a node, in which no location is a path of this machine.
std::string plan_to_request(const ExecPlan& plan);

/// "xml" first, then the formats that are only to read.
std::vector<std::string> plan_format_names();
/// Throws std::invalid_argument for any other name.
std::string write_plan(const ExecPlan& plan, std::string_view format);

/// These validate the XML, and throw Error.
ExecPlan parse_plan(std::string_view xml, const std::string& file);
ExecPlan read_plan_file(const std::string& path);

}  // namespace adql
