#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "adql/dialects/translate.h"

namespace adql {

/// Every pass that a query goes through for this dialect, in order. The first is "bind".
std::vector<std::string_view> pass_names(const Dialect& dialect);

/// Like translate(), but it stops after the pass named, and `sql` is the bound tree at that point.
Translation dump_after(std::string_view pass, std::string_view query, const Dialect& dialect,
                       const CompileOptions& options);

/// Lowers a program and makes up for all that the engine lacks, so that it can be printed. Gives
/// the names of the Dialect::settings that its script needs. Throws Error.
std::vector<std::string> rewrite_for_dialect(bound::Program& program, const Dialect& dialect,
                                             Context& context);

}  // namespace adql
