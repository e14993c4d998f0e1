#include "runtime/crossmatch/store.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "adql/plan/exec_plan.h"
#include "adql/runtime/run.h"
#include "plan/join_store.h"
#include "plan/passwords.h"
#include "plan/sources/table_names.h"
#include "runtime/rows/spool.h"

namespace adql::crossmatch {
namespace {

constexpr std::int64_t store_version = 2;

/// The store's own tables, each with the columns that follow a join's name.
constexpr std::array<std::pair<const char*, const char*>, 3> own_tables{{
    {"adqlc_joins",
     "version INTEGER, checksum TEXT, state INTEGER, row_count BIGINT, pairs TEXT, release_1 TEXT, "
     "release_2 TEXT, PRIMARY KEY (name)"},
    {"adqlc_tiles", "tile BIGINT NOT NULL, PRIMARY KEY (name, tile)"},
    {"adqlc_inputs",
     "input INTEGER NOT NULL, fingerprint TEXT, query TEXT, query_fingerprint TEXT, "
     "is_summary INTEGER, PRIMARY KEY (name, input)"},
}};

std::vector<Column> columns_of_types(const std::vector<Type>& types) {
  std::vector<Column> columns;
  columns.reserve(types.size());
  for (const Type type : types) columns.push_back({.type = type});
  return columns;
}

constexpr std::string_view select_records =
    "SELECT version, name, checksum, state, row_count, pairs, release_1, release_2 FROM";

std::vector<Column> record_columns() {
  return columns_of_types({Type::BigInt, Type::Text, Type::Text, Type::BigInt, Type::BigInt,
                           Type::Text, Type::Text, Type::Text});
}

std::vector<JoinRecord> read_records(const std::vector<Row>& rows) {
  std::vector<JoinRecord> records;
  for (const Row& row : rows) {
    if (integer_in(row[0]) < 1 || integer_in(row[0]) > store_version) {
      throw Error(
          "bad-store"_code,
          fmt::format("the store's record of {} is of version {}, and this program reads up to {}",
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

const std::string& database_url(const std::string& url) {
  if (can_store_tables(url)) return url;
  throw Error("bad-store"_code, "a store must be a PostgreSQL, MySQL or SQLite database");
}

}  // namespace

Store::Store(std::string url, const Cancellation& cancellation)
    : url_(std::move(url)), database_(database_url(url_), Executor(), cancellation) {
  for (const auto& [table, columns] : own_tables) {
    if (has(table)) continue;
    database_.execute(fmt::format("CREATE TABLE IF NOT EXISTS {} (name VARCHAR(64) NOT NULL, {})",
                                  database_.name_of(table), columns));
  }
}

std::string Store::literal(const std::string& text) const {
  return database_.dialect().text_literal(text);
}

std::vector<Row> Store::select(const std::string& query, const std::vector<Type>& types) {
  return database_.select(query, columns_of_types(types));
}

std::int64_t Store::count(const std::string& table, const std::string& column) {
  const std::string what = column.empty() ? "*" : "DISTINCT " + database_.dialect().quote(column);
  return integer_in(select(fmt::format("SELECT COUNT({}) FROM {}", what, database_.name_of(table)),
                           {Type::BigInt})[0][0]);
}

void Store::with_staged(RowReader& rows, const std::vector<std::string>& statements) {
  Table staged{.name = "adql_staged", .columns = rows.table().columns};
  for (Column& column : staged.columns) {
    if (column.type == Type::Boolean) column.type = Type::SmallInt;  // As queries give it.
  }
  try {
    database_.load(staged, rows);
    database_.transact(statements);
  } catch (const Error&) {
    database_.unload(staged);
    throw;
  }
  database_.unload(staged);
}

void Store::create(const std::string& table, const std::vector<Column>& columns) {
  with_staged(
      *SpoolSorter({.columns = columns}, 1).take(0).read(),
      {fmt::format(fmt::runtime(database_.dialect().storage.create), database_.name_of(table),
                   "adql_staged", database_.declare_columns(columns))});
}

void Store::drop(const std::string& table) {
  if (has(table)) database_.execute("DROP TABLE " + database_.name_of(table));
}

void Store::rename(const std::string& from, const std::string& to) {
  const Dialect& dialect = database_.dialect();
  database_.execute(fmt::format(fmt::runtime(dialect.storage.rename), database_.name_of(from),
                                dialect.quote(to)));
  database_.execute(fmt::format(fmt::runtime(dialect.storage.analyse), database_.name_of(to)));
}

void Store::append(const std::string& table, const std::string& query) {
  database_.execute(fmt::format("INSERT INTO {} {}", database_.name_of(table), query));
}

void Store::append(const std::string& table, RowReader& rows) {
  with_staged(rows,
              {fmt::format("INSERT INTO {} SELECT * FROM adql_staged", database_.name_of(table))});
}

void Store::append_tile(const std::string& table, RowReader& rows, const std::string& join,
                        std::size_t tile) {
  // The primary key refuses a tile that another run has stored meanwhile.
  with_staged(rows,
              {fmt::format("INSERT INTO {} VALUES ({}, {})", database_.name_of("adqlc_tiles"),
                           literal(join), tile),
               fmt::format("INSERT INTO {} SELECT * FROM adql_staged", database_.name_of(table))});
}

std::set<std::size_t> Store::finished_tiles(const std::string& join) {
  std::set<std::size_t> tiles;
  const std::string query = fmt::format("SELECT tile FROM {} WHERE name = {}",
                                        database_.name_of("adqlc_tiles"), literal(join));
  for (const Row& row : select(query, {Type::BigInt}))
    tiles.insert(static_cast<std::size_t>(integer_in(row[0])));
  return tiles;
}

void Store::forget_tiles(const std::string& join) {
  database_.execute(fmt::format("DELETE FROM {} WHERE name = {}", database_.name_of("adqlc_tiles"),
                                literal(join)));
}

std::optional<JoinRecord> Store::record(const std::string& name) {
  const std::string query = fmt::format("{} {} WHERE name = {}", select_records,
                                        database_.name_of("adqlc_joins"), literal(name));
  std::vector<JoinRecord> records = read_records(database_.select(query, record_columns()));
  if (records.empty()) return std::nullopt;
  const std::string inputs = fmt::format(
      "SELECT fingerprint, query, query_fingerprint, is_summary FROM {} WHERE name = {} "
      "ORDER BY input",
      database_.name_of("adqlc_inputs"), literal(name));
  for (const Row& row : select(inputs, {Type::Text, Type::Text, Type::Text, Type::BigInt})) {
    records[0].inputs.push_back(
        {text_in(row[0]), text_in(row[1]), text_in(row[2]), integer_in(row[3]) != 0});
  }
  return records[0];
}

void Store::save(const JoinRecord& record) {
  const std::string table = database_.name_of("adqlc_joins");
  const std::string inputs = database_.name_of("adqlc_inputs");
  const std::string name = literal(record.name);
  std::vector<std::string> statements{
      fmt::format("DELETE FROM {} WHERE name = {}", table, name),
      fmt::format("DELETE FROM {} WHERE name = {}", inputs, name),
      fmt::format("INSERT INTO {} VALUES ({}, {}, {}, {}, {}, {}, {}, {})", table, name,
                  record.inputs.empty() ? 1 : store_version, literal(record.checksum),
                  static_cast<int>(record.state), record.rows, literal(record.pairs),
                  literal(record.releases[0]), literal(record.releases[1]))};
  for (std::size_t i = 0; i < record.inputs.size(); ++i) {
    const InputRecord& input = record.inputs[i];
    statements.push_back(fmt::format("INSERT INTO {} VALUES ({}, {}, {}, {}, {}, {})", inputs, name,
                                     i + 1, literal(input.fingerprint), literal(input.query),
                                     literal(input.query_fingerprint), input.is_summary ? 1 : 0));
  }
  database_.transact(statements);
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
  const Catalog stored = executor.connect(url, cancellation)->catalog(cancellation);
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
  const std::vector<Row> rows = all_rows(
      *executor.connect(url, cancellation)
           ->query(fmt::format("{} adqlc_joins", select_records), record_columns(), cancellation));
  for (const JoinRecord& record : read_records(rows)) {
    if (record.state != JoinRecord::State::Indexed || record.pairs.empty()) continue;
    indexes.push_back({archive, index_name(record.name), record.pairs, record.releases});
  }
  return indexes;
}

}  // namespace adql::crossmatch
