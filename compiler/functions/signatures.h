#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "adql/schema/catalog.h"
#include "compiler/functions/function_id.h"

namespace adql {

/// One way to call a built-in function.
struct Overload : UserFunction {
  bool repeats_last = false;  ///< The last parameter takes any number of arguments.

  bool takes(std::size_t arguments) const {
    return arguments == parameters.size() || (repeats_last && arguments > parameters.size());
  }
};

/// Its signatures as the registry writes them, each with the function's name in front.
std::vector<std::string> written_signatures(const Function& function);
/// The same, parsed.
const std::vector<Overload>& overloads_of(FunctionId function);

/// The manual's table of the functions that queries may call, in Markdown.
std::string function_table();

}  // namespace adql
