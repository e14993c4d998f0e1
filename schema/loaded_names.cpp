#include "schema/loaded_names.h"

#include "base/text.h"

namespace adql {

std::string loaded_column_name(const Table& table, const std::string& name) {
  if (!table.temporary) return name;
  int twins = 0;
  for (const Column& column : table.columns) {
    if (column.name == name) return twins == 0 ? name : name + "#" + std::to_string(twins + 1);
    if (equal_ignoring_case(column.name, name)) ++twins;
  }
  return name;
}

}  // namespace adql
