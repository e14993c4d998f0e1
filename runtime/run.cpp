#include "runtime/run.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "dialects/embedded.h"
#include "runtime/read_ahead.h"
#include "schema/merge.h"

namespace adql {
namespace {

/// For SQL that is to run elsewhere: all that is published, and the files as ordinary tables.
Catalog describe_without_engine(const Catalog& published, const Catalog& merged) {
  Catalog catalog = published;
  catalog.complete |= !merged.tables.empty();
  for (const auto& file : merged.tables) {
    Table table = *file;
    table.temporary = false;
    add_file_table(catalog, std::move(table));
  }
  return catalog;
}

/// The rows of one query, which the engine makes while the caller deals with earlier ones.
class RunningQuery : public RowReader {
 public:
  RunningQuery(Engine& engine, const Translation& translation, const Cancellation& cancellation,
               Report& report)
      : cancellation_(&cancellation),
        timer_(report, "query", true),
        rows_(run_statements(engine, translation.statements, translation.columns, cancellation_)),
        ahead_(read_ahead(*rows_)) {}

  ~RunningQuery() override { cancellation_.cancel(); }

  const Table& table() const override { return rows_->table(); }
  bool next(Row& row) override { return CountedRows(*ahead_, timer_).next(row); }

 private:
  Cancellation cancellation_;
  Report::Timer timer_;
  std::unique_ptr<RowReader> rows_;
  std::unique_ptr<RowReader> ahead_;
};

}  // namespace

void add_file_table(Catalog& catalog, Table file) {
  std::erase_if(catalog.tables, [&](const auto& table) {
    return (equal_ignoring_case(table->schema, file.schema) ||
            (file.schema.empty() && table->in_default_schema)) &&
           equal_ignoring_case(table->name, file.name);
  });
  catalog.tables.push_back(std::make_shared<const Table>(std::move(file)));
}

Session::Session(const Sources& sources, Purpose purpose, const Cancellation& cancellation)
    : is_embedded_(sources.database.empty()),
      engine_(is_embedded_ ? embedded_engine() : connect(sources.database, cancellation)),
      files_(sources.files, purpose == Purpose::ManyQueries) {
  Catalog stored = engine_->catalog_for(sources.query, cancellation);
  for (Table& table : files_.tables()) add_file_table(stored, std::move(table));
  catalog_ = merge_catalogs(sources.published, stored, warnings_);
  if (is_embedded_ && purpose == Purpose::Describe) {
    catalog_ = describe_without_engine(sources.published, catalog_);
  }
  apply_overrides(catalog_, sources.overrides);
}

const Dialect& Session::dialect() const {
  return is_embedded_ ? embedded_dialect() : find_dialect(engine_->dialect());
}

std::unique_ptr<RowReader> Session::run(const Translation& translation,
                                        const Cancellation& cancellation, Report& report) {
  files_.load(translation.statements.tables, *engine_, !is_embedded_, cancellation, report);
  return std::make_unique<RunningQuery>(*engine_, translation, cancellation, report);
}

void copy_rows(RowReader& reader, RowWriter& writer) {
  for (Row row; reader.next(row);) writer.write(row);
  writer.finish();
}

std::vector<Row> all_rows(RowReader& reader) {
  std::vector<Row> rows;
  for (Row row; reader.next(row);) rows.push_back(row);
  return rows;
}

}  // namespace adql
