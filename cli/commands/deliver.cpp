#include "cli/commands/deliver.h"

#include <unistd.h>

#include <algorithm>

#include "adql/runtime/tables/tables.h"
#include "cli/archives.h"
#include "cli/interruption.h"
#include "cli/json/report.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "plan/sources/table_names.h"
#include "runtime/tables/fixed_width/fixed_width.h"
#include "schema/units.h"

namespace adql::cli {
namespace {

bool writes_to_terminal(const Arguments& arguments) {
  return arguments.value("output", "-") == "-" && isatty(STDOUT_FILENO) != 0;
}

std::unique_ptr<TableWriter> create_output(const Arguments& arguments, const Table& result) {
  const std::string path = arguments.value("output", "-");
  const std::string format =
      arguments.value("format", writes_to_terminal(arguments) ? "table" : "");
  if (format == "table") return text_table::write_fixed_width(open_sink(path), result);
  return create_table(path, result, format_named(format), read_resources(arguments));
}

void write_rows(const Arguments& arguments, const Table& result, const StartRows& start,
                Report& report) {
  const auto writer = result.columns.empty() ? nullptr : create_output(arguments, result);
  const Interruption interruption;
  const Cancellation cancellation(&interruption.cancellation(),
                                  Cancellation::Seconds(arguments.number("timeout")));
  Progress progress(report);
  const bool shares_terminal = writes_to_terminal(arguments);
  const std::unique_ptr<RowReader> rows = start(cancellation);
  if (!writer) return;
  for (Batch batch; rows->next_batch(batch); cancellation.check()) {
    if (shares_terminal) progress.stop();
    writer->write_batch(batch);
  }
  progress.stop();
  if (report.is_partial()) writer->mark_truncated();
  writer->finish();
}

/// A plan's own copies of its tables lack their positions, so those come from the catalog.
void add_positions(const ExecPlan& plan, const Catalog& catalog,
                   std::vector<MatchMetadata>& positions) {
  for (const auto& used : plan.metadata.tables) {
    const auto table =
        planning::find_table(catalog, plan.node.archive, planning::qualified_name(*used));
    if (table) positions.push_back(table->match);
  }
  for (const ExecPlan& child : plan.children) add_positions(child, catalog, positions);
}

}  // namespace

Table result_of(const ExecPlan& plan, const Federation& federation) {
  std::vector<MatchMetadata> positions;
  add_positions(plan, federated_catalog(federation), positions);
  const auto is_in_degrees = [&](const std::string& name) {
    const auto column = std::ranges::find(plan.columns, name, &Column::name);
    return column != plan.columns.end() && is_numeric(column->type) &&
           (column->unit.empty() || degrees_in(column->unit) == 1.0) &&
           (column->frame.empty() || column->frame == "ICRS");
  };
  for (const Column& column : plan.columns) {
    for (const MatchMetadata& own : positions) {
      if (own.lon == column.name && (own.frame.empty() || own.frame == "ICRS") &&
          is_in_degrees(own.lon) && is_in_degrees(own.lat))
        return {.columns = plan.columns, .match = {.lon = own.lon, .lat = own.lat}};
    }
  }
  return {.columns = plan.columns};
}

Options delivery_options() {
  return {
      {"output", 'o', "FILE",
       "Write to this file, whole or not at all. Its extension picks the format."},
      {"format",
       0,
       "FORMAT",
       "The format of the result. The default is table on a terminal, and csv in a pipe.",
       false,
       {"table", "csv", "tsv", "ecsv", "votable", "votable-binary", "fits", "parquet", "hats"}},
      {"report", 0, "FILE", "Write JSON about the run: rows shipped, time per step, warnings."},
      {"timeout", 0, "SECONDS", "Cancel a query that takes longer."},
  };
}

void deliver(const Arguments& arguments, const Table& result, const Diagnostics& warnings,
             Report& report, const StartRows& start) {
  if (arguments.has("output") && arguments.value("output") == arguments.value("report")) {
    throw UsageError("-o and --report name the same file");
  }
  const auto report_file = arguments.has("report") ? open_sink(arguments.value("report")) : nullptr;
  const auto conclude = [&](const Error* failure) {
    show(report.warnings(warnings));
    if (!report_file) return;
    report_file->write(report_json(report, warnings, failure));
    report_file->close();
  };
  try {
    write_rows(arguments, result, start, report);
  } catch (const Error& error) {
    try {
      conclude(&error);
    } catch (const Error& second) {
      show(second.diagnostic());
    }
    throw;
  }
  conclude(nullptr);
}

}  // namespace adql::cli
