#include "runtime/serve/backend/stored_tap_schema.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "plan/writer/adql_writer.h"
#include "runtime/serve/backend/exchange.h"
#include "runtime/serve/backend/tap_schema.h"
#include "runtime/tables/common/cells.h"
#include "schema/tableset.h"

namespace adql::serve {
namespace {

/// A row's cells as text, by their columns' names in lower case. One that is missing is empty.
using StoredRecord = std::map<std::string, std::string>;

const Table* find_schema_table(const Catalog& catalog, const std::string& name) {
  for (const auto& table : catalog.tables) {
    if (equal_ignoring_case(table->schema, tap_schema_name) &&
        equal_ignoring_case(table->name, name))
      return table.get();
  }
  return nullptr;
}

/// In the order of the column `rank`, where it has values.
std::vector<StoredRecord> read_records(Executor& executor, const Table& table, const char* rank) {
  const Planning planning =
      plan("SELECT * FROM " + planning::adql_name(table), executor.federation());
  throw_if_failed(planning.diagnostics);
  const std::vector<Column>& columns = planning.plan.columns;
  const Cancellation never;
  Report report;
  std::vector<StoredRecord> records;
  for (const Row& row : all_rows(*executor.run(planning.plan, never, report))) {
    StoredRecord& record = records.emplace_back(StoredRecord{{rank, ""}});
    for (std::size_t i = 0; i < row.size(); ++i)
      append_cell(record[to_lower(columns[i].name)], row[i], columns[i].type);
  }
  std::ranges::stable_sort(records, {}, [&](const StoredRecord& record) {
    return parse_integer(record.at(rank)).value_or(INT64_MAX);
  });
  return records;
}

XmlElement column_from(StoredRecord& record) {
  XmlElement column{"column"};
  column.add("name", record["column_name"]);
  for (const char* key : {"description", "unit", "ucd", "utype"}) column.add(key, record[key]);
  // TAP 1.0 has only a number for the size.
  const std::string size = record.contains("arraysize")                    ? record["arraysize"]
                           : parse_integer(record["size"]).value_or(1) > 1 ? "*"
                                                                           : "";
  column.add("dataType", record["datatype"])
      .set_if_any("arraysize", size)
      .set_if_any("extendedType", record["xtype"]);
  return column;
}

}  // namespace

std::optional<Catalog> read_stored_tap_schema(Executor& executor) {
  const Archive* own = executor.federation().find("");
  if (own == nullptr || own->node.replicas.empty() || is_service(own->node)) return std::nullopt;
  const Table* tables = find_schema_table(own->catalog, "tables");
  const Table* columns = find_schema_table(own->catalog, "columns");
  if (tables == nullptr || columns == nullptr) return std::nullopt;

  std::map<std::string, std::vector<XmlElement>> columns_by_table;
  for (StoredRecord& record : read_records(executor, *columns, "column_index"))
    columns_by_table[to_lower(record["table_name"])].push_back(column_from(record));
  Catalog catalog{.complete = true};
  for (StoredRecord& record : read_records(executor, *tables, "table_index")) {
    if (equal_ignoring_case(record["schema_name"], tap_schema_name)) continue;
    XmlElement table{.name = "table", .children = columns_by_table[to_lower(record["table_name"])]};
    table.add("name", record["table_name"]);
    table.add("description", record["description"]);
    catalog.tables.push_back(table_from_xml(table, record["schema_name"]));
  }
  return catalog;
}

}  // namespace adql::serve
