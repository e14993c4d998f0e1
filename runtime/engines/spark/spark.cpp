#include "runtime/engines/spark/spark.h"

#include <filesystem>
#include <map>
#include <regex>
#include <utility>

#include "adql/runtime/tables/tables.h"
#include "runtime/engines/cells.h"
#include "runtime/engines/database.h"
#include "runtime/engines/server_url.h"
#include "runtime/engines/spark/application.h"
#include "runtime/io/http/client.h"
#include "runtime/rows/batches.h"
#include "runtime/tables/parquet/scan.h"
#include "schema/loaded_names.h"

namespace adql::spark {
namespace {

namespace fs = std::filesystem;

/// Nothing where the type is known only from the values.
std::optional<std::string_view> spark_type(Type type) {
  switch (type) {
    case Type::Unknown:
    case Type::Number:
    case Type::Decimal: return std::nullopt;
    case Type::HugeInt: return "DECIMAL(20, 0)";
    case Type::Timestamp: return "TIMESTAMP_NTZ";
    default: return scanned_type(type) == "VARCHAR" ? "STRING" : scanned_type(type);
  }
}

/// A file's path as Spark takes it. Nothing for a temporary copy, which has none.
std::optional<std::string> shared_path(const std::string& path) {
  std::error_code failure;
  const std::string whole = fs::canonical(path, failure);
  const char first = fs::path(whole).filename().c_str()[0];
  // Spark passes over such names, as those of files that are no tables.
  if (failure || first == '_' || first == '.' || whole.find(':') != std::string::npos)
    return std::nullopt;
  static const std::regex wildcard(R"([*?\[\]{}\\])");
  return "file:" + std::regex_replace(whole, wildcard, "\\$&");
}

/// The stored column that gives this one by at most a cast, if Spark reads its type as we do.
const std::string* plain_source(const ParquetScan::Part& part, std::size_t column) {
  static const std::regex plain_value(R"(c\d+|CAST\(c\d+ AS \w+\))");
  static const std::regex plain_type(
      "BOOLEAN|U?(TINYINT|SMALLINT|INTEGER|BIGINT)|FLOAT|DOUBLE|VARCHAR|TIMESTAMP");
  if (!std::regex_match(part.values[column], plain_value)) return nullptr;
  const auto& [name, type] = part.stored[part.sources[column].at(0)];
  return std::regex_match(type, plain_type) ? &name : nullptr;
}

/// The rows of a file that Spark has written, as values of a query's columns.
class CollectedRows final : public BatchReader<> {
 public:
  CollectedRows(const std::string& path, const std::vector<Column>& columns)
      : table_{.columns = columns}, file_(open_table(path)) {}

  const Table& table() const override { return table_; }

  bool next_batch(Batch& batch) override {
    if (!file_->next_batch(batch)) return false;
    for (std::size_t i = 0; i < table_.columns.size(); ++i)
      conform(batch.columns.at(i), batch.rows, table_.columns[i]);
    return true;
  }

 private:
  Table table_;
  std::unique_ptr<TableReader> file_;
};

class Spark final : public Engine {
 public:
  explicit Spark(std::string master) : master_(std::move(master)) {}

  std::string dialect() const override { return "spark"; }
  Catalog catalog(const Cancellation& /*cancellation*/) override { return {.complete = true}; }
  void report_to(Report* report) override { report_ = report; }

  /// The rows go through this machine, to the workers.
  void load(const Table& given, RowReader& rows, const Cancellation& cancellation) override {
    const Table table = as_loaded(given);
    Table plain;
    for (const Column& column : table.columns) {
      const bool is_text = spark_type(column.type) == "STRING";
      plain.columns.push_back(
          {fmt::format("c{}", plain.columns.size()), is_text ? Type::Text : column.type});
    }
    const std::string path = application().folder() + "/rows.parquet";
    const std::unique_ptr<TableWriter> file = create_table(path, plain);
    for (Batch batch; rows.next_batch(batch); cancellation.check()) file->write_batch(batch);
    file->finish();
    ask({{"action", "load"},
         {"view", quote(table.name)},
         {"path", path},
         {"items", typed_items(table.columns)}},
        cancellation);
  }

