#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "plan/endpoint.h"
#include "runtime/io/http/client.h"
#include "runtime/serve/tap/resources.h"
#include "runtime/tables/common/cells.h"
#include "schema/lists.h"

namespace adql::serve {
namespace {

void check_language(const Form& form) {
  const std::string language = to_upper(form.get("LANG"));
  if (language != "ADQL" && language != "ADQL-2.0" && language != "ADQL-2.1") {
    refuse_bad_request("LANG must be ADQL, ADQL-2.0 or ADQL-2.1");
  }
  if (!form.get("REQUEST").empty() && form.get("REQUEST") != "doQuery")
    refuse_bad_request("REQUEST must be doQuery, or be left out");
  if (trim(form.get("QUERY")).empty()) refuse_bad_request("there is no QUERY");
}

TableFormat requested_format(const Form& form) {
  const std::string name =
      form.get(form.values.contains("RESPONSEFORMAT") ? "RESPONSEFORMAT" : "FORMAT");
  const auto format = name.empty() ? TableFormat::VoTable : format_named(name);
  if (!format) refuse_bad_request(fmt::format("there is no format {}", quote_cell(name)));
  return *format;
}

std::optional<std::int64_t> requested_rows(const Form& form) {
  if (form.get("MAXREC").empty()) return std::nullopt;
  const auto count = parse_integer(trim(form.get("MAXREC")));
  if (!count || *count < 0)
    refuse_bad_request("MAXREC must be a whole number that is not negative");
  return count;
}

std::shared_ptr<DiskFile> fetch_upload(const Backend& backend, const std::string& url,
                                       const Cancellation& cancellation) {
  const std::string configured = backend.allowed_url(url);
  if (Endpoint(configured).kind != Endpoint::Kind::Web) {
    throw Refusal(
        403, "not-allowed"_code,
        "this service may not fetch that URL; send the table with the request, as param:PART");
  }
  const auto reply = send_request(
      {.url = configured, .follow_redirects = false, .on_wait = [&] { cancellation.check(); }});
  if (reply->status() != 200)
    refuse_bad_request(fmt::format("the upload's URL gave HTTP status {}", reply->status()));
  auto file = DiskFile::temporary();
  for (std::string block; !(block = read_bytes(*reply, std::size_t{1} << 16U)).empty();) {
    file->append(block);
    if (std::cmp_greater(file->size(), backend.limits().body_bytes)) {
      throw Refusal(
          413, "over-limit"_code,
          fmt::format("the upload is over the limit of {} bytes", backend.limits().body_bytes));
    }
  }
  return file;
}

/// Returns whether there were more than `most`.
bool write_at_most(RowReader& rows, std::int64_t most, RowWriter& writer, std::int64_t& written) {
  for (Batch batch; rows.next_batch(batch);) {
    const bool has_more = std::cmp_greater(batch.rows, most - written);
    if (has_more) batch.rows = static_cast<std::size_t>(most - written);
    writer.write_batch(batch);
    written += static_cast<std::int64_t>(batch.rows);
    if (has_more) return true;
  }
  return false;
}

}  // namespace

/// UPLOAD is "name,param:part" or "name,URL", repeated or joined by semicolons.
std::vector<Upload> requested_uploads(const Backend& backend, const Form& form,
                                      const Cancellation& cancellation) {
  std::vector<Upload> uploads;
  for (const std::string& entry : split_list(join(form.all("UPLOAD"), ";"), ';')) {
    if (entry.empty()) continue;
    const std::string name = entry.substr(0, entry.find(','));
    if (name == entry || quote_if_irregular(name) != name) {
      refuse_bad_request(
          "UPLOAD must be NAME,param:PART, with a name of letters, digits and underscores");
    }
    const std::string source(trim(entry.substr(name.size() + 1)));
    if (uploads.size() == 20) throw Refusal(413, "over-limit"_code, "a query may have 20 uploads");
    uploads.push_back({name, source.starts_with("param:")
                                 ? form.file(source.substr(6))
                                 : fetch_upload(backend, source, cancellation)});
  }
  return uploads;
}

Response run_tap_query(const Backend& backend, const Form& form, const Cancellation& cancellation,
                       QueryLog::Entry& entry, const std::map<std::string, std::string>& ucds) {
  check_language(form);
  const TableFormat format = requested_format(form);
  const std::optional<std::int64_t> asked = requested_rows(form);
  const std::int64_t most = std::min(asked.value_or(backend.limits().rows), backend.limits().rows);

  const std::vector<Upload> uploads = requested_uploads(backend, form, cancellation);
  const auto executor = backend.executor(uploads);
  Report report;
  const Planning planning = backend.plan(form.get("QUERY"), *executor, cancellation, report);
  throw_if_failed(planning.diagnostics);

  Response response{.media_type = std::string(media_type(format)), .file = DiskFile::temporary()};
  Table result{.name = "result", .columns = planning.plan.columns};
  for (Column& column : result.columns) {
    if (ucds.contains(column.name)) column.ucd = ucds.at(column.name);
  }
  const auto writer = create_table(response.file->sink(), result, format);
  std::int64_t written = 0;
  // MAXREC=0 asks for the columns alone.
  if (most == 0 ||
      write_at_most(*executor->run(planning.plan, cancellation, report), most, *writer, written)) {
    const bool can_say_so = format == TableFormat::VoTable || format == TableFormat::VoTableBinary;
    if (!can_say_so && asked != most) {
      throw Refusal(400, "over-limit"_code,
                    fmt::format("the result is over the limit of {} rows; to have it cut short, "
                                "give MAXREC or ask for VOTable",
                                most));
    }
    writer->mark_truncated();
  }
  writer->finish();
  entry.rows = written;
  return response;
}

Response answer_sync(const Backend& backend, const Request& request) {
  const auto answer = [&](QueryLog::Entry& entry) {
    const Slots::Slot slot = backend.slots().take();
    const Cancellation cancellation(request.cancellation,
                                    std::chrono::seconds(backend.limits().seconds));
    return run_tap_query(backend, request.form, cancellation, entry);
  };
  return backend.log().record({request.client, "sync", request.form.get("QUERY")}, answer);
}

Response error_votable(const Diagnostic& diagnostic) {
  XmlElement root{"VOTABLE"};
  root.set("version", "1.4").set("xmlns", "http://www.ivoa.net/xml/VOTable/v1.3");
  root.add("RESOURCE")
      .set("type", "results")
      .add("INFO", fmt::format("{} [{}]", message_of(diagnostic), diagnostic.code))
      .set("name", "QUERY_STATUS")
      .set("value", "ERROR");
  return {.media_type = std::string(media_type(TableFormat::VoTable)), .body = write_xml(root)};
}

}  // namespace adql::serve
