#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "adql/runtime/run.h"
#include "compiler/bound/table_uses.h"
#include "runtime/rows/batches.h"

namespace adql {

/// Opening a CSV file reads it through, to find its types, so files are opened in parallel.
std::vector<std::unique_ptr<TableReader>> open_inputs(const std::vector<TableInput>& inputs,
                                                      std::size_t threads);

/// What a query sees of an input: a temporary table, with its match metadata filled in.
Table local_table(const std::string& name, const TableReader& reader);

/// A file hides the table that its name would find, as a temporary table does in SQL.
void add_file_table(Catalog& catalog, Table file);

/// A file's rows as the SQL for `use` expects to find them in the engine: under its names, and with
/// only the columns that it reads, or else with `all`.
class ChosenColumns final : public BatchReader<> {
 public:
  ChosenColumns(TableReader& file, const TableUse& use, bool all);

  const Table& table() const override { return table_; }
  /// Of those columns in the file.
  const std::vector<std::size_t>& positions() const { return positions_; }
  bool next_batch(Batch& batch) override;

 private:
  TableReader& file_;
  Table table_;
  std::vector<std::size_t> positions_;
};

}  // namespace adql
