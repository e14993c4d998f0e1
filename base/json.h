#pragma once

// nlohmann's header is slow to compile, so only folders that write JSON include this.

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <string>

#include "adql/base/diagnostic.h"
#include "adql/base/value.h"

namespace adql {

using Json = nlohmann::ordered_json;

/// An empty object with room for its members. One that has to grow copies all that it holds.
inline Json object_json(std::size_t most_members) {
  Json json = Json::object();
  json.get_ref<Json::object_t&>().reserve(most_members);
  return json;
}

inline Json number_json(double number, Type type) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number > 0 ? "Infinity" : "-Infinity";
  // A REAL shows the digits that it has in a CSV file: 1.1, not 1.100000023841858.
  return type == Type::Real ? std::stod(fmt::format("{}", static_cast<float>(number))) : number;
}

inline Json cell_json(const Value& cell, Type type) {
  if (const auto* integer = std::get_if<std::int64_t>(&cell)) return *integer;
  if (const auto* huge = std::get_if<std::uint64_t>(&cell)) return *huge;
  if (const auto* number = std::get_if<double>(&cell)) return number_json(*number, type);
  if (const auto* text = std::get_if<std::string>(&cell)) return *text;
  return nullptr;
}

inline Json diagnostic_json(const Diagnostic& diagnostic) {
  Json json = object_json(7);
  json["severity"] = to_string(diagnostic.severity);
  json["code"] = diagnostic.code;
  json["message"] = diagnostic.message;
  json["line"] = diagnostic.range.line;
  json["column"] = diagnostic.range.column;
  if (!diagnostic.hint.empty()) json["hint"] = diagnostic.hint;
  if (!diagnostic.file.empty()) json["file"] = diagnostic.file;
  return json;
}

/// With no indent it is one line.
inline std::string spell_json(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace adql
