#include "runtime/executor/table_input.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "runtime/io/parallel.h"
#include "schema/loaded_names.h"
#include "schema/match_metadata.h"
#include "schema/overrides.h"

namespace adql {
namespace {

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

std::vector<std::unique_ptr<TableReader>> open_inputs(const std::vector<TableInput>& inputs,
                                                      std::size_t threads) {
  check_distinct_names(inputs);
  std::vector<std::unique_ptr<TableReader>> readers(inputs.size());
  for_each_in_parallel(inputs.size(), threads,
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

void add_file_table(Catalog& catalog, Table file) {
  std::erase_if(catalog.tables, [&](const auto& table) {
    return (equal_ignoring_case(table->schema, file.schema) ||
            (file.schema.empty() && table->in_default_schema)) &&
           equal_ignoring_case(table->name, file.name);
  });
  catalog.tables.push_back(std::make_shared<const Table>(std::move(file)));
}

ChosenColumns::ChosenColumns(TableReader& file, const TableUse& use, bool all)
    : file_(file), table_{.name = loaded_table_name(*use.table)} {
  const std::vector<Column>& columns = file.table().columns;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (all || use.columns.contains(columns[i].name)) positions_.push_back(i);
  }
  if (positions_.empty()) positions_.push_back(0);  // COUNT(*) uses none, but a table needs one.
  for (const std::size_t position : positions_) {
    Column& column = table_.columns.emplace_back(columns[position]);
    column.name = loaded_column_name(*use.table, column.name);
  }
  file.want_only(positions_);
}

bool ChosenColumns::next_batch(Batch& batch) {
  Batch whole;
  if (!file_.next_batch(whole)) return false;
  batch = {whole.rows};
  for (const std::size_t position : positions_) batch.columns.push_back(whole.columns[position]);
  return true;
}

}  // namespace adql
