#include "cli/json/batch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <system_error>
#include <thread>
#include <utility>

#include "adql/schema/metadata.h"
#include "base/json.h"
#include "base/number_range.h"
#include "base/text.h"
#include "cli/interruption.h"
#include "cli/json/lines.h"
#include "runtime/io/bytes.h"
#include "runtime/io/parallel.h"
#include "schema/column_json.h"

namespace adql::cli {
namespace {

std::vector<Column> with_plainest_types(const Reply& reply) {
  std::vector<Column> columns = reply.columns;
  for (std::size_t i = 0; reply.rows && i < columns.size(); ++i) {
    NumberRange range;
    for (const Row& row : *reply.rows) range.add(row[i]);
    columns[i].type = range.plainest(columns[i].type);
  }
  return columns;
}

Json reply_json(const Reply& reply, bool explain) {
  Json json = object_json(7);
  json["ok"] = !reply.diagnostics.has_errors();
  if (!reply.sql.empty()) json["sql"] = reply.sql;
  if (reply.text) json["text"] = *reply.text;
  const std::vector<Column> columns = with_plainest_types(reply);
  for (const Column& column : columns) json["columns"].push_back(column_json(column));
  if (reply.rows) {
    Json& rows = json["rows"] = Json::array();
    for (const Row& row : *reply.rows) {
      Json& cells = rows.emplace_back();
      for (std::size_t i = 0; i < row.size(); ++i) {
        cells.push_back(cell_json(as_plainest(row[i], columns[i].type), columns[i].type));
      }
    }
  }
  if (explain) json["explanation"] = reply.explanation;
  Json& diagnostics = json["diagnostics"] = Json::array();
  for (const Diagnostic& diagnostic : reply.diagnostics) {
    diagnostics.push_back(diagnostic_json(diagnostic));
  }
  return json;
}

Json parse_request(const std::string& line) {
  Json request = Json::parse(line, nullptr, false);
  const auto is_text = [](const Json& value) { return value.is_string(); };
  if (!request.is_object() || !request["query"].is_string() ||
      !(request["udfs"].is_null() || request["udfs"].is_array()) ||
      !std::all_of(request["udfs"].begin(), request["udfs"].end(), is_text)) {
    throw Error("bad-request"_code, "the line is not a request" + fault_in_json(line),
                R"(write one JSON object a line: {"query": "...", "udfs": ["..."]})");
  }
  return request;
}

Reply answer_line(const std::string& line, const CompileOptions& options, const Answer& answer) {
  Reply reply;
  try {
    const Json request = parse_request(line);
    std::optional<CompileOptions> extended;
    for (const Json& signature : request.at("udfs")) {
      if (!extended) extended = options;
      extended->catalog.functions.push_back(parse_signature(signature.get<std::string>()));
    }
    answer(request.at("query").get<std::string>(), extended ? *extended : options, reply);
  } catch (const Error& error) {
    reply.diagnostics.add(error.diagnostic());
  } catch (const std::exception& error) {
    reply.diagnostics.error("internal-error"_code, {}, error.what());
  }
  return reply;
}

/// The next lines: at most `most`, and no more once they fill a megabyte.
std::vector<std::string> next_lines(JsonLines& input, std::size_t most) {
  std::vector<std::string> lines;
  for (std::size_t bytes = 0; lines.size() < most && bytes < 1'000'000;) {
    std::optional<std::string> line = input.next();
    if (!line) break;
    bytes += line->size();
    lines.push_back(*std::move(line));
  }
  return lines;
}

}  // namespace

Reply reply_for(Translation translation) {
  return {std::move(translation.diagnostics),
          std::move(translation.sql),
          std::move(translation.columns),
          {},
          std::move(translation.explanation)};
}

Options batch_options() {
  return {{"batch", 0, "",
           R"(Read JSON Lines, {"query": "...", "udfs": [...]}, and answer each with a line.)"}};
}

ExitStatus run_batch(const Arguments& arguments, const CompileOptions& options,
                     const Answer& answer, Threads threads) {
  for (const char* name : {"QUERY", "output", "format", "report", "xsd"}) {
    if (!arguments.has(name)) continue;
    throw UsageError("--batch takes no query argument, -o, --format, --report or --xsd",
                     "it reads -f FILE or standard input, and writes standard output");
  }
  const std::string path = arguments.value("file", "-");
  std::ifstream file;
  if (path != "-") file.open(path);
  std::ios::sync_with_stdio(false);  // Or std::cin is read one character at a time.
  JsonLines input(path == "-" ? std::cin : file);
  // Whoever writes to a pipe may wait for each answer, so only a file is read ahead.
  std::error_code ignored;
  const bool reads_ahead =
      threads == Threads::Several &&
      std::filesystem::is_regular_file(path == "-" ? "/dev/stdin" : path, ignored);
  const std::size_t width = std::clamp(std::thread::hardware_concurrency(), 1U, 8U);
  const bool explain = arguments.has("explain");
  const auto output = open_sink("-");
  for (std::vector<std::string> lines;
       !(lines = next_lines(input, reads_ahead ? 1000 : 1)).empty();) {
    std::vector<std::string> replies(lines.size());
    for_each_in_parallel(lines.size(), width, [&](std::size_t i) {
      replies[i] = spell_json(reply_json(answer_line(lines[i], options, answer), explain));
    });
    output->write(replies.size() == 1 ? std::move(replies[0]) : join(replies, ""));
    exit_if_interrupted();
  }
  if (path != "-" && !file.eof()) {
    throw Error::in_file("unreadable-file"_code, path, 0,
                         "cannot read the file: " + std::generic_category().message(errno));
  }
  return Done;
}

}  // namespace adql::cli
