#pragma once

#include "adql/schema/catalog.h"
#include "base/json.h"

namespace adql {

/// A result's column, as batches and plans show it.
inline Json column_json(const Column& column) {
  Json json = object_json(4);
  json["name"] = column.name;
  json["type"] = to_string(column.type);
  if (!column.unit.empty()) json["unit"] = column.unit;
  if (!column.ucd.empty()) json["ucd"] = column.ucd;
  return json;
}

}  // namespace adql
