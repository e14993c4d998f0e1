#pragma once

#include <memory>

#include "runtime/tables/text/records.h"
#include "runtime/tables/text/survey.h"

namespace adql::text_table {

/// The remaining records, as rows.
std::unique_ptr<TableReader> read_rows(std::unique_ptr<RecordReader> records, Contents contents);

}  // namespace adql::text_table
