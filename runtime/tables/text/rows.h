#pragma once

#include <memory>

#include "runtime/tables/text/records.h"
#include "runtime/tables/text/scan.h"

namespace adql::text_table {

std::unique_ptr<RecordReader> open_rows(DiskFile& file, const Layout& layout,
                                        const std::string& name);
/// For a format that declares no types: a first pass over the rows infers them.
std::unique_ptr<TableReader> read_untyped(DiskFile& file, const Layout& layout,
                                          const TableBytes& input);
/// The remaining records, as rows.
std::unique_ptr<TableReader> read_rows(std::unique_ptr<RecordReader> records, TextSchema schema,
                                       const TableBytes& input);

}  // namespace adql::text_table
