#pragma once

#include <array>
#include <cstdint>
#include <memory>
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
  bool is_summary = false;  ///< Only sums or footers were hashed, which could miss a change.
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

/// Holds joined tables and their indexes, and in a database notes how far each join has got. One
/// thread uses it at a time, except for add_tile(). Everything throws Error.
class Store {
 public:
  virtual ~Store() = default;

  const std::string& url() const { return url_; }

  virtual bool has(const std::string& table) = 0;
  virtual std::int64_t count(const std::string& table) = 0;
  virtual std::int64_t count_distinct(const std::string& table, const std::string& column) = 0;
  virtual void create(const std::string& table, const std::vector<Column>& columns) = 0;
  virtual void drop(const std::string& table) = 0;
  virtual void rename(const std::string& from, const std::string& to) = 0;
  /// Gives the space of dropped tables back.
  void compact() { database_.compact(); }

  /// Gives an empty table all of `rows`, or none.
  virtual void fill(const std::string& table, RowReader& rows) = 0;
  /// The same for a plan's rows, if the store can run it alone. Returns false if not.
  virtual bool fill(const std::string& /*table*/, const ExecPlan& /*plan*/) { return false; }
  /// Adds a tile's rows, if it has any, and notes that this tile of the join is done. However the
  /// process ends, adding it again cannot give a row twice.
  virtual void add_tile(const std::string& table, RowReader* rows, const std::string& join,
                        std::size_t tile) = 0;
  virtual std::set<std::size_t> finished_tiles(const std::string& table, const std::string& join);
  void forget_tiles(const std::string& join);

  std::optional<JoinRecord> record(const std::string& name);
  void save(const JoinRecord& record);

 protected:
  /// `notes` is the URL of the database.
  Store(std::string url, const std::string& notes, const Cancellation& cancellation);

  WritableDatabase& database() { return database_; }
  /// The statement that notes a tile. It fails if another run has done so meanwhile.
  std::string note_of_tile(const std::string& join, std::size_t tile) const;

 private:
  std::string literal(const std::string& text) const;
  std::vector<Row> select(const std::string& query, const std::vector<Type>& types);

  std::string url_;
  WritableDatabase database_;
};

/// A database, or for a path a folder of Parquet files. A SQLite file or a folder is made if there
/// is none. `cancellation` must outlive the store.
std::unique_ptr<Store> open_store(const std::string& url, const Resources& resources,
                                  const Cancellation& cancellation);

/// Makes at least these of the store's tables known to the executor's federation. Gives the name of
/// their archive: that of an archive at the same URL, if there is one, so that one statement can
/// read both.
std::string attach_store(Executor& executor, const std::string& url,
                         const std::vector<std::string>& tables, const Cancellation& cancellation);

/// Attaches the store, and lists the indexes that the planner may use. It writes nothing.
std::vector<JoinIndex> find_join_indexes(Executor& executor, const std::string& url,
                                         const Cancellation& cancellation);

}  // namespace adql::crossmatch
