#include "runtime/local_tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "base/text.h"
#include "runtime/parallel.h"
#include "runtime/read_ahead.h"
#include "schema/loaded_names.h"
#include "schema/match_metadata.h"
#include "schema/overrides.h"

namespace adql {
namespace {

/// Some of a file's columns.
class ChosenColumns : public RowReader {
 public:
  ChosenColumns(TableReader& source, const Table& whole, std::vector<std::size_t> positions)
      : source_(source),
        table_{.name = loaded_table_name(whole)},
        positions_(std::move(positions)) {
    for (const std::size_t position : positions_) table_.columns.push_back(whole.columns[position]);
    source.want_only(positions_);
  }

  /// Gives the columns the names that SQL compiled against `compiled` has for them.
  void rename_for(const Table& compiled) {
    for (Column& column : table_.columns) column.name = loaded_column_name(compiled, column.name);
  }

  const Table& table() const override { return table_; }

  bool next(Row& row) override {
    if (!source_.next(whole_row_)) return false;
    row.resize(positions_.size());
    for (std::size_t i = 0; i < row.size(); ++i) row[i].swap(whole_row_[positions_[i]]);
    return true;
  }

 private:
  TableReader& source_;
  Table table_;
  std::vector<std::size_t> positions_;
  Row whole_row_;
};

std::vector<std::size_t> positions_to_load(const Table& table, const TableUse& use, bool all) {
  std::vector<std::size_t> positions;
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    if (all || use.columns.contains(table.columns[i].name)) positions.push_back(i);
  }
  if (positions.empty()) positions.push_back(0);  // COUNT(*) uses none, but a table needs one.
  return positions;
}

void check_distinct_names(const std::vector<TableInput>& inputs) {
  std::set<std::string> names;
  for (const TableInput& input : inputs) {
    if (!names.insert(to_lower(loaded_table_name(table_named(input.name)))).second) {
      throw Error("table-given-twice"_code, fmt::format("two files are named {}", input.name));
    }
  }
}

}  // namespace

TableInput file_input(std::string name, std::string location, ReadOptions options) {
  return {std::move(name), [location = std::move(location), options = std::move(options)] {
            return open_table(location, options);
          }};
}

std::vector<std::unique_ptr<TableReader>> open_inputs(const std::vector<TableInput>& inputs) {
  check_distinct_names(inputs);
  std::vector<std::unique_ptr<TableReader>> readers(inputs.size());
  for_each_in_parallel(inputs.size(), std::thread::hardware_concurrency(),
                       [&](std::size_t i) { readers[i] = inputs[i].open(); });
  return readers;
}

Table local_table(const std::string& name, const TableReader& reader) {
  Table table = reader.table();
  const Table named = table_named(name);
  table.schema = named.schema;
  table.name = named.name;
  table.temporary = true;
  table.in_default_schema = table.schema.empty();
  discover_match_metadata(table);
  return table;
}

LocalTables::LocalTables(const std::vector<TableInput>& inputs, bool all_columns)
    : all_columns_(all_columns) {
  for (std::unique_ptr<TableReader>& reader : open_inputs(inputs)) {
    Table table = local_table(inputs[entries_.size()].name, *reader);
    entries_.push_back({std::move(table), std::move(reader), {}});
  }
}

std::vector<Table> LocalTables::tables() const {
  std::vector<Table> tables;
  tables.reserve(entries_.size());
  for (const Entry& entry : entries_) tables.push_back(entry.table);
  return tables;
}

void LocalTables::load(const std::vector<TableUse>& uses, Engine& engine, bool ships,
                       const Cancellation& cancellation, Report& report) {
  for (const TableUse& use : uses) {
    const auto entry = std::ranges::find_if(entries_, [&](const Entry& candidate) {
      return candidate.table.schema == use.table->schema && candidate.table.name == use.table->name;
    });
    if (entry == entries_.end()) continue;
    if (entry->failure) std::rethrow_exception(entry->failure);
    const std::unique_ptr<TableReader> file = std::move(entry->reader);
    if (!file) continue;

    Report::Timer timer(report, "load " + entry->table.name, ships);
    ChosenColumns chosen(*file, entry->table, positions_to_load(entry->table, use, all_columns_));
    chosen.rename_for(*use.table);
    try {
      const std::unique_ptr<RowReader> ahead = read_ahead(chosen);
      CountedRows counted(*ahead, timer);
      engine.load(chosen.table(), counted, cancellation);
    } catch (const Error&) {
      entry->failure = std::current_exception();
      engine.unload(chosen.table());
      throw;
    }
    if (file->truncated()) {
      report.mark_partial(
          "truncated-input"_code,
          fmt::format("table {} lacks rows: its service cut it short", entry->table.name));
    }
  }
}

}  // namespace adql
