#include "runtime/executor/destination.h"

#include <fmt/core.h>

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

  std::string name = dialect.quote(destination.table.empty() ? "result" : destination.table);
  if (is_sqlite) {
    engine->execute(
        fmt::format("ATTACH {} AS target", dialect.text_literal(destination.url.substr(7))),
        cancellation);
    name = "target." + name;
  }
  engine->execute(fmt::format("CREATE TABLE {} AS SELECT * FROM {}", name, staged.name),
                  cancellation);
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
