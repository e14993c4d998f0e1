#include "cli/commands/deliver.h"

#include <unistd.h>

#include "adql/runtime/tables/tables.h"
#include "cli/archives.h"
#include "cli/interruption.h"
#include "cli/json/report.h"
#include "cli/output.h"
#include "cli/progress.h"

namespace adql::cli {
namespace {

void write_rows(const Arguments& arguments, const Table& result, const StartRows& start,
                Report& report) {
  const std::string path = arguments.value("output", "-");
  const auto format = format_named(arguments.value("format"));
  const auto writer = result.columns.empty()
                          ? nullptr
                          : create_table(path, result, format, read_resources(arguments));
  const Interruption interruption;
  const Cancellation cancellation(&interruption.cancellation(),
                                  Cancellation::Seconds(arguments.number("timeout")));
  Progress progress(report);
  const bool shares_terminal = path == "-" && isatty(STDOUT_FILENO) != 0;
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

}  // namespace

Options delivery_options() {
  return {
      {"output", 'o', "FILE",
       "Write to this file, whole or not at all. Its extension picks the format."},
      {"format",
       0,
       "FORMAT",
       "The format of the result.",
       false,
       {"csv", "tsv", "ecsv", "votable", "votable-binary", "fits", "parquet", "hats"}},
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
