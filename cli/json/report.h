#pragma once

#include <string>

#include "adql/base/diagnostic.h"
#include "adql/runtime/rows/rows.h"

namespace adql::cli {

/// What --report writes. `warnings` are the compiler's; `failure` is null for a run that finished.
std::string report_json(const Report& report, const Diagnostics& warnings, const Error* failure);

}  // namespace adql::cli
