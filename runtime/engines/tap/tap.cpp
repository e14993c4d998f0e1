#include "runtime/engines/tap/tap.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <map>

#include "adql/plan/exec_plan.h"
#include "base/text.h"
#include "runtime/engines/cells.h"
#include "runtime/engines/tap/capabilities.h"
#include "runtime/engines/tap/parts.h"
#include "runtime/engines/tap/service.h"
#include "runtime/engines/tap/table_metadata.h"
#include "runtime/io/pacer.h"
#include "runtime/tables/common/cells.h"
#include "schema/loaded_names.h"

namespace adql {
namespace tap {
namespace {

/// The most requests for one result, so that splitting it always ends.
constexpr int most_parts = 10'000;

class TapEngine final : public Engine {
 public:
  TapEngine(const std::string& url, const Cancellation& cancellation, Redirects redirects)
      : service_(url, redirects),
        capabilities_(read_capabilities(service_.get_xml("/capabilities", cancellation))) {}

  std::string dialect() const override { return "adql"; }

  Catalog catalog(const Cancellation& cancellation) override {
    return catalog_for("", cancellation);
  }

  Catalog catalog_for(const std::string& query, const Cancellation& cancellation) override {
    Catalog catalog = read_tables(service_, *this, query, cancellation);
    catalog.functions = capabilities_.functions;
    catalog.extensions = capabilities_.features;
    return catalog;
  }

  void state_limits(PlanNode& node) const override {
    if (node.upload_limit) return;
    node.upload_limit = capabilities_.takes_uploads ? capabilities_.most_upload_rows : 0;
  }

  void load(const Table& table, RowReader& rows, const Cancellation& cancellation) override {
    if (!capabilities_.takes_uploads) refuse_upload("takes no upload");
    const auto file = DiskFile::temporary();
    const auto writer = create_table(file->sink(), as_uploaded(table), format());
    Pacer pacer(cancellation);
    std::int64_t count = 0;
    for (Row row; rows.next(row); ++count) {
      pacer.tick();
      writer->write(row);
    }
    writer->finish();
    check_upload(count, capabilities_.most_upload_rows, "rows");
    check_upload(static_cast<std::int64_t>(file->size()), capabilities_.most_upload_bytes, "bytes");
    uploads_[table.name] = file;
  }

  void unload(const Table& table) noexcept override { uploads_.erase(table.name); }

  void execute(const std::string& /*statement*/, const Cancellation& /*cancellation*/) override {
    service_.fail("it runs nothing but queries");
  }

  std::unique_ptr<RowReader> query(const std::string& statement, const std::vector<Column>& columns,
                                   const Cancellation& cancellation) override;

  Result fetch(const std::string& statement, const Cancellation& cancellation) {
    const bool is_new = std::ranges::count(capabilities_.features, "adql-2.1") > 0;
    const std::int64_t most = capabilities_.most_rows.value_or(std::numeric_limits<int>::max() - 1);
    HttpRequest request{.form = {{"REQUEST", "doQuery"},
                                 {"LANG", is_new ? "ADQL-2.1" : "ADQL"},
                                 {"FORMAT", std::string(media_type(format()))},
                                 {"MAXREC", std::to_string(most)},
                                 {"QUERY", statement}}};
    attach_uploads(statement, request);
    Result result = service_.run(request, cancellation);
    // Some services cut a result and do not say so.
    result.overflowed |= result.rows == most || result.rows == capabilities_.default_rows ||
                         stopped_unmarked(statement, result, cancellation);
    return result;
  }

  const Service& service() const { return service_; }

 private:
  TableFormat format() const {
    return capabilities_.has_binary2 ? TableFormat::VoTableBinary : TableFormat::VoTable;
  }

  /// HEASARC stops at a limit that it does not declare. Such limits are round numbers.
  bool stopped_unmarked(const std::string& statement, const Result& result,
                        const Cancellation& cancellation) {
    if (result.overflowed || result.rows == 0 || result.rows % 500 != 0 ||
        fills_top(statement, result.rows)) {
      return false;
    }
    if (result.rows == undeclared_limit_) return true;
    const Result counted = fetch(count_statement(statement), cancellation);
    const std::vector<Row> rows = all_rows(*counted.open({}));
    const auto count = rows.size() == 1 ? nearest_double(rows[0].at(0)) : std::nullopt;
    if (!count) service_.fail("it did not give the count that was asked for");
    if (*count <= static_cast<double>(result.rows)) return false;
    undeclared_limit_ = result.rows;
    return true;
  }

  /// ADQL has no booleans, and a service needs no more than names and types.
  static Table as_uploaded(const Table& table) {
    Table uploaded{.name = table.name, .columns = as_loaded(table).columns};
    for (Column& column : uploaded.columns) {
      if (column.type == Type::Boolean) column.type = Type::SmallInt;
      column.description.clear();
    }
    return uploaded;
  }

