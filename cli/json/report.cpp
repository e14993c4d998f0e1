#include "cli/json/report.h"

#include "base/json.h"

namespace adql::cli {

std::string report_json(const Report& report, const Diagnostics& warnings, const Error* failure) {
  Json json = {{"version", 1},
               {"ok", failure == nullptr},
               {"partial", report.is_partial()},
               {"rows_shipped", report.rows_shipped()},
               {"rows_received", report.rows_received()},
               {"steps", Json::array()},
               {"warnings", Json::array()}};
  for (const Report::Step& step : report.steps()) {
    json["steps"].push_back({{"name", step.name},
                             {"rows", step.rows},
                             {"shipped", step.shipped},
                             {"seconds", step.seconds}});
    if (step.unit != "rows") json["steps"].back()["unit"] = step.unit;
  }
  Diagnostics all = warnings;
  all.add(report.warnings(warnings));
  for (const Diagnostic& warning : all) json["warnings"].push_back(diagnostic_json(warning));
  if (failure) json["error"] = diagnostic_json(failure->diagnostic());
  return spell_json(json, 2);
}

}  // namespace adql::cli
