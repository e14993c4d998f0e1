#pragma once

#include <memory>
#include <string>
#include <vector>

#include "dialects/translate.h"
#include "runtime/engines/engine.h"
#include "runtime/local_tables.h"
#include "runtime/report.h"
#include "schema/overrides.h"

// Running queries in one place: a database, with the user's files beside it, or the files alone.
//
//   Session session({.files = {file_input("stars", "stars.csv")}});
//   const Translation sql = translate(query, session.dialect(), {.catalog = session.catalog()});
//   copy_rows(*session.run(sql, cancellation, report), *create_table("-", {.columns =
//   sql.columns}));

namespace adql {

/// A file hides the table that its name would find, as a temporary table does in SQL.
void add_file_table(Catalog& catalog, Table file);

struct Sources {
  Catalog published;     ///< Tablesets, functions and footprints.
  std::string database;  ///< A URL. If it is empty, an embedded SQLite serves.
  std::vector<TableInput> files;
  std::vector<MatchOverride> overrides;
  std::string query;  ///< If there is only one. A large service is asked just for its tables.
};

class Session {
 public:
  enum class Purpose {
    Describe,  ///< With no database, published tables count even if no file holds their rows.
    OneQuery,  ///< Only the columns that it uses are loaded.
    ManyQueries,
  };

  /// Connects, opens the files, and puts their metadata together. Throws Error.
  explicit Session(const Sources& sources, Purpose purpose = Purpose::ManyQueries,
                   const Cancellation& cancellation = Cancellation());

  const Catalog& catalog() const { return catalog_; }
  /// Where the published metadata and the stored tables disagree.
  const Diagnostics& warnings() const { return warnings_; }
  const Dialect& dialect() const;

  /// Loads the files that a good translation uses, and starts it. The reader must be destroyed
  /// before the next call, and before the session, `cancellation` and `report`. Throws Error.
  std::unique_ptr<RowReader> run(const Translation& translation, const Cancellation& cancellation,
                                 Report& report);

 private:
  bool is_embedded_;
  std::unique_ptr<Engine> engine_;
  LocalTables files_;
  Catalog catalog_;
  Diagnostics warnings_;
};

/// Writes all the rows, and finishes.
void copy_rows(RowReader& reader, RowWriter& writer);
std::vector<Row> all_rows(RowReader& reader);

}  // namespace adql
