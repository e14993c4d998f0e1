#include "runtime/serve/serve.h"

#include <fmt/core.h>
#include <sys/resource.h>

#include <cstdlib>

#include "base/file.h"
#include "base/text.h"
#include "cli/archives.h"
#include "cli/commands/commands.h"
#include "cli/interruption.h"
#include "cli/output.h"

namespace adql::cli {
namespace {

std::string read_token(const Arguments& arguments) {
  const char* variable = std::getenv("ADQLC_TOKEN");
  if (!arguments.has("token-file")) return variable != nullptr ? variable : "";
  std::string token(trim(read_file(arguments.value("token-file"))));
  if (token.empty()) throw UsageError("the token's file is empty");
  return token;
}

serve::Settings read_service_settings(const Arguments& arguments) {
  serve::Settings settings{.url = arguments.value("url"),
                           .token = read_token(arguments),
                           .is_public = arguments.has("public"),
                           .allowed = arguments.values("allow"),
                           .resources = read_resources(arguments)};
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
  serve::Offer offer{archives.executor().federation(), archives.compile_options()};
  serve::hide_unpublished(offer.federation, read_federation(arguments));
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
  serve::run_service(
      std::move(offer), settings, interruption.cancellation(), [](const std::string& url) {
        print(fmt::format("Serving {0}/ (TAP at {0}/tap, or --archive NAME=node+{0})\n", url));
      });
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
      {"max-body", 0, "BYTES", "The largest request, with its uploads."},
      {"max-rows", 0, "N", "The most rows in a result."},
      {"max-seconds", 0, "N", "The longest that a query may run."},
      {"max-jobs", 0, "N", "The most queries at once."},
      {"max-depth", 0, "N", "The most levels in a plan."},
  };
  return {
      .name = "serve",
      .summary = "Serve tables as a node, as a TAP service, and on a web page.",
      .description =
          "With --schema, only the tables and columns that it lists are served. It runs until it "
          "gets SIGTERM or Ctrl-C.",
      .options = source_options() + federation_options() + resource_options() + own,
      .examples = {"adqlc serve -t optical=examples/optical.csv -t xray=examples/xray.csv",
                   "adqlc serve --port 8001 --db postgresql://reader@host/survey --allow "
                   "node+http://other:8002"},
      .run = run_serve,
  };
}

}  // namespace adql::cli
