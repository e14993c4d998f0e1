#pragma once

#include <functional>
#include <memory>

#include "adql/runtime/tables/tables.h"

namespace adql {

/// For a format that declares its types. None has one for all HUGEINTs or DECIMALs, so the rows
/// wait until it is known which type holds each such column exactly. The writer that `open` makes
/// gets HUGEINT only for unsigned integers, and DECIMAL only for numbers that nothing but text
/// holds.
std::unique_ptr<TableWriter> with_plainest_types(
    Table table, std::function<std::unique_ptr<TableWriter>(const Table&)> open);

}  // namespace adql
