#include "runtime/serve/serve.h"

#include <sys/resource.h>

#include <cstdlib>

#include "base/file.h"
#include "base/text.h"
#include "cli/archives.h"
#include "cli/commands/commands.h"
#include "cli/interruption.h"
#include "cli/output.h"
#include "runtime/tables/common/locations.h"

namespace adql::cli {
namespace {

std::string read_token(const Arguments& arguments) {
  const char* variable = std::getenv("ADQLC_TOKEN");
  if (!arguments.has("token-file")) return variable != nullptr ? variable : "";
  std::string token(trim(read_file(arguments.value("token-file"))));
  if (token.empty()) throw UsageError("the token's file is empty");
  return token;
}

/// Its title is the comment on its first line, or else the file's name.
serve::Example read_example(const std::string& path) {
  const std::string text(trim(read_file(path)));
  const std::size_t end = text.find('\n');
  if (!text.starts_with("--") || end == std::string::npos) return {table_name_of(path), text};
  return {std::string(trim(text.substr(2, end - 2))), text.substr(end + 1)};
}

serve::Settings read_service_settings(const Arguments& arguments) {
  serve::Settings settings{.url = arguments.value("url"),
                           .token = read_token(arguments),
                           .is_public = arguments.has("public"),
                           .allowed = arguments.values("allow"),
                           .resources = read_resources(arguments),
                           .query_log = arguments.value("query-log"),
                           .warn = [](const Diagnostic& warning) { show(warning); }};
  for (const std::string& path : arguments.values("example"))
    settings.examples.push_back(read_example(path));
  settings.host = arguments.value("host", settings.host);
  settings.port = static_cast<int>(arguments.whole_number("port", 0, 65'535, 8080));
  const auto read_limit = [&](const std::string& name, std::int64_t most, std::int64_t& limit) {
    limit = arguments.whole_number(name, 1, most, limit);
  };
  serve::Limits& limits = settings.limits;
  limits.fetched_rows = read_max_fetch(arguments);
  read_limit("max-body", std::int64_t{1} << 50U, limits.body_bytes);
  read_limit("max-rows", std::int64_t{1} << 50U, limits.rows);
  read_limit("max-seconds", limits.keep_seconds, limits.seconds);
  read_limit("max-jobs", 1000, limits.running_jobs);
  read_limit("max-depth", 200, limits.plan_depth);
  return settings;
}

serve::Offer read_offer(const Arguments& arguments) {
  if (!has_data(arguments)) {
    throw UsageError("there is no data to serve",
                     "give -t NAME=FILE, --db URL or --archive NAME=URL");
  }
  Archives archives(arguments, {.is_for_others = true});
  archives.require_all_answered();
  Diagnostics warnings;
  serve::Offer offer = serve::make_offer(archives.executor(), read_federation(arguments),
                                         archives.compile_options(), warnings);
  show(warnings);
  return offer;
}

/// Each kept result is an open file.
void allow_many_open_files() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

ExitStatus run_serve(const Arguments& arguments) {
  const serve::Settings settings = read_service_settings(arguments);
  serve::Offer offer = read_offer(arguments);
  allow_many_open_files();
  const Interruption interruption;
  serve::run_service(std::move(offer), settings, interruption.cancellation(), print);
  forget_interruption();
  return Done;
}

}  // namespace

Command serve_command() {
  const Options own{
      {"port", 0, "N", "The port: 8080 by default, and 0 for any that is free."},
      {"host", 0, "ADDRESS", "Where to listen. Any but loopback needs a token or --public."},
      {"url", 0, "URL", "What clients call the service, when it is behind a proxy."},
      {"token-file", 0, "FILE", "Ask callers for the token in this file; or set ADQLC_TOKEN."},
      {"public", 0, "", "Let anyone run queries, with no token. They can change nothing."},
      {"allow", 0, "URL", "A node, log, destination or upload that it may contact.", true},
      {"query-log", 0, "FILE", "Append a line of JSON to this file for each query."},
      {"example", 0, "FILE", "A query to show to new users, with its title in a comment above.",
       true},
      {"max-body", 0, "BYTES", "The largest request, with its uploads."},
      {"max-rows", 0, "N", "The most rows in a result."},
      {"max-seconds", 0, "N", "The longest that a query may run."},
      {"max-jobs", 0, "N", "The most queries at once. Further asynchronous jobs are queued."},
      {"max-depth", 0, "N", "The most levels in a plan."},
  };
  return {
      .name = "serve",
      .summary = "Serve tables by TAP and cone search, on a web page, and as a node.",
      .description =
          "With --schema, or a database that has a TAP_SCHEMA, only the tables and columns listed "
          "there are served. It runs until it "
          "gets SIGTERM or Ctrl-C.",
      .options = source_options() + federation_options() + resource_options() + own,
      .examples = {"adqlc serve -t examples/optical.csv -t examples/xray.csv",
                   "adqlc serve --port 8001 --db postgresql://reader@host/survey --allow "
                   "node+http://other:8002"},
      .run = run_serve,
  };
}

}  // namespace adql::cli
