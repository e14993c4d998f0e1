#include "compiler/functions/function_id.h"

#include <unordered_map>

namespace adql {

std::optional<FunctionId> FunctionId::find(std::string_view name) {
  static const auto by_name = [] {
    std::unordered_map<std::string_view, FunctionId> ids(count);
    for (std::size_t row = 1; row < count; ++row) ids.emplace(at(row).name(), at(row));
    return ids;
  }();
  const auto found = by_name.find(name);
  return found == by_name.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace adql
