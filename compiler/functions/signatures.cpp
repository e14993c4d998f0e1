#include "compiler/functions/signatures.h"

#include <fmt/core.h>

#include <array>
#include <mutex>

#include "adql/schema/metadata.h"
#include "base/text.h"
#include "schema/lists.h"

namespace adql {

std::vector<std::string> written_signatures(const Function& function) {
  const std::string name =
      function.origin == Origin::Ivoa ? std::string(function.name) : to_upper(function.name);
  std::vector<std::string> signatures = split_list(function.signatures, '|');
  for (std::string& signature : signatures) signature.insert(0, name);
  return signatures;
}

const std::vector<Overload>& overloads_of(FunctionId function) {
  // Each is parsed at its first use, so that a run of one query parses few.
  static std::array<std::once_flag, FunctionId::count> parsed;
  static std::array<std::vector<Overload>, FunctionId::count> overloads;
  std::call_once(parsed[function.row()], [&] {
    for (const std::string& written : written_signatures(function.info())) {
      const std::string fixed = replace_all(written, ", ...", "");
      overloads[function.row()].push_back({parse_signature(fixed), fixed != written});
    }
  });
  return overloads[function.row()];
}

std::string function_table() {
  std::string table = "| Function | Gives | From |\n|---|---|---|\n";
  for (const Function& function : function_registry) {
    if (function.origin == Origin::Internal) continue;
    const std::string_view other = function.traits.same_as;
    const bool is_spelling = function.description.empty();
    table += fmt::format(
        "| `{}` | {} | {} |\n",
        is_spelling ? to_upper(function.name) : join(written_signatures(function), "`<br>`"),
        is_spelling ? fmt::format("The same as `{}`.", to_upper(other)) : function.description,
        function.origin == Origin::Standard ? "ADQL"
        : function.origin == Origin::Ivoa   ? "IVOA"
                                            : "adqlc");
  }
  return table;
}

}  // namespace adql
