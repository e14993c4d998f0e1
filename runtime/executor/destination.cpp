#include "runtime/executor/destination.h"

#include <fmt/core.h>

#include <filesystem>

#include "plan/endpoint.h"
#include "plan/passwords.h"
#include "runtime/executor/storable.h"
#include "runtime/executor/writable_database.h"
#include "runtime/io/draft_folder.h"
#include "runtime/io/http/client.h"
#include "schema/overrides.h"

namespace adql {
namespace {

/// The rows arrive in a temporary table first, so that a failure leaves no part of a table.
void store_table(RowReader& rows, const Destination& destination, const Executor& executor,
                 const Cancellation& cancellation) {
  if (Endpoint(destination.url).is_database() && !can_store_tables(destination.url)) {
    throw Error("bad-url"_code,
                fmt::format("no table can be stored in {}", without_password(destination.url)),
                "give a PostgreSQL, MySQL or SQLite database, or a file such as result.parquet");
  }
  check_storable(rows.table().columns);
  WritableDatabase database(destination.url, executor, cancellation);
  const Table table = table_named(destination.table.empty() ? "result" : destination.table);
  const std::string name = database.name_of(table);
  const Table staged{.name = "adql_staged", .columns = rows.table().columns};
  database.load(staged, rows);

  if (database.is_file()) {
    database.transact({database.create_sqlite_table(table.name, staged.columns),
                       fmt::format("INSERT INTO {} SELECT * FROM {}", name, staged.name)});
  } else {
    database.execute(fmt::format("CREATE TABLE {} AS SELECT * FROM {}", name, staged.name));
  }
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

std::string new_folder_of(const Destination& destination) {
  namespace fs = std::filesystem;
  const Endpoint target(destination.url);
  if (target.kind != Endpoint::Kind::File || !target.address.ends_with('/')) return {};
  std::error_code failure;
  const fs::path folder = fs::absolute(target.address).lexically_normal().parent_path();
  if (!fs::exists(folder, failure) || (fs::is_directory(folder) && fs::is_empty(folder, failure)))
    return folder;
  throw Error("write-failed"_code,
              fmt::format("cannot write {}: it is there already", target.address),
              "remove it, or choose another name");
}

void send_to_destination(RowReader& rows, const Destination& destination, const Executor& executor,
                         const Cancellation& cancellation) {
  const Endpoint target(destination.url);
  if (const std::string folder = new_folder_of(destination); !folder.empty()) {
    DraftFolder draft(folder);
    copy_rows(rows, *create_table(draft.path_for("part-00000.parquet"), rows.table()));
    new_folder_of(destination);  // Nothing may have come to be there meanwhile.
    draft.finish();
  } else if (target.kind == Endpoint::Kind::File) {
    copy_rows(rows,
              *create_table(target.address, rows.table(), {}, executor.options().read.resources));
  } else if (target.kind == Endpoint::Kind::Web) {
    post_rows(rows, destination.url, cancellation);
  } else {
    store_table(rows, destination, executor, cancellation);
  }
}

}  // namespace adql
