#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "adql/runtime/run.h"
#include "plan/tiles/join_index.h"
#include "runtime/executor/writable_database.h"

namespace adql::crossmatch {

/// How an input was when it was joined: a row of the store's table adqlc_inputs.
struct InputRecord {
  std::string fingerprint;  ///< Of all that the join read.
  std::string query;        ///< ADQL for what decides the pairs: keys, positions, errors and so on.
  std::string query_fingerprint;
  bool is_summary = false;  ///< The query gives only sums, which could miss a change.
};

/// What the store remembers of one join: a row of its table adqlc_joins.
struct JoinRecord {
  enum class State : std::uint8_t {
    Joining,  ///< Its finished tiles are in adqlc_tiles.
    Joined,
    Indexed,  ///< Its index holds `rows` rows.
  };
  std::string name;
  std::string checksum;  ///< Of the plan that made it.
  State state = State::Joining;
  std::int64_t rows = 0;
  std::string pairs;  ///< As JoinIndex has it; empty if the planner must not use the index.
  std::array<std::string, 2> releases;
  std::vector<InputRecord> inputs;  ///< Version 1 of the record has none.
};

/// The database that holds joined tables, their indexes, and how far each join has got. One thread
/// uses it at a time. Everything throws Error.
class Store {
 public:
  /// A SQLite file is made if there is none. `cancellation` must outlive the store.
  Store(std::string url, const Cancellation& cancellation);

  const std::string& url() const { return url_; }

  bool has(const std::string& table) { return !database_.column_names(table).empty(); }
  /// Its rows, or the different values of one of its columns.
  std::int64_t count(const std::string& table, const std::string& column = {});
  void create(const std::string& table, const std::vector<Column>& columns);
  void drop(const std::string& table);
  void rename(const std::string& from, const std::string& to);
  void compact() { database_.compact(); }

  /// Adds the rows of a query in the store's own SQL.
  void append(const std::string& table, const std::string& query);
  /// Adds all of `rows` or none.
  void append(const std::string& table, RowReader& rows);
  /// The same, and notes in the same transaction that a tile of a join is done.
  void append_tile(const std::string& table, RowReader& rows, const std::string& join,
                   std::size_t tile);
  std::set<std::size_t> finished_tiles(const std::string& join);
  void forget_tiles(const std::string& join);

  std::optional<JoinRecord> record(const std::string& name);
  void save(const JoinRecord& record);

 private:
  std::string literal(const std::string& text) const;
  std::vector<Row> select(const std::string& query, const std::vector<Type>& types);
  /// Runs `statements` as one transaction, with `rows` in the temporary table adql_staged.
  void with_staged(RowReader& rows, const std::vector<std::string>& statements);

  std::string url_;
  WritableDatabase database_;
};

/// Makes the store's tables known to the executor's federation. Gives the name of their archive:
/// that of an archive at the same URL, if there is one, so that one statement can read both.
std::string attach_store(Executor& executor, const std::string& url,
                         const Cancellation& cancellation);

/// Attaches the store, and lists the indexes that the planner may use. It writes nothing.
std::vector<JoinIndex> find_join_indexes(Executor& executor, const std::string& url,
                                         const Cancellation& cancellation);

}  // namespace adql::crossmatch
