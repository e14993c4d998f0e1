#include "cli/archives.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "adql/plan/exec_plan.h"
#include "base/text.h"
#include "cli/interruption.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "plan/services/user_settings.h"
#include "runtime/crossmatch/store.h"
#include "runtime/tables/common/locations.h"
#include "schema/merge.h"

namespace adql::cli {
namespace {

LogDestination read_log(const std::string& text) {
  using Level = LogDestination::Level;
  static const std::map<std::string, Level> levels{{"error", Level::Error},
                                                   {"warning", Level::Warning},
                                                   {"info", Level::Info},
                                                   {"debug", Level::Debug}};
  const std::size_t comma = text.rfind(',');
  if (comma == std::string::npos) return {text};
  const auto level = levels.find(text.substr(comma + 1));
  if (level == levels.end()) throw UsageError("a log's level is error, warning, info or debug");
  return {text.substr(0, comma), level->second};
}

PlanOptions read_plan_options(const Arguments& arguments) {
  static const std::map<std::string, Strategy> strategies{{"auto", Strategy::Auto},
                                                          {"chain", Strategy::Chain},
                                                          {"fan", Strategy::Fan},
                                                          {"fetch", Strategy::Fetch}};
  PlanOptions options{.compile = read_compile_options(arguments, read_declarations(arguments)),
                      .strategy = strategies.at(arguments.value("strategy", "auto")),
                      .order = arguments.list("order"),
                      .allow_partial = arguments.has("allow-partial")};
  for (const std::string& text : arguments.values("log")) options.logs.push_back(read_log(text));
  if (arguments.has("destination")) {
    options.destination = {arguments.value("destination"), arguments.value("destination-table")};
  }
  return options;
}

void check_order(const std::vector<std::string>& order, const Federation& federation) {
  std::vector<std::string> names{"local"};
  for (const Archive& archive : federation.archives) {
    if (!archive.node.archive.empty()) names.push_back(archive.node.archive);
  }
  for (const std::string& name : order) {
    if (equal_ignoring_case(name, "local") || federation.find(name) != nullptr) continue;
    throw UsageError(fmt::format("--order names {}, which is not an archive", name),
                     "the names are " + join(names, ", "));
  }
}

Sources read_sources(const Arguments& arguments, const Archives::Need& need) {
  Sources sources{.overrides = read_overrides(arguments),
                  .query = need.query,
                  .federation = read_federation(arguments),
                  .is_personal = !need.is_for_others};
  if (arguments.has("order")) {
    Federation known = sources.federation;
    add_well_known(known, archives_named_in(need.query));
    check_order(arguments.list("order"), known);
  }
  for (const std::string& text : arguments.values("release")) {
    const auto [table, release] = split_assignment("release", text, "TABLE=TEXT");
    sources.overrides.push_back({table, "release", release, "--release"});
  }
  return sources;
}

void add_service_names(const ExecPlan& plan, std::set<std::string>& names) {
  if (is_service(plan.node)) names.insert(plan.node.archive);
  for (const ExecPlan& child : plan.children) add_service_names(child, names);
}

Cancellation::Seconds read_timeout(const Arguments& arguments) {
  return Cancellation::Seconds(arguments.number("timeout"));
}

Session open_session(const Arguments& arguments, const Archives::Need& need,
                     ExecutorOptions options) {
  const auto opening = std::make_shared<Report>();
  const Progress progress(*opening);
  options.read.progress = opening;
  return Session(read_sources(arguments, need), need.purpose,
                 Cancellation(nullptr, read_timeout(arguments)), std::move(options));
}

/// A path or a URL may have an equals sign of its own.
TableFile read_table_option(const std::string& text) {
  const std::size_t equals = text.find('=');
  const auto is_there = [](const std::string& path) {
    std::error_code ignored;
    return std::filesystem::exists(path, ignored);
  };
  const bool has_name = equals != std::string::npos && text.find("://") > equals &&
                        (!is_there(text) || is_there(text.substr(equals + 1)));
  const std::string own_name = has_name ? "" : table_name_of(text);
  if (!own_name.empty()) return {own_name, text};
  const auto [name, location] = split_assignment("table", text, "NAME=FILE");
  return {name, location};
}

}  // namespace

bool has_data(const Arguments& arguments) {
  return std::ranges::any_of(std::array{"table", "db", "archive", "federation", "store"},
                             [&](const char* option) { return arguments.has(option); });
}

Federation read_federation(const Arguments& arguments) {
  if (arguments.value("db", "none").empty()) throw UsageError("--db is given an empty URL");
  FederationParts parts{.own_catalog = read_tablesets(arguments)};
  if (arguments.has("federation")) parts.file = arguments.value("federation");
  for (const std::string& text : arguments.values("archive")) {
    parts.replicas.push_back(split_assignment("archive", text, "NAME=URL"));
  }
  if (arguments.has("db")) parts.replicas.emplace_back("", arguments.value("db"));
  for (const std::string& text : arguments.values("table"))
    parts.own_files.push_back(read_table_option(text));
  return gather_federation(parts);
}

Options planning_options() {
  return {
      {"strategy",
       0,
       "SHAPE",
       "How rows travel; auto ships the fewest.",
       false,
       {"auto", "chain", "fan", "fetch"}},
      {"order", 0, "A,B,...", "Archives to visit first; `local` is your own tables."},
      {"store", 0, "URL", "Answer matches from the join indexes that `crossmatch` has left there."},
      {"plan-cache", 0, "PLANS",
       "With --batch, reuse up to so many plans for queries that differ only in constants. Nothing "
       "is probed."},
      {"allow-partial", 0, "", "Go on when the publishers may not cover the query, and say so."},
      {"log", 0, "URL[,LEVEL]", "Log each step there: error, warning, info or debug.", true},
      {"destination", 0, "URL",
       "Send the result to this file or database, or as Parquet to a new folder DIR/."},
      {"destination-table", 0, "NAME", "The new table in that database; by default `result`."},
  };
}

Options resource_options() {
  return {
      {"threads", 0, "N", "Threads for the work on files; by default one for each core."},
      {"memory", 0, "SIZE",
       "Memory for that work, such as 4GB, past which it spills to disk; by default half."},
      {"partition-rows", 0, "N",
       "The most rows in a tile of a join of HATS, or in a partition of HATS that is written."}};
}

Resources read_resources(const Arguments& arguments) {
  Resources resources{static_cast<std::size_t>(arguments.whole_number("threads", 1, 1024, 0))};
  if (arguments.has("memory"))
    resources.memory_bytes = parse_memory_size(arguments.value("memory"));
  resources.partition_rows = arguments.whole_number("partition-rows", 1, 1'000'000'000, 0);
  return resources;
}

std::int64_t read_max_fetch(const Arguments& arguments) {
  if (arguments.value("max-fetch") == "all") return Estimate::unknown;
  return arguments.whole_number("max-fetch", 1, Estimate::unknown, ExecutorOptions().max_fetch);
}

ExecutorOptions read_executor_options(const Arguments& arguments) {
  return {.node_timeout = Cancellation::Seconds(arguments.number("node-timeout")),
          .max_fetch = read_max_fetch(arguments),
          .read = {.allow_truncated = arguments.has("allow-truncated"),
                   .warn = [](const Diagnostic& warning) { show(warning); },
                   .resources = read_resources(arguments)}};
}

Federation federation_for(const ExecPlan& plan, const Arguments& arguments) {
  Federation federation = read_federation(arguments);
  std::set<std::string> services;
  add_service_names(plan, services);
  add_well_known(federation, services);
  add_logins_from_environment(federation);
  return federation;
}

ExecPlan read_saved_plan(const Arguments& arguments) {
  for (const std::string name : {"QUERY", "file", "batch", "table", "schema", "sigma", "position",
                                 "match", "strategy", "order", "log", "destination"}) {
    if (!arguments.has(name)) continue;
    throw UsageError("--plan cannot go with " + (name == "QUERY" ? "a query" : "--" + name),
                     "a saved plan has settled that; make a new plan to change it");
  }
  return read_plan_file(arguments.value("plan"));
}

Archives::Archives(const Arguments& arguments, const Need& need, JoinIndexes indexes,
                   std::optional<ExecutorOptions> executor_options)
    : arguments_(arguments),
      described_query_(need.query),
      options_(read_plan_options(arguments)),
      session_(open_session(
          arguments, need,
          executor_options ? *std::move(executor_options) : read_executor_options(arguments))) {
  show(session_.warnings());
  if (arguments.has("store") && indexes == JoinIndexes::Use) {
    options_.join_indexes = crossmatch::find_join_indexes(
        executor(), arguments.value("store"), Cancellation(nullptr, read_timeout(arguments)));
  }
  const double plans = std::min(arguments.number("plan-cache"), 1e9);
  if (plans >= 1) cache_.emplace(static_cast<std::size_t>(plans));
}

Planning Archives::plan(const std::string& query, const CompileOptions& compile, bool probe,
                        const Cancellation& cancellation, Report& report) {
  if (query != described_query_) prepare(query, cancellation);
  PlanOptions options = options_;
  options.compile = compile;
  if (probe) options.prober = executor().prober(cancellation, report);
  Planning planning = session_.plan(query, options, cache_ ? &*cache_ : nullptr);
  cancellation.check();
  return planning;
}

Planning Archives::plan_and_show(const QueryText& query, bool probe, Report& report) {
  const Interruption interruption;
  Planning planning =
      plan(query.text, options_.compile, probe, interruption.cancellation(), report);
  show_explanation(arguments_, planning.explanation);
  show(planning.diagnostics, query);
  return planning;
}

}  // namespace adql::cli