  /// The view is made with the next request, which can be cancelled.
  bool scan(const Table& table, const ParquetScan& files,
            const std::vector<std::size_t>& columns) override {
    Json parts = Json::array();
    for (const ParquetScan::Part& part : files.parts) {
      std::vector<std::string> paths;
      std::vector<std::string> items;
      for (const std::string& path : part.paths) {
        const std::optional<std::string> shared = shared_path(path);
        if (!shared) return false;
        paths.push_back(*shared);
      }
      for (const std::size_t column : columns) {
        const std::string* const source = plain_source(part, column);
        if (source == nullptr) return false;
        items.push_back(typed_item(quote(*source), table.columns[items.size()]));
      }
      parts.push_back({{"paths", paths}, {"items", items}});
    }
    unsent_views_[table.name] = {{"action", "scan"}, {"view", quote(table.name)}, {"parts", parts}};
    return true;
  }

  void unload(const Table& table) noexcept override {
    if (unsent_views_.erase(table.name) == 0 && application_)
      clean_up(*this, "DROP VIEW IF EXISTS " + quote(table.name));
  }

  void execute(const std::string& statement, const Cancellation& cancellation) override {
    ask({{"action", "execute"}, {"statement", statement}}, cancellation);
  }

  std::unique_ptr<RowReader> query(const std::string& statement, const std::vector<Column>& columns,
                                   const Cancellation& cancellation) override {
    const std::string path = application().folder() + "/result.parquet";
    ask({{"action", "collect"}, {"statement", statement}, {"path", path}}, cancellation);
    return std::make_unique<CollectedRows>(path, columns);
  }

  bool write_folder(const Statements& statements, const std::vector<Column>& columns,
                    const std::string& path, const Cancellation& cancellation) override {
    const std::shared_ptr<void> cleaner(nullptr, [&](void*) {
      for (const std::string& statement : statements.cleanup) clean_up(*this, statement);
    });
    for (const std::string& statement : statements.setup) execute(statement, cancellation);
    ask({{"action", "write"},
         {"statement", statements.query},
         {"items", typed_items(columns)},
         {"folder", path}},
        cancellation);
    return true;
  }

 private:
  std::string quote(const std::string& name) const { return find_dialect(dialect()).quote(name); }

  std::string typed_item(const std::string& value, const Column& column) const {
    const std::optional<std::string_view> type = spark_type(column.type);
    return fmt::format("{} AS {}", type ? fmt::format("CAST({} AS {})", value, *type) : value,
                       quote(column.name));
  }

  /// From the columns c0, c1 and so on.
  std::vector<std::string> typed_items(const std::vector<Column>& columns) const {
    std::vector<std::string> items(columns.size());
    for (std::size_t i = 0; i < items.size(); ++i)
      items[i] = typed_item(fmt::format("c{}", i), columns[i]);
    return items;
  }

  /// It takes seconds to start, which planning need not wait for.
  Application& application() {
    if (!application_) application_ = std::make_unique<Application>(master_);
    return *application_;
  }

  void ask(const Json& request, const Cancellation& cancellation) {
    std::map<std::int64_t, std::unique_ptr<Report::Timer>> timers;
    const auto show = [&](const Json& stages) {
      auto ended = std::exchange(timers, {});
      for (const auto& [stage, done, all] :
           stages.get<std::vector<std::array<std::int64_t, 3>>>()) {
        if (report_ == nullptr) return;
        std::unique_ptr<Report::Timer>& timer = timers[stage] = std::move(ended[stage]);
        if (!timer)
          timer = std::make_unique<Report::Timer>(*report_, fmt::format("Spark's stage {}", stage),
                                                  false, all, "tasks");
        timer->count_rows(
            static_cast<std::size_t>(std::max<std::int64_t>(done - timer->rows(), 0)));
      }
    };
    for (const auto& entry : std::exchange(unsent_views_, {}))
      application().ask(entry.second, show, cancellation);
    application().ask(request, show, cancellation);
  }

  std::string master_;
  Report* report_ = nullptr;
  std::map<std::string, Json> unsent_views_;
  std::unique_ptr<Application> application_;
};

}  // namespace
}  // namespace adql::spark

namespace adql {

std::unique_ptr<Engine> connect_spark(const std::string& url) {
  constexpr std::string_view form = "write spark://HOST:PORT";
  const ServerUrl server = parse_server_url(url, form);
  if (server.host.empty() || server.port == 0) throw_bad_url(url, "no host or no port", form);
  if (!server.user.empty() || !server.password.empty() || !server.database.empty() ||
      !server.parameters.empty())
    throw_bad_url(url, "more than a host and a port",
                  "put settings in Spark's spark-defaults.conf");
  const std::string address =
      url.substr(url.find("://") + 3, url.find_last_not_of('/') - url.find("://") - 2);
  // Spark's own client would try for a minute.
  if (const std::string fault = find_connection_fault(address); !fault.empty())
    throw_connection_failure(url, fault);
  return std::make_unique<spark::Spark>("spark://" + address);
}

}  // namespace adql
