#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "adql/runtime/run.h"
#include "compiler/bound/table_uses.h"

namespace adql {

/// Opening a CSV file reads it through, to find its types, so files are opened in parallel.
std::vector<std::unique_ptr<TableReader>> open_inputs(const std::vector<TableInput>& inputs);

/// What a query sees of an input: a temporary table, with its match metadata filled in.
Table local_table(const std::string& name, const TableReader& reader);

/// A file hides the table that its name would find, as a temporary table does in SQL.
void add_file_table(Catalog& catalog, Table file);

/// The file's rows as the SQL for `use` expects to find them in the engine: under its names, and
/// with only the columns that it reads, or else with `all`.
std::unique_ptr<RowReader> columns_to_load(TableReader& file, const TableUse& use, bool all);

}  // namespace adql
