#include "adql/runtime/watch/watch.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <set>
#include <sstream>
#include <thread>
#include <utility>

#include "base/text.h"
#include "cli/archives.h"
#include "cli/commands/commands.h"
#include "cli/event_output.h"
#include "cli/interruption.h"
#include "cli/json/events.h"
#include "cli/json/lines.h"
#include "cli/output.h"
#include "runtime/watch/growing_files.h"
#include "schema/merge.h"

namespace adql::cli {
namespace {

using watch::Access;
using watch::State;
using watch::Watch;

void require_watch_sources(const Arguments& arguments) {
  if (has_data(arguments) || arguments.has("schema")) return;
  throw UsageError("there are no tables to watch",
                   "give --db URL, --archive NAME=URL, --federation FILE or -t NAME=FILE");
}

Archives describe_watched(const Arguments& arguments) {
  require_watch_sources(arguments);
  ExecutorOptions options = read_executor_options(arguments);
  options.read.text_filter = watch::lines_to_describe;
  return {arguments, {}, Archives::JoinIndexes::Use, std::move(options)};
}

/// With every table that the sources give.
CompileOptions watched_tables(Archives& archives) {
  CompileOptions options = archives.compile_options();
  append_catalog(options.catalog, federated_catalog(archives.executor().federation()));
  if (options.catalog.tables.empty()) archives.require_all_answered();
  return options;
}

Destination read_into(const Arguments& arguments) {
  if (arguments.has("into-table") && !arguments.has("into"))
    throw UsageError("--into-table needs --into URL");
  return {arguments.value("into"), arguments.value("into-table")};
}

std::vector<Watch> read_watches(const Arguments& arguments) {
  Watch watch{.name = arguments.value("NAME"),
              .every = arguments.number("every"),
              .into = read_into(arguments)};
  if (arguments.has("expires-in"))
    watch.expires = watch::time_now() + arguments.number("expires-in");
  if (arguments.has("batch") == arguments.has("NAME"))
    throw UsageError("add takes a name and a query, or --batch");
  if (!arguments.has("batch")) {
    watch.query = read_query(arguments).text;
    return {watch};
  }

  std::vector<Watch> watches;
  std::istringstream text(read_query_as_given(arguments).text);
  JsonLines lines(text);
  std::set<std::string> names;
  while (const auto line = lines.next()) {
    try {
      watches.push_back(read_watch_line(*line, watch));
      if (!names.insert(watches.back().name).second) {
        throw Error("bad-request"_code,
                    fmt::format("the name {} is repeated in this batch", watches.back().name));
      }
    } catch (const Error& error) {
      throw Error::in_file("bad-request"_code, arguments.value("file", "standard input"),
                           lines.number(), error.what(), error.diagnostic().hint);
    }
  }
  return watches;
}

/// Changes each query, or after an error none of them.
template <typename Change>
void change_all(const std::vector<Watch>& watches, const CompileOptions& options,
                const Change& change) {
  std::size_t refused = 0;
  for (const Watch& watch : watches) {
    Context context{options};
    change(watch, context);
    if (show(context.diagnostics, {watch.query, watch.name}) != Done) ++refused;
  }
  if (refused == 0) return;
  throw Error("watches-unchanged"_code,
              fmt::format("nothing was changed, as {} of {} queries cannot be used", refused,
                          watches.size()));
}

ExitStatus add_watches(const Arguments& arguments) {
  if (arguments.has("lateness") && !arguments.has("cursor"))
    throw UsageError("--lateness needs --cursor TABLE=COLUMN");
  const auto lateness =
      arguments.has("lateness") ? std::optional(arguments.number("lateness")) : std::nullopt;
  const std::vector<Watch> watches = read_watches(arguments);
  Archives archives = describe_watched(arguments);
  const CompileOptions options = watched_tables(archives);
  State state(arguments.value("state"), Access::Create);
  state.atomically([&] {
    for (const std::string& cursor : arguments.values("cursor")) {
      const auto [table, column] = split_assignment("cursor", cursor, "TABLE=COLUMN");
      watch::declare_cursor(state, options.catalog, table, column, lateness);
    }
    std::vector<Watch> added;
    change_all(watches, options, [&](const Watch& watch, Context& context) {
      if (auto one = watch::add_watch(state, watch, context)) added.push_back(*std::move(one));
    });
    show(watch::make_tables(state, archives.executor(), added, Cancellation()));
  });
  return Done;
}

ExitStatus remove_watch(const Arguments& arguments) {
  if (!arguments.has("NAME")) throw UsageError("remove takes a query's name");
  State state(arguments.value("state"), Access::Write);
  watch::remove_watch(state, arguments.value("NAME"));
  return Done;
}

ExitStatus list_watches(const Arguments& arguments) {
  std::string lines;
  for (const Watch& watch :
       State(arguments.value("state"), Access::Read).watches(watch::time_now()))
    lines += watch_line(watch);
  print(lines);
  return Done;
}

ExitStatus regroup_watches(const Arguments& arguments) {
  Archives archives = describe_watched(arguments);
  const CompileOptions options = watched_tables(archives);
  State state(arguments.value("state"), Access::Write);
  state.atomically([&] {
    change_all(
        state.watches(watch::time_now()), options,
        [&](const Watch& watch, Context& context) { watch::regroup_watch(state, watch, context); });
    state.tables().tidy();
  });
  return Done;
}

ExitStatus print_group_sql(const Arguments& arguments) {
  const Dialect& dialect = find_dialect(read_dialect_name(arguments));
  Archives archives = describe_watched(arguments);
  const CompileOptions options = watched_tables(archives);
  State state(arguments.value("state"), Access::Write);
  std::string text;
  for (const watch::GroupScript& script : watch::translate_groups(state, dialect, options)) {
    for (Diagnostic diagnostic : script.translation.diagnostics) {
      diagnostic.range = {};
      diagnostic.message.insert(0, fmt::format("group {}: ", script.group));
      if (diagnostic.severity == Severity::Error) throw Error(diagnostic);
    }
    text += fmt::format("-- group {}: {} of the queries\n{}\n", script.group, script.queries,
                        script.translation.sql);
  }
  print(text);
  return Done;
}

ExitStatus poll_with(const Arguments& arguments, const Cancellation& cancellation,
                     const std::function<void(const Diagnostics&)>& report) {
  const Destination into = read_into(arguments);
  require_watch_sources(arguments);
  State state(arguments.value("state"), Access::Write, &cancellation);
  ExecutorOptions options = read_executor_options(arguments);
  state.hide_unfinished_lines(read_federation(arguments), options.read);
  // The archives are described afresh, since one may have gone or come back.
  Archives archives(arguments, {}, Archives::JoinIndexes::Use, std::move(options));
  watch::Outcome outcome;
  // A loss is reported only once, so that must happen before the state says that it has.
  state.atomically([&] {
    outcome = watch::evaluate(
        state, archives.executor(),
        {.compile = archives.compile_options(), .allow_partial = arguments.has("allow-partial")},
        cancellation);
    // An archive that did not answer is why its tables are unknown.
    try {
      if (outcome.has_failed_work) archives.require_all_answered();
    } catch (const EngineError& error) {
      outcome.diagnostics.add(error.diagnostic());
      outcome.engine_failed = true;
    }
    report(outcome.diagnostics);
  });
  const auto print_events = [&](const std::vector<watch::Event>& events) {
    print_for_good(event_lines(events, state));
  };
  const watch::Outcome sent =
      watch::deliver(state, archives.executor(), into, print_events, cancellation);
  report(sent.diagnostics);
  if (outcome.engine_failed || sent.engine_failed) return EngineFailed;
  return outcome.diagnostics.has_errors() || sent.diagnostics.has_errors() ? BadInput : Done;
}

ExitStatus poll_once(const Arguments& arguments) {
  const Interruption interruption;
  return poll_with(arguments, interruption.cancellation(),
                   [](const Diagnostics& diagnostics) { show(diagnostics); });
}

ExitStatus keep_polling(const Arguments& arguments) {
  const Interruption interruption;
  const Cancellation& stop = interruption.cancellation();
  const Cancellation::Seconds interval(arguments.number("interval", 1));
  std::set<std::string> shown;  // What goes on from one poll to the next is said once.
  while (!stop.requested()) {
    const Cancellation next_poll(&stop, interval);
    const std::set<std::string> before = std::exchange(shown, {});
    const auto report = [&](const Diagnostic& diagnostic) {
      shown.insert(diagnostic.message);
      if (!before.contains(diagnostic.message)) show(diagnostic);
    };
    try {
      poll_with(arguments, stop,
                [&](const Diagnostics& all) { std::ranges::for_each(all, report); });
    } catch (const Error& error) {
      if (stop.requested()) break;
      // A file that cannot be read may be in the middle of being written.
      const Diagnostic& fault = error.diagnostic();
      const bool is_of_table = fault.code == "bad-table" || fault.code == "bad-row";
      if (dynamic_cast<const EngineError*>(&error) == nullptr && !is_of_table) throw;
      report(fault);
    }
    while (interval.count() > 0 && !next_poll.requested())
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  forget_interruption();
  return Done;
}

ExitStatus run_watch(const Arguments& arguments) {
  static const std::map<std::string, ExitStatus (*)(const Arguments&)> actions{
      {"add", add_watches},    {"remove", remove_watch}, {"list", list_watches},
      {"poll", poll_once},     {"run", keep_polling},    {"regroup", regroup_watches},
      {"sql", print_group_sql}};
  const auto action = actions.find(arguments.value("ACTION"));
  if (action == actions.end())
    throw UsageError("watch needs an action: add, remove, list, poll, run, regroup or sql");
  if (arguments.value("state").empty()) throw UsageError("watch needs --state DIR");
  if (action->first != "add" && arguments.has(action->first == "remove" ? "QUERY" : "NAME")) {
    throw UsageError(fmt::format("watch {} is given too many arguments", action->first));
  }
  for (const std::string name :
       {"cursor", "lateness", "batch", "every", "expires-in", "file", "xsd"}) {
    if (action->first != "add" && arguments.has(name))
      throw UsageError(fmt::format("--{} is for watch add", name));
  }
  const bool polls = action->first == "poll" || action->first == "run";
  for (const std::string name : {"into", "into-table"}) {
    if (action->first != "add" && !polls && arguments.has(name))
      throw UsageError(fmt::format("--{} is for watch add, poll and run", name));
  }
  if (action->first != "run" && arguments.has("interval"))
    throw UsageError("--interval is for watch run");
  return action->second(arguments);
}

}  // namespace

Command watch_command() {
  const Options own{
      {"state", 0, "DIR", "The folder that keeps the queries, and how far each has read."},
      {"cursor", 0, "TABLE=COLUMN",
       "For add: a table that only gains rows, and its growing column.", true},
      {"lateness", 0, "SECONDS",
       "With --cursor: how long a row may trail one with a greater cursor."},
      {"batch", 0, "", R"(For add: read JSON Lines, {"name": "...", "query": "..."}.)"},
      {"every", 0, "SECONDS", "For add: fire on this timer, not on every change."},
      {"expires-in", 0, "SECONDS", "For add: remove the query after this long."},
      {"into", 0, "URL", "Insert the events in this database in place of printing them."},
      {"into-table", 0, "NAME", "The table there; by default each query's name."},
      {"allow-partial", 0, "", "For poll and run: only warn of rows that give no events."},
      {"interval", 0, "SECONDS", "For run: the time between polls; by default 1."},
      {"node-timeout", 0, "SECONDS", "Take a node that is slower than this to be down."},
  };
  return {
      .name = "watch",
      .summary = "Keep standing queries, and report the new rows that they match.",
      .description =
          "ACTION is add NAME QUERY, remove NAME, list, poll (once), run (until stopped), regroup "
          "or sql.",
      .operands = {"ACTION", "NAME", "QUERY"},
      .options = own + query_options() + source_options() + federation_options() +
                 dialect_options() + compile_options() + resource_options(),
      .examples = {"adqlc watch add --state alerts --db postgresql:///survey --cursor "
                   "detections=id m31 \\\n"
                   "    'SELECT * FROM detections WHERE DISTANCE(ra, dec, 10.68, 41.27) < 1'",
                   "adqlc watch run --state alerts --db postgresql:///survey"},
      .run = run_watch,
  };
}

}  // namespace adql::cli
