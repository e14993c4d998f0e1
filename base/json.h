#pragma once

// nlohmann's header is slow to compile, so only folders that write JSON include this.

#include <nlohmann/json.hpp>
#include <string>

#include "base/diagnostic.h"

namespace adql {

using Json = nlohmann::ordered_json;

inline Json diagnostic_json(const Diagnostic& diagnostic) {
  Json json = {{"severity", to_string(diagnostic.severity)},
               {"code", diagnostic.code},
               {"message", diagnostic.message},
               {"line", diagnostic.range.line},
               {"column", diagnostic.range.column}};
  if (!diagnostic.hint.empty()) json["hint"] = diagnostic.hint;
  if (!diagnostic.file.empty()) json["file"] = diagnostic.file;
  return json;
}

/// With no indent it is one line.
inline std::string spell_json(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace adql
