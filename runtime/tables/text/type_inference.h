#pragma once

#include <span>

#include "runtime/tables/text/column_statistics.h"
#include "runtime/tables/text/scan.h"

namespace adql::text_table {

/// Gives each column the narrowest type that holds all its values, and the notation to read them.
/// Throws Error where a number could be read in two ways.
void infer_types(std::span<const ColumnStatistics> statistics, char delimiter,
                 const TableBytes& input, TextSchema& schema);

}  // namespace adql::text_table
