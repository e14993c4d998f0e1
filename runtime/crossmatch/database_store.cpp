#include <fmt/core.h>

#include <algorithm>
#include <mutex>

#include "plan/passwords.h"
#include "runtime/crossmatch/store_kinds.h"
#include "runtime/engines/database.h"
#include "runtime/rows/spool.h"

namespace adql::crossmatch {
namespace {

class DatabaseStore final : public Store {
 public:
  DatabaseStore(const std::string& url, const Cancellation& cancellation)
      : Store(url, url, cancellation) {}

  bool has(const std::string& table) override { return !database().column_names(table).empty(); }

  std::int64_t count(const std::string& table) override { return count_of("*", table); }

  std::int64_t count_distinct(const std::string& table, const std::string& column) override {
    return count_of("DISTINCT " + dialect().quote(column), table);
  }

  void create(const std::string& table, const std::vector<Column>& columns) override {
    with_staged(*Spool({.columns = columns}, 0).read(),
                {fmt::format(fmt::runtime(dialect().storage.create), name_of(table), "adql_staged",
                             database().declare_columns(columns))});
  }

  void drop(const std::string& table) override {
    if (has(table)) database().execute("DROP TABLE " + name_of(table));
  }

  void rename(const std::string& from, const std::string& to) override {
    const Dialect::Storage& storage = dialect().storage;
    database().execute(
        fmt::format(fmt::runtime(storage.rename), name_of(from), dialect().quote(to)));
    database().execute(fmt::format(fmt::runtime(storage.analyse), name_of(to)));
  }

  void fill(const std::string& table, RowReader& rows) override {
    with_staged(rows, {insertion(table, staged_rows)});
  }

  bool fill(const std::string& table, const ExecPlan& plan) override {
    const bool runs_here = plan.node.replicas == std::vector{without_password(url())} &&
                           plan.children.empty() && plan.node.files.empty() &&
                           plan.sql.setup.empty() && plan.skipped.empty() &&
                           std::ranges::count(plan.columns, Type::Opaque, &Column::type) == 0;
    if (runs_here) database().execute(insertion(table, plan.sql.query));
    return runs_here;
  }

  void add_tile(const std::string& table, RowReader* rows, const std::string& join,
                std::size_t tile) override {
    // Tiles are matched at once, but stored in turn.
    const std::unique_ptr<RowReader> matched =
        rows != nullptr ? Spool(*rows, std::size_t{32} << 20U).read() : nullptr;
    const std::lock_guard lock(mutex_);
    if (!matched) return database().execute(note_of_tile(join, tile));
    with_staged(*matched, {note_of_tile(join, tile), insertion(table, staged_rows)});
  }

 private:
  static constexpr std::string_view staged_rows = "SELECT * FROM adql_staged";

  const Dialect& dialect() { return database().dialect(); }
  std::string name_of(const std::string& table) { return database().name_of(table); }

  std::int64_t count_of(const std::string& what, const std::string& table) {
    const std::string query = fmt::format("SELECT COUNT({}) FROM {}", what, name_of(table));
    return integer_in(database().select(query, {{.type = Type::BigInt}})[0][0]);
  }

  std::string insertion(const std::string& table, std::string_view query) {
    return fmt::format("INSERT INTO {} {}", name_of(table), query);
  }

  /// Runs `statements` as one transaction, with `rows` in the temporary table adql_staged.
  void with_staged(RowReader& rows, const std::vector<std::string>& statements) {
    Table staged{.name = "adql_staged", .columns = rows.table().columns};
    for (Column& column : staged.columns) {
      if (column.type == Type::Boolean) column.type = Type::SmallInt;  // As queries give it.
    }
    try {
      database().load(staged, rows);
      database().transact(statements);
    } catch (const Error&) {
      database().unload(staged);
      throw;
    }
    database().unload(staged);
  }

  std::mutex mutex_;
};

}  // namespace

std::unique_ptr<Store> open_database_store(const std::string& url,
                                           const Cancellation& cancellation) {
  return std::make_unique<DatabaseStore>(url, cancellation);
}

}  // namespace adql::crossmatch
