#include "runtime/engines/tap/client.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "base/text.h"
#include "runtime/engines/tap/parts.h"
#include "runtime/io/pacer.h"
#include "schema/loaded_names.h"

namespace adql::tap {
namespace {

/// ADQL has no booleans, and a service needs no more than names and types.
Table as_uploaded(const Table& table) {
  Table uploaded{.name = table.name, .columns = as_loaded(table).columns};
  for (Column& column : uploaded.columns) {
    if (column.type == Type::Boolean) column.type = Type::SmallInt;
    column.description.clear();
  }
  return uploaded;
}

}  // namespace

/// A service that writes BINARY2 has a library that reads it. All read TABLEDATA.
TableFormat QueryClient::format() const {
  return capabilities_.has_binary2 ? TableFormat::VoTableBinary : TableFormat::VoTable;
}

bool QueryClient::takes_subqueries() const {
  return !lacks(capabilities_.features, "subquery-in-from");
}

void QueryClient::add_upload(const Table& table, RowReader& rows,
                             const Cancellation& cancellation) {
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
  const auto check = [&](std::int64_t size, std::optional<std::int64_t> most, const char* unit) {
    if (most && size > *most)
      refuse_upload(fmt::format("takes uploads of {} {}, and this one has {}", *most, unit, size));
  };
  check(count, capabilities_.most_upload_rows, "rows");
  check(static_cast<std::int64_t>(file->size()), capabilities_.most_upload_bytes, "bytes");
  uploads_[table.name] = file;
}

void QueryClient::refuse_upload(const std::string& reason) const {
  throw Error("upload-limit"_code, fmt::format("the TAP service {} {}", service_.name(), reason),
              "try --strategy fetch");
}

/// A limit in bytes is turned into one in rows, since only at that does a service stop cleanly.
std::int64_t QueryClient::most_rows(const std::vector<Column>& columns) const {
  const std::int64_t most = capabilities_.most_rows.value_or(std::numeric_limits<int>::max() - 1);
  if (!capabilities_.most_bytes) return most;
  std::int64_t row_bytes = bytes_of_a_number;
  for (const Column& column : columns)
    row_bytes += is_numeric(column.type) ? bytes_of_a_number : 2 * bytes_of_a_number;
  return std::clamp<std::int64_t>(*capabilities_.most_bytes / row_bytes / widening_, 2, most + 1) -
         1;
}

HttpRequest QueryClient::request_for(const std::string& statement, std::int64_t most_rows) const {
  const bool is_new = declares(capabilities_.features, "adql-2.1");
  HttpRequest request{.form = {{"REQUEST", "doQuery"},
                               {"LANG", is_new ? "ADQL-2.1" : "ADQL"},
                               {"FORMAT", std::string(media_type(format()))},
                               {"MAXREC", std::to_string(most_rows)},
                               {"QUERY", statement}}};
  const std::string text = to_lower(statement);
  std::vector<std::string> entries;
  for (const auto& [name, file] : uploads_) {
    if (text.find(to_lower(name)) == std::string::npos) continue;
    const std::string part = fmt::format("upload{}", entries.size() + 1);
    entries.push_back(fmt::format("{},param:{}", name, part));
    request.uploads.push_back({part, "application/x-votable+xml", file->path()});
  }
  if (!entries.empty()) request.form.emplace_back("UPLOAD", join(entries, ";"));
  return request;
}

Result QueryClient::fetch(const std::string& statement, const std::vector<Column>& columns,
                          const Cancellation& cancellation) {
  for (;; widening_ *= 4) {
    const std::int64_t most = most_rows(columns);
    try {
      Result result =
          service_.run(request_for(statement, most), capabilities_.most_bytes, cancellation);
      // Some services cut a result and do not say so.
      result.overflowed = result.overflowed || result.rows == most ||
                          result.rows == capabilities_.default_rows ||
                          stopped_unmarked(statement, result, cancellation);
      return result;
    } catch (const ReplyTooLarge&) {
      if (most == 1) throw;
    }
  }
}

/// HEASARC stops at a limit that it does not declare. Such limits are round numbers. A service that
/// stops at a limit in bytes may not say so either.
bool QueryClient::stopped_unmarked(const std::string& statement, const Result& result,
                                   const Cancellation& cancellation) {
  const bool is_round = result.rows % 500 == 0 || result.rows % 1024 == 0;
  const bool is_large = capabilities_.most_bytes && static_cast<std::int64_t>(result.file->size()) >
                                                        *capabilities_.most_bytes / 2;
  if (result.rows == 0 || (!is_round && !is_large) || fills_top(statement, result.rows))
    return false;
  if (result.rows == undeclared_limit_) return true;
  const auto [rows, is_exact] = count(statement, cancellation);
  if (rows > result.rows && is_exact && is_round) undeclared_limit_ = result.rows;
  return rows > result.rows;  // If the count is only a bound, smaller parts are the only proof.
}

QueryClient::Count QueryClient::count(const std::string& statement,
                                      const Cancellation& cancellation) try {
  const CountQuery query = count_query(statement, takes_subqueries());
  const Result result = service_.run(request_for(query.statement, 2), {}, cancellation);
  const std::vector<Row> rows = all_rows(*result.open({}));
  const auto all = rows.size() == 1 ? nearest_double(rows[0].at(0)) : std::nullopt;
  if (!all) service_.fail("it did not give one number");
  const std::int64_t left =
      std::max<std::int64_t>(static_cast<std::int64_t>(*all) - query.offset, 0);
  return {std::min(left, query.top.value_or(left)), query.is_exact};
} catch (const EngineError& error) {
  cancellation.check();
  Diagnostic diagnostic = error.diagnostic();
  diagnostic.message += ", when asked to count the query's rows";
  throw EngineError(diagnostic);
}

}  // namespace adql::tap
