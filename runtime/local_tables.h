#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "compiler/bound/table_uses.h"
#include "runtime/engines/engine.h"
#include "runtime/report.h"
#include "runtime/tables/tables.h"

namespace adql {

/// Rows of the user's own, to be queried as the table `name`.
struct TableInput {
  std::string name;
  std::function<std::unique_ptr<TableReader>()> open;
};

TableInput file_input(std::string name, std::string location, ReadOptions options = {});

/// Opening a CSV file reads it through, to find its types, so each core takes a share.
std::vector<std::unique_ptr<TableReader>> open_inputs(const std::vector<TableInput>& inputs);

/// What a query sees of an input: a temporary table, with its match metadata filled in.
Table local_table(const std::string& name, const TableReader& reader);

/// The user's tables, which go into an engine when a query first needs them.
class LocalTables {
 public:
  /// Opens the inputs. Each is read once, so without `all_columns` a table keeps only
  /// the columns that its first query uses.
  LocalTables(const std::vector<TableInput>& inputs, bool all_columns);

  std::vector<Table> tables() const;

  /// Loads those of `uses` that are ours and are not loaded yet. The engine is always the same one.
  void load(const std::vector<TableUse>& uses, Engine& engine, bool ships,
            const Cancellation& cancellation, Report& report);

 private:
  struct Entry {
    Table table;
    std::unique_ptr<TableReader> reader;  ///< Null once it has been read.
    std::exception_ptr failure;
  };

  std::vector<Entry> entries_;
  bool all_columns_;
};

}  // namespace adql