  void check_upload(std::int64_t size, std::optional<std::int64_t> most, const char* unit) const {
    if (most && size > *most) {
      refuse_upload(fmt::format("takes uploads of {} {}, and this one has {}", *most, unit, size));
    }
  }

  [[noreturn]] void refuse_upload(const std::string& reason) const {
    throw Error("upload-limit"_code, fmt::format("the TAP service {} {}", service_.name(), reason),
                "try --strategy fetch");
  }

  void attach_uploads(const std::string& statement, HttpRequest& request) const {
    const std::string text = to_lower(statement);
    std::vector<std::string> entries;
    for (const auto& [name, file] : uploads_) {
      if (text.find(to_lower(name)) == std::string::npos) continue;
      const std::string part = fmt::format("upload{}", entries.size() + 1);
      entries.push_back(fmt::format("{},param:{}", name, part));
      request.uploads.push_back({part, "application/x-votable+xml", file->path()});
    }
    if (!entries.empty()) request.form.emplace_back("UPLOAD", join(entries, ";"));
  }

  Service service_;
  Capabilities capabilities_;
  std::optional<std::int64_t> undeclared_limit_;
  std::map<std::string, std::shared_ptr<DiskFile>> uploads_;
};

/// The rows of a query, in as many parts as the service's limit makes necessary.
class TapRows final : public RowReader {
 public:
  TapRows(TapEngine& engine, std::string statement, const std::vector<Column>& columns,
          const Cancellation& cancellation)
      : engine_(engine),
        statement_(std::move(statement)),
        table_{.columns = columns},
        cancellation_(cancellation),
        pacer_(cancellation) {
    fetch_next_part();
  }

  const Table& table() const override { return table_; }

  bool next(Row& row) override {
    pacer_.tick();
    do {
      if (!next_of_parts(row)) return false;
    } while (query_ && rows_read_ <= query_->offset());
    row.resize(table_.columns.size());
    for (std::size_t i = 0; i < row.size(); ++i) conform(row[i], table_.columns[i]);
    return true;
  }

 private:
  /// How many more rows the query's TOP allows, once it has been split.
  std::optional<std::int64_t> rows_wanted() const {
    const std::optional<std::int64_t> last = query_ ? query_->last_row() : std::nullopt;
    return last ? std::optional(*last - rows_read_) : std::nullopt;
  }

  bool next_of_parts(Row& row) {
    if (rows_wanted() == 0) return false;
    while (!rows_->next(row)) {
      if (waiting_.empty()) return false;
      fetch_next_part();
    }
    ++rows_read_;
    return true;
  }

  void fetch_next_part() {
    while (true) {
      const Part part = std::move(waiting_.back());
      waiting_.pop_back();
      const std::string statement =
          query_ ? query_->statement_for(part, rows_wanted()) : statement_;
      const Result result = engine_.fetch(statement, cancellation_);
      const std::size_t hidden = query_ ? query_->hidden_columns() : 0;
      rows_ = result.open(hidden == 0 ? table_.columns : std::vector<Column>());
      check_width(table_.columns.size() + hidden);
      if (!result.overflowed || fills_top(statement, result.rows)) return;
      if (++overflows_ > most_parts) {
        throw Error("tap-overflow"_code,
                    fmt::format("the result overflows even in {} parts", most_parts));
      }
      if (!query_ && query_.emplace(statement_).hidden_columns() > 0) {
        waiting_.push_back(part);  // These rows lack the columns to split them by.
        continue;
      }
      const std::vector<Part> parts = query_->split(part, *rows_, result.rows);
      waiting_.insert(waiting_.end(), parts.rbegin(), parts.rend());
    }
  }

  void check_width(std::size_t expected) const {
    const std::size_t width = rows_->table().columns.size();
    if (width == expected) return;
    engine_.service().fail(fmt::format("it gave {} columns, not {}", width, expected));
  }

  TapEngine& engine_;
  std::string statement_;
  Table table_;
  const Cancellation& cancellation_;
  Pacer pacer_;
  std::optional<SplittableQuery> query_;
  std::vector<Part> waiting_{Part{}};
  int overflows_ = 0;
  std::int64_t rows_read_ = 0;
  std::unique_ptr<RowReader> rows_;
};

std::unique_ptr<RowReader> TapEngine::query(const std::string& statement,
                                            const std::vector<Column>& columns,
                                            const Cancellation& cancellation) {
  return std::make_unique<TapRows>(*this, statement, columns, cancellation);
}

}  // namespace
}  // namespace tap

std::unique_ptr<Engine> connect_tap(const std::string& url, const Cancellation& cancellation,
                                    Redirects redirects) {
  return std::make_unique<tap::TapEngine>(url, cancellation, redirects);
}

}  // namespace adql
