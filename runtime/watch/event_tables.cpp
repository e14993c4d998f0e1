#include "runtime/watch/event_tables.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "plan/event_columns.h"
#include "plan/passwords.h"
#include "runtime/tables/memory/listed_rows.h"

namespace adql::watch {
namespace {

/// A query that watches another table of events may select its watch_ columns. Ours replace them.
ListedRows rows_for_table(const std::vector<const Event*>& events, const GroupShape& shape,
                          std::int64_t source) {
  Table table{.name = "adql_events",
              .columns = {{"watch_sequence", Type::BigInt},
                          {"watch_source", Type::BigInt},
                          {"watch_name", Type::Text}}};
  auto rows = std::make_shared<std::vector<Row>>();
  for (const Event* event : events) rows->push_back({event->sequence, source, event->name});
  for (std::size_t i = 0; i < shape.columns.size(); ++i) {
    Column column = shape.columns[i];
    if (is_event_column(column.name)) continue;
    if (!is_numeric(column.type) && column.type != Type::Timestamp) column.type = Type::Text;
    table.columns.push_back(std::move(column));
    for (std::size_t row = 0; row < events.size(); ++row)
      (*rows)[row].push_back(events[row]->row[i]);
  }
  return {std::move(table), std::move(rows)};
}

const std::string& url_of_database(const std::string& url) {
  if (can_store_tables(url)) return url;
  throw Error("bad-url"_code, fmt::format("{} takes no events", without_password(url)),
              "give a PostgreSQL, MySQL or SQLite database");
}

/// A server would round a fraction to fit, and say nothing.
void check_columns(const std::string& table, const std::vector<Column>& existing,
                   const std::vector<Column>& wanted) {
  for (const Column& column : wanted) {
    const auto found = std::ranges::find(existing, column.name, &Column::name);
    if (found != existing.end() && !(is_integer(found->type) && is_floating(column.type))) continue;
    throw Error("table-exists"_code,
                fmt::format("the table {} has no column {} that takes {}", table, column.name,
                            to_string(column.type)),
                "alter the table, or give another with --into-table");
  }
}

}  // namespace

EventTables::EventTables(const Executor& executor, const std::string& url, std::int64_t source,
                         const Cancellation& cancellation)
    : source_(source), database_(url_of_database(url), executor, cancellation) {
  // A user who may only insert would be refused even CREATE TABLE IF NOT EXISTS.
  for (const auto& table : database_.catalog().tables) {
    if (table->in_default_schema) existing_[table->name] = table->columns;
  }
}

void EventTables::require_none_after(const std::string& table, std::int64_t issued) {
  if (std::ranges::count(database_.column_names(table), "watch_source") == 0) return;
  const std::string query = fmt::format(
      "SELECT watch_sequence FROM {} WHERE watch_sequence > {} AND watch_source = {} "
      "ORDER BY watch_sequence DESC LIMIT 1",
      database_.name_of(table), issued, source_);
  const std::vector<Row> later = database_.select(query, {{"watch_sequence", Type::BigInt}});
  if (later.empty()) return;
  throw Error("stale-watch-state"_code,
              fmt::format("the table {} has this state's event {}, but the state had got only to "
                          "{}, so it is a restored or second copy",
                          table, std::get<std::int64_t>(later[0][0]), issued),
              "use the newest copy of the folder; or rename the table, and a new one gets every "
              "event since this copy was made");
}

void EventTables::insert(const std::string& table, const GroupShape& shape,
                         const std::vector<const Event*>& events) {
  if (table.size() > database_.dialect().longest_name) {
    throw Error("bad-watch-name"_code, fmt::format("{} is too long a name for a table", table),
                "give another with --into-table");
  }
  const std::string name = database_.name_of(table);
  ListedRows rows = rows_for_table(events, shape, source_);
  const Table& staged = rows.table();
  std::vector<std::string> columns;
  for (const Column& column : staged.columns)
    columns.push_back(database_.dialect().quote(column.name));

  database_.unload(staged);
  database_.load(staged, rows);
  const auto [existing, is_new] = existing_.try_emplace(table, staged.columns);
  const Dialect::Storage& storage = database_.dialect().storage;
  if (is_new) {
    database_.execute(fmt::format(fmt::runtime(storage.create_numbered), name, "watch_row",
                                  staged.name, database_.declare_columns(staged.columns),
                                  "UNIQUE (watch_sequence, watch_source)"));
  }
  if (storage.enforces_types) check_columns(table, existing->second, staged.columns);
  // The same statement of a process that was killed may still commit, hence skip_conflicts.
  database_.execute(fmt::format(
      "INSERT INTO {0} ({1}) SELECT {1} FROM {2} AS fresh WHERE NOT EXISTS (SELECT 1 FROM {0} AS "
      "sent WHERE sent.watch_sequence = fresh.watch_sequence AND sent.watch_source = "
      "fresh.watch_source) ORDER BY watch_sequence{3}",
      name, join(columns, ", "), staged.name, storage.skip_conflicts));
}

}  // namespace adql::watch
