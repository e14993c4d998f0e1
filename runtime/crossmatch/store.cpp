#include "runtime/crossmatch/store.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "adql/plan/exec_plan.h"
#include "adql/runtime/run.h"
#include "plan/endpoint.h"
#include "plan/join_store.h"
#include "plan/passwords.h"
#include "plan/sources/table_names.h"
#include "runtime/crossmatch/store_kinds.h"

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

bool is_folder_store(const std::string& url) {
  return Endpoint(url).kind == Endpoint::Kind::File;
}

}  // namespace

Store::Store(std::string url, const std::string& notes, const Cancellation& cancellation)
    : url_(std::move(url)), database_(notes, Executor(), cancellation) {
  for (const auto& [table, columns] : own_tables) {
    if (!database_.column_names(table).empty()) continue;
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

std::string Store::note_of_tile(const std::string& join, std::size_t tile) const {
  return fmt::format("INSERT INTO {} VALUES ({}, {})", database_.name_of("adqlc_tiles"),
                     literal(join), tile);
}

std::set<std::size_t> Store::finished_tiles(const std::string& /*table*/, const std::string& join) {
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

std::unique_ptr<Store> open_store(const std::string& url, const Resources& resources,
                                  const Cancellation& cancellation) {
  if (is_folder_store(url))
    return open_folder_store(Endpoint(url).address, resources, cancellation);
  if (can_store_tables(url)) return open_database_store(url, cancellation);
  throw Error("bad-store"_code,
              "a store must be a folder, or a PostgreSQL, MySQL or SQLite database");
}

std::string attach_store(Executor& executor, const std::string& url,
                         const std::vector<std::string>& tables, const Cancellation& cancellation) {
  if (is_folder_store(url)) return attach_folder(executor, Endpoint(url).address, tables);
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
  const std::string notes = is_folder_store(url) ? notes_of_folder(Endpoint(url).address) : url;
  const std::unique_ptr<Engine> database = executor.connect(notes, cancellation);
  std::vector<JoinIndex> indexes;
  std::vector<std::string> tables;
  if (planning::find_table(database->catalog_for("adqlc_joins", cancellation), "", "adqlc_joins")) {
    const std::vector<Row> rows = all_rows(*database->query(
        fmt::format("{} adqlc_joins", select_records), record_columns(), cancellation));
    for (const JoinRecord& record : read_records(rows)) {
      if (record.state != JoinRecord::State::Indexed || record.pairs.empty()) continue;
      indexes.push_back({"", index_name(record.name), record.pairs, record.releases});
      tables.push_back(indexes.back().table);
    }
  }
  const std::string archive = attach_store(executor, url, tables, cancellation);
  for (JoinIndex& index : indexes) index.archive = archive;
  return indexes;
}

}  // namespace adql::crossmatch
