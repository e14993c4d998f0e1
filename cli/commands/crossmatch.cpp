#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "adql/plan/exec_plan.h"
#include "adql/runtime/run.h"
#include "base/text.h"
#include "cli/archives.h"
#include "cli/commands/commands.h"
#include "cli/interruption.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "plan/credentials.h"
#include "plan/endpoint.h"
#include "plan/tiles/edits.h"
#include "plan/tiles/workflow.h"
#include "runtime/crossmatch/prober.h"
#include "runtime/crossmatch/steps.h"
#include "runtime/io/bytes.h"

namespace adql::cli {
namespace {

std::string required(const Arguments& arguments, const std::string& name, const char* form) {
  if (!arguments.has(name))
    throw UsageError(fmt::format("this needs {}", form), "see adqlc crossmatch --help");
  return arguments.value(name);
}

std::string read_table_name(const Arguments& arguments) {
  constexpr std::size_t longest = 50;  // Engines allow 63, and suffixes are added.
  std::string name = required(arguments, "into", "--into NAME");
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  if (name.empty() || name.size() > longest || !std::ranges::all_of(name, is_plain)) {
    throw UsageError(
        fmt::format("--into takes a name of up to {} letters, digits and underscores", longest));
  }
  return name;
}

/// A plan may be run from another folder.
std::string whole_url(const std::string& store) {
  const Endpoint place(store);
  const bool is_folder = place.kind == Endpoint::Kind::File && !place.address.empty();
  return is_folder ? std::filesystem::absolute(place.address).string() : store;
}

std::string in_bytes(std::int64_t count) {
  auto size = static_cast<double>(count);
  for (const char* unit : {"bytes", "kB", "MB", "GB"}) {
    if (size < 999.5) return fmt::format("{:.3g} {}", size, unit);
    size /= 1000;
  }
  return fmt::format("{:.1f} TB", size);
}

void print_expectations(const tiles::Workflow& workflow, const CrossmatchStep& step) {
  for (const ExecPlan& part : workflow.join.children) {
    print(fmt::format("input {}: {}\n", part.name, count_of(part.estimate.rows, "row")));
  }
  print(
      fmt::format("join.xml: {} with a margin of {:.3g} arcseconds; expect about {} rows, {} "
                  "of storage\n",
                  count_of(step.tiles.size(), "tile"), step.margin * 3600,
                  workflow.join.estimate.rows, in_bytes(workflow.join.estimate.bytes)));
  print(fmt::format("reduce.xml: about {}\nexpand.xml: about {}\n",
                    in_bytes(workflow.reduce.estimate.bytes),
                    in_bytes(workflow.expand.estimate.bytes)));
}

ExitStatus plan_crossmatch(const Arguments& arguments) {
  tiles::WorkflowOptions options{
      .store = whole_url(required(arguments, "store", "--store URL")),
      .table = read_table_name(arguments),
      .tiles = static_cast<std::size_t>(arguments.whole_number("tiles", 1, 1'000'000, 0)),
      .columns = arguments.list("columns")};
  const std::string folder = required(arguments, "output", "-o DIR");
  for (const std::string& text : arguments.values("key"))
    options.keys.insert(split_assignment("key", text, "TABLE=COLUMN"));
  const QueryText query = read_query(arguments);
  Archives archives(arguments, {.query = query.text}, Archives::JoinIndexes::Ignore);
  options.compile = archives.compile_options();

  const Interruption interruption;
  Report report;
  const auto planned = [&](const std::string& adql) {
    CompileOptions compile = options.compile;
    compile.mode = Mode::Extended;
    Planning planning = archives.plan(adql, compile, false, interruption.cancellation(), report);
    if (!planning.ok()) tiles::throw_plan_fault(planning.diagnostics);
    return std::move(planning.plan);
  };
  crossmatch::SourceProber prober(archives.executor(), planned, interruption.cancellation(),
                                  report);
  const tiles::Workflow workflow =
      tiles::plan_workflow(query.text, archives.executor().federation(), options, prober);
  if (!workflow.ok()) archives.require_all_answered();
  if (show(workflow.diagnostics, query) != Done || !workflow.join.crossmatch) return BadInput;

  mkdir(folder.c_str(), 0777);  // If it fails, so does the first write, which says why.
  std::vector<std::unique_ptr<ByteSink>> files;  // None replaces an old one until all are written.
  for (const ExecPlan* plan : {&workflow.join, &workflow.reduce, &workflow.expand}) {
    files.push_back(open_sink(fmt::format("{}/{}.xml", folder, plan->name)));
    files.back()->write(plan_to_xml(*plan));
  }
  for (const auto& file : files) file->close();
  print_expectations(workflow, *workflow.join.crossmatch);
  return Done;
}

/// A bar on a terminal; elsewhere, such as in a log, a line for each tenth.
void show_tile_progress(const crossmatch::TileProgress& progress) {
  const auto [done, total, seconds] = progress;
  const std::string tiles = fmt::format("{} of {} tiles done", done, total);
  if (is_terminal()) {
    const double share = static_cast<double>(done) / static_cast<double>(total);
    show_status(done == total ? "" : tiles + ": " + progress_bar(share, seconds));
  } else if (done * 10 / total != (done - 1) * 10 / total) {
    print_to_terminal(tiles + ", " + time_left(seconds) + "\n");
  }
}

ExitStatus run_crossmatch_plan(const Arguments& arguments) {
  const std::string path = required(arguments, "QUERY", "the FILE of a plan");
  const ExecPlan plan = read_plan_file(path);
  if (!plan.crossmatch || !plan.destination) {
    throw Error::in_file("bad-plan"_code, path, 0, "this is not a plan of `adqlc crossmatch`",
                         "run it with `adqlc run --plan`");
  }
  const CrossmatchStep::Kind kind = plan.crossmatch->kind;
  for (const std::string name : {"columns", "allow-changed"}) {
    if (arguments.has(name) && kind != CrossmatchStep::Kind::Expand)
      throw UsageError(fmt::format("--{} is for expand.xml", name));
  }
  const Resources resources = read_resources(arguments);
  const auto threads = static_cast<std::int64_t>(resources.thread_count());
  crossmatch::StepOptions options{
      .jobs = static_cast<std::size_t>(arguments.whole_number("jobs", 1, 1024, threads)),
      .replace = arguments.has("replace"),
      .columns = arguments.list("columns"),
      .allow_changed = arguments.has("allow-changed"),
      .progress = show_tile_progress};
  const std::string join = std::filesystem::path(path).replace_filename("join.xml");
  if (kind == CrossmatchStep::Kind::Expand && std::filesystem::exists(join))
    options.join = read_plan_file(join);

  const Interruption interruption;
  // First, since opening it to write mends a SQLite file that a killed run has left half written.
  const std::unique_ptr<crossmatch::Store> store = crossmatch::open_store(
      arguments.value("store", with_credentials(plan.destination->url, read_federation(arguments))),
      resources, interruption.cancellation());
  // Reducing reads only the store, and any input whose key has yet to be checked.
  std::vector<std::string> tables;
  for (const CrossmatchInput& input : plan.crossmatch->inputs) {
    if (kind != CrossmatchStep::Kind::Reduce || input.key_is_unchecked)
      tables.push_back(input.table);
  }
  const Arguments none;
  Archives archives(tables.empty() ? none : arguments, {}, Archives::JoinIndexes::Ignore,
                    read_executor_options(arguments));
  if (!tables.empty())
    archives.prepare("SELECT * FROM " + adql::join(tables, ", "), interruption.cancellation());
  options.compile = archives.compile_options();
  Report report;
  const crossmatch::Job job{plan,   *plan.crossmatch, archives.executor(),
                            *store, options,          interruption.cancellation(),
                            report};
  const auto run = kind == CrossmatchStep::Kind::Join     ? crossmatch::run_join
                   : kind == CrossmatchStep::Kind::Reduce ? crossmatch::run_reduce
                                                          : crossmatch::run_expand;
  try {
    print(run(job) + "\n");
  } catch (const Error& error) {
    if (error.diagnostic().code == "unknown-table") archives.require_all_answered();
    throw;
  }
  show(report.warnings());
  return Done;
}

ExitStatus run_crossmatch(const Arguments& arguments) {
  const std::string action = arguments.value("ACTION");
  if (action == "plan") return plan_crossmatch(arguments);
  if (action == "run") return run_crossmatch_plan(arguments);
  throw UsageError("crossmatch is followed by plan or run", "see adqlc crossmatch --help");
}

}  // namespace

Command crossmatch_command() {
  const Options own{
      {"store", 0, "URL",
       "Where the joined table and its index go: a folder, or a database as --db takes it."},
      {"into", 0, "NAME", "plan: the joined table."},
      {"output", 'o', "DIR", "plan: the folder for join.xml, reduce.xml and expand.xml."},
      {"tiles", 0, "N", "plan: at most this many tiles; by default, enough to keep each small."},
      {"key", 0, "TABLE=COLUMN", "plan: the column that identifies a table's rows.", true},
      {"columns", 0, "A,B,...", "Expand only these columns, and the keys."},
      {"allow-changed", 0, "",
       "run: expand although an input has changed, if each pair still matches."},
      {"jobs", 0, "N", "run: match this many tiles at once; by default one for each thread."},
      {"replace", 0, "", "run: drop what an earlier join of this name has left in the store."},
  };
  return {
      .name = "crossmatch",
      .summary = "Join whole surveys tile by tile, and remember the join.",
      .description =
          "ACTION is `plan`, which takes a query and writes three plans, or `run`, which takes the "
          "file of one in place of QUERY. A run that is killed goes on from where it was.",
      .operands = {"ACTION", "QUERY"},
      .options = own + query_options() + source_options() + federation_options() +
                 compile_options() + resource_options(),
      .examples = {"adqlc crossmatch plan --federation sky.xml --store sqlite:joins.db --into ab "
                   "-o work \\\n"
                   "    'SELECT * FROM A:stars a, B:stars b WHERE XMATCH(a, b) < 3.5'",
                   "adqlc crossmatch run --federation sky.xml --store sqlite:joins.db "
                   "work/join.xml --jobs 2"},
      .run = run_crossmatch,
  };
}

}  // namespace adql::cli
