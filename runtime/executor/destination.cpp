#include "runtime/executor/destination.h"

#include <fmt/core.h>

#include "base/text.h"
#include "dialects/dialect.h"
#include "runtime/http/client.h"
#include "runtime/run.h"

namespace adql {
namespace {

/// The rows arrive in a temporary table first, so that a failure leaves no part of a table.
void store_table(RowReader& rows, const Destination& destination, const Executor& executor,
                 const Cancellation& cancellation) {
  const bool is_sqlite =
      destination.url.starts_with("sqlite:");  // It would be opened only to read.
  const auto engine = executor.connect(is_sqlite ? "" : destination.url, cancellation);
  const Dialect& dialect = find_dialect(engine->dialect());
  const Table staged{.name = "adql_staged", .columns = rows.table().columns};
  engine->load(staged, rows, cancellation);

  const std::string name = dialect.quote(destination.table.empty() ? "result" : destination.table);
  std::vector statements{fmt::format("CREATE TABLE {} AS SELECT * FROM {}", name, staged.name)};
  if (is_sqlite) {
    statements = {
        fmt::format("ATTACH {} AS target", dialect.text_literal(destination.url.substr(7))),
        "BEGIN", create_sqlite_table("target." + name, staged.columns),
        fmt::format("INSERT INTO target.{} SELECT * FROM {}", name, staged.name), "COMMIT"};
  }
  for (const std::string& statement : statements) engine->execute(statement, cancellation);
}

const char* declared_sqlite_type(Type type) {
  if (type == Type::Timestamp) return "TIMESTAMP";
  if (is_integer(type) || type == Type::Boolean) return "INTEGER";
  if (is_floating(type)) return "REAL";
  return type == Type::Unknown || type == Type::Number ? "" : "TEXT";
}

/// A binary VOTable, as the body of a POST.
void post_rows(RowReader& rows, const std::string& url, const Cancellation& cancellation) {
  const auto file = DiskFile::temporary();
  copy_rows(rows, *create_table(file->sink(), rows.table(), TableFormat::VoTableBinary));
  const auto reply = send_request(
      {.url = url,
       .body_file = file,
       .headers = {fmt::format("Content-Type: {}", media_type(TableFormat::VoTableBinary))},
       .follow_redirects = false,
       .on_wait = [&] { cancellation.check(); }});
  if (reply->status() / 100 == 2) return;
  throw EngineError("http-failed"_code, fmt::format("{} refused the result, with HTTP status {}",
                                                    displayed_url(url), reply->status()));
}

}  // namespace

std::optional<std::string> local_path(const std::string& url) {
  if (url.starts_with("file:")) return url.substr(url.starts_with("file://") ? 7 : 5);
  if (url.starts_with("sqlite:") || url.find("://") != std::string::npos) return std::nullopt;
  return url;
}

std::string create_sqlite_table(const std::string& quoted_name,
                                const std::vector<Column>& columns) {
  const Dialect& sqlite = find_dialect("sqlite");
  std::vector<std::string> definitions;
  definitions.reserve(columns.size());
  for (const Column& column : columns) {
    definitions.push_back(sqlite.quote(column.name) + " " + declared_sqlite_type(column.type));
  }
  return fmt::format("CREATE TABLE {} ({})", quoted_name, join(definitions, ", "));
}

void send_to_destination(RowReader& rows, const Destination& destination, const Executor& executor,
                         const Cancellation& cancellation) {
  if (const std::optional<std::string> path = local_path(destination.url)) {
    copy_rows(rows, *create_table(*path, rows.table()));
  } else if (is_http_url(destination.url)) {
    post_rows(rows, destination.url, cancellation);
  } else {
    store_table(rows, destination, executor, cancellation);
  }
}

}  // namespace adql
