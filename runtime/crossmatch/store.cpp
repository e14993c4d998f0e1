#include "runtime/crossmatch/store.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/passwords.h"
#include "plan/sources/table_names.h"
#include "plan/tiles/step.h"
#include "runtime/engines/database.h"
#include "runtime/executor/destination.h"
#include "runtime/executor/spool.h"
#include "runtime/run.h"

namespace adql::crossmatch {
namespace {

constexpr std::int64_t store_version = 1;
constexpr std::string_view sqlite_scheme = "sqlite:";

std::vector<Column> columns_of_types(const std::vector<Type>& types) {
  std::vector<Column> columns;
  columns.reserve(types.size());
  for (const Type type : types) columns.push_back({.type = type});
  return columns;
}

std::vector<JoinRecord> read_records(Engine& engine, const std::string& table,
                                     const Cancellation& cancellation) {
  const std::string query =
      "SELECT version, name, checksum, state, row_count, pairs, release_1, release_2 FROM " + table;
  const std::vector<Column> columns =
      columns_of_types({Type::BigInt, Type::Text, Type::Text, Type::BigInt, Type::BigInt,
                        Type::Text, Type::Text, Type::Text});
  std::vector<JoinRecord> records;
  for (const Row& row : all_rows(*engine.query(query, columns, cancellation))) {
    if (integer_in(row[0]) != store_version) {
      throw Error(
          "bad-store"_code,
          fmt::format("the store's record of {} is of version {}, and this program reads {}",
                      text_in(row[1]), integer_in(row[0]), store_version));
    }
    records.push_back({text_in(row[1]),
                       text_in(row[2]),
                       static_cast<JoinRecord::State>(integer_in(row[3])),
                       integer_in(row[4]),
                       text_in(row[5]),
                       {text_in(row[6]), text_in(row[7])}});
  }
  return records;
}

std::unique_ptr<Engine> connect_to_store(const std::string& url, const Cancellation& cancellation) {
  // connect() opens a SQLite file only to read, so that one is attached instead.
  if (url.starts_with(sqlite_scheme)) return embedded_engine();
  if (url.find("+http") == std::string::npos) return connect(url, cancellation);
  throw Error("bad-store"_code, "a store must be a PostgreSQL, MySQL or SQLite database");
}

}  // namespace

Store::Store(std::string url, const Cancellation& cancellation)
    : url_(std::move(url)),
      cancellation_(cancellation),
      is_sqlite_(url_.starts_with(sqlite_scheme)),
      engine_(connect_to_store(url_, cancellation)),
      dialect_(find_dialect(engine_->dialect())) {
  if (is_sqlite_)
    execute(fmt::format("ATTACH {} AS store", literal(url_.substr(sqlite_scheme.size()))));
  if (!has("adqlc_tiles")) {
    execute(fmt::format(
        "CREATE TABLE IF NOT EXISTS {} (name VARCHAR(64) NOT NULL PRIMARY KEY, version INTEGER, "
        "checksum TEXT, state INTEGER, row_count BIGINT, pairs TEXT, release_1 TEXT, release_2 "
        "TEXT)",
        qualified("adqlc_joins")));
    execute(fmt::format(
        "CREATE TABLE IF NOT EXISTS {} (name VARCHAR(64) NOT NULL, tile BIGINT NOT NULL, "
        "PRIMARY KEY (name, tile))",
        qualified("adqlc_tiles")));
  }
}

std::string Store::qualified(const std::string& table) const {
  return (is_sqlite_ ? "store." : "") + dialect_.quote(table);
}

std::string Store::literal(const std::string& text) const {
  return dialect_.text_literal(text);
}

void Store::execute(const std::string& statement) {
  engine_->execute(statement, cancellation_);
}

void Store::transact(const std::vector<std::string>& statements) {
  if (statements.size() == 1) return execute(statements[0]);
  execute("BEGIN");
  try {
    for (const std::string& statement : statements) execute(statement);
    execute("COMMIT");
  } catch (const Error&) {
    clean_up(*engine_, "ROLLBACK");
    throw;
  }
}

std::vector<Row> Store::select(const std::string& query, const std::vector<Type>& types) {
  return all_rows(*engine_->query(query, columns_of_types(types), cancellation_));
}

bool Store::has(const std::string& table) {
  std::string query =
      fmt::format("SELECT 1 WHERE to_regclass({}) IS NOT NULL", literal(qualified(table)));
  if (is_sqlite_) {
    query = fmt::format("SELECT 1 FROM store.sqlite_master WHERE name = {} COLLATE NOCASE",
                        literal(table));
  } else if (engine_->dialect() == "mysql") {
    query = fmt::format(
        "SELECT 1 FROM information_schema.tables WHERE table_schema = DATABASE() "
        "AND CAST(table_name AS BINARY) = CAST({} AS BINARY)",
        literal(table));
  }
  return !select(query, {Type::BigInt}).empty();
}

std::int64_t Store::count(const std::string& table, const std::string& column) {
  const std::string what = column.empty() ? "*" : "DISTINCT " + dialect_.quote(column);
  return integer_in(select(fmt::format("SELECT COUNT({}) FROM {}", what, qualified(table)),
                           {Type::BigInt})[0][0]);
}

void Store::with_staged(RowReader& rows, const std::vector<std::string>& statements) {
  Table staged{.name = "adql_staged", .columns = rows.table().columns};
  for (Column& column : staged.columns) {
    if (column.type == Type::Boolean) column.type = Type::SmallInt;  // As queries give it.
  }
  try {
    engine_->load(staged, rows, cancellation_);
    transact(statements);
  } catch (const Error&) {
    engine_->unload(staged);
    throw;
  }
  engine_->unload(staged);
}

void Store::create(const std::string& table, const std::vector<Column>& columns) {
  if (is_sqlite_) return execute(create_sqlite_table(qualified(table), columns));
  with_staged(*SpoolSorter({.columns = columns}, 1).take(0).read(),
              {fmt::format("CREATE TABLE {} AS SELECT * FROM adql_staged", qualified(table))});
}

void Store::drop(const std::string& table) {
  if (has(table)) execute("DROP TABLE " + qualified(table));
}

void Store::rename(const std::string& from, const std::string& to) {
  execute(fmt::format("ALTER TABLE {} RENAME TO {}", qualified(from), dialect_.quote(to)));
  const bool is_mysql = engine_->dialect() == "mysql";
  execute((is_mysql ? "ANALYZE TABLE " : "ANALYZE ") + qualified(to));
}

void Store::compact() {
  if (is_sqlite_) execute("VACUUM store");
}

void Store::append(const std::string& table, const std::string& query) {
  execute(fmt::format("INSERT INTO {} {}", qualified(table), query));
}

void Store::append(const std::string& table, RowReader& rows) {
  with_staged(rows, {fmt::format("INSERT INTO {} SELECT * FROM adql_staged", qualified(table))});
}

void Store::append_tile(const std::string& table, RowReader& rows, const std::string& join,
                        std::size_t tile) {
  // The primary key refuses a tile that another run has stored meanwhile.
  with_staged(rows, {fmt::format("INSERT INTO {} VALUES ({}, {})", qualified("adqlc_tiles"),
                                 literal(join), tile),
                     fmt::format("INSERT INTO {} SELECT * FROM adql_staged", qualified(table))});
}

std::set<std::size_t> Store::finished_tiles(const std::string& join) {
  std::set<std::size_t> tiles;
  const std::string query =
      fmt::format("SELECT tile FROM {} WHERE name = {}", qualified("adqlc_tiles"), literal(join));
  for (const Row& row : select(query, {Type::BigInt}))
    tiles.insert(static_cast<std::size_t>(integer_in(row[0])));
  return tiles;
}

void Store::forget_tiles(const std::string& join) {
  execute(fmt::format("DELETE FROM {} WHERE name = {}", qualified("adqlc_tiles"), literal(join)));
}

std::optional<JoinRecord> Store::record(const std::string& name) {
  const std::string rows =
      fmt::format("{} WHERE name = {}", qualified("adqlc_joins"), literal(name));
  std::vector<JoinRecord> records = read_records(*engine_, rows, cancellation_);
  return records.empty() ? std::nullopt : std::optional(std::move(records[0]));
}

void Store::save(const JoinRecord& record) {
  const std::string table = qualified("adqlc_joins");
  transact({fmt::format("DELETE FROM {} WHERE name = {}", table, literal(record.name)),
            fmt::format("INSERT INTO {} VALUES ({}, {}, {}, {}, {}, {}, {}, {})", table,
                        literal(record.name), store_version, literal(record.checksum),
                        static_cast<int>(record.state), record.rows, literal(record.pairs),
                        literal(record.releases[0]), literal(record.releases[1]))});
}

std::string attach_store(Executor& executor, const std::string& url,
                         const Cancellation& cancellation) {
  std::vector<Archive>& archives = executor.federation().archives;
  const auto same = std::ranges::find_if(archives, [&](const Archive& archive) {
    return archive.node.replicas.size() == 1 &&
           without_password(archive.node.replicas[0]) == without_password(url);
  });
  Archive& archive = same != archives.end()
                         ? *same
                         : add_replica(executor.federation(), std::string(store_archive), url);
  const Catalog stored = connect(url, cancellation)->catalog(cancellation);
  for (const auto& table : stored.tables) {
    if (!planning::find_table(archive.catalog, "", planning::qualified_name(*table)))
      archive.catalog.tables.push_back(table);
  }
  archive.catalog.complete = true;
  return archive.node.archive;
}

std::vector<JoinIndex> find_join_indexes(Executor& executor, const std::string& url,
                                         const Cancellation& cancellation) {
  const std::string archive = attach_store(executor, url, cancellation);
  std::vector<JoinIndex> indexes;
  if (!planning::find_table(executor.federation().find(archive)->catalog, "", "adqlc_joins"))
    return indexes;
  for (const JoinRecord& record :
       read_records(*connect(url, cancellation), "adqlc_joins", cancellation)) {
    if (record.state != JoinRecord::State::Indexed || record.pairs.empty()) continue;
    indexes.push_back({archive, index_name(record.name), record.pairs, record.releases});
  }
  return indexes;
}

}  // namespace adql::crossmatch
