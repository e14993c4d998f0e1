#include "dialects/builtin/builtin.h"

#include <iterator>
#include <mutex>

#include "adql/dialects/translate.h"
#include "base/text.h"

namespace adql {

std::vector<std::string> dialect_names() {
  std::vector<std::string> names;
  for (const BuiltinDialect& builtin : builtin_dialects) names.emplace_back(builtin.name);
  return names;
}

const Dialect& find_dialect(std::string_view name) {
  // Each is made at its first use, since reading all their templates would slow a cold start.
  constexpr std::size_t count = std::size(builtin_dialects);
  static std::array<std::once_flag, count> is_made;
  static std::array<Dialect, count> dialects;
  for (std::size_t i = 0; i < count; ++i) {
    if (builtin_dialects[i].name != name) continue;
    std::call_once(is_made[i], [i] { dialects[i] = builtin_dialects[i].make(); });
    return dialects[i];
  }
  const std::string hint = did_you_mean(name, dialect_names());
  throw Error("unknown-dialect"_code, "there is no dialect named " + std::string(name),
              hint.empty() ? "choose from " + join(dialect_names(), ", ") : hint);
}

}  // namespace adql
