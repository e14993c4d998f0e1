#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <functional>

#include "base/text.h"
#include "cli/archives.h"
#include "cli/commands/commands.h"
#include "cli/commands/deliver.h"
#include "cli/output.h"
#include "plan/writer/adql_writer.h"
#include "runtime/match/plot.h"
#include "runtime/rows/batches.h"
#include "runtime/tables/common/locations.h"

namespace adql::cli {
namespace {

/// A or B: a file, or the name of a table that the other options give.
struct Operand {
  std::string name;
  std::string file;

  std::string in_adql() const { return file.empty() ? name : planning::adql_name(name); }
  /// As the catalog has it.
  std::string plain_name() const { return replace_all(name, "\"", ""); }
};

Operand read_operand(const Arguments& arguments, const std::string& operand) {
  if (!arguments.has(operand)) throw UsageError("match needs two tables", "see adqlc match --help");
  const std::string text = arguments.value(operand);
  const std::size_t mark = text.find_first_of(":/");
  const bool is_name = mark == std::string::npos
                           ? has_data(arguments)
                           : text[mark] == ':' && text.find("://") == std::string::npos;
  std::error_code ignored;
  if (is_name && !std::filesystem::exists(FileAndPart(text).file, ignored)) return {text};
  const std::string name = table_name_of(text);
  return {name.empty() ? to_lower(operand) : name, text};
}

/// Calls `visit` with each option that says something of one table, and that table's name.
void for_each_setting(
    Arguments& arguments,
    const std::function<void(std::string& setting, const std::string& table)>& visit) {
  for (const std::string option : {"sigma", "position", "match"}) {
    if (!arguments.has(option)) continue;
    for (std::string& setting : arguments.given[option])
      visit(setting, setting.substr(0, setting.find_first_of("=.")));
  }
}

/// The arguments as `run` would take them: each file is a -t, and a setting for `a` or `b` names
/// that table.
Arguments with_operands(Arguments arguments, std::array<Operand, 2>& operands) {
  Operand& first = operands[0];
  Operand& second = operands[1];
  bool is_one_table = first.file == second.file && first.name == second.name;
  for_each_setting(arguments, [&](const std::string& /*setting*/, const std::string& table) {
    if (!first.file.empty() && (table == "a" || table == "b")) is_one_table = false;
  });
  if (!is_one_table && equal_ignoring_case(first.name, second.name)) {
    if (!first.file.empty()) first.name = "a";
    if (!second.file.empty()) second.name = "b";
  }
  for (const Operand& operand : std::span(operands).first(is_one_table ? 1 : 2)) {
    if (!operand.file.empty())
      arguments.given["table"].push_back(operand.name + "=" + operand.file);
  }
  for_each_setting(arguments, [&](std::string& setting, const std::string& table) {
    if (table != "a" && table != "b") return;
    const Operand& meant = table == "a" ? first : second;
    const Operand& other = table == "a" ? second : first;
    if (is_one_table && meant.name != table) {
      throw UsageError(fmt::format("A and B are one table, so '{}' would hold for both", setting),
                       "give the table's own name in the option");
    }
    if (!is_one_table && equal_ignoring_case(other.name, table)) {
      throw UsageError(fmt::format("'{}' could be meant for either table", setting),
                       "a is the first table and b the second, so give them in that order");
    }
    setting.replace(0, 1, meant.plain_name());
  });
  return arguments;
}

/// Shows each batch to a summary, and passes on the columns of `table`, which come first.
class SummarisedRows final : public BatchReader<> {
 public:
  SummarisedRows(std::unique_ptr<RowReader> rows, const Table& table,
                 two_tables::MatchSummary& summary)
      : rows_(std::move(rows)), table_(table), summary_(summary) {}

  const Table& table() const override { return table_; }

  bool next_batch(Batch& batch) override {
    if (!rows_->next_batch(batch)) return false;
    summary_.add(batch);
    batch.columns.resize(table_.columns.size());
    return true;
  }

 private:
  std::unique_ptr<RowReader> rows_;
  const Table& table_;
  two_tables::MatchSummary& summary_;
};

std::unique_ptr<ByteSink> open_plot(const Arguments& arguments,
                                    const two_tables::MatchQuery& query) {
  if (!arguments.has("plot")) return nullptr;
  if (!query.has_pairs) throw UsageError("this --join keeps no pairs, so --plot has none to draw");
  if (!to_lower(arguments.value("plot")).ends_with(".svg"))
    throw UsageError("--plot draws SVG, so its file's name must end in .svg");
  return open_sink(arguments.value("plot"));
}

ExitStatus run_match(const Arguments& given) {
  std::array operands{read_operand(given, "A"), read_operand(given, "B")};
  const Arguments arguments = with_operands(given, operands);
  if (!arguments.has("within"))
    throw UsageError("match needs --within", "such as --within 5arcsec, or --within 3.5sigma");
  const two_tables::MatchQuery query = two_tables::write_query(
      {operands[0].in_adql(), operands[1].in_adql(), arguments.value("within"),
       arguments.value("find", "all"), arguments.value("join", "1and2"), arguments.has("plot")});
  if (arguments.has("show-query")) {
    print(query.adql + "\n");
    return Done;
  }

  const auto plot = open_plot(arguments, query);
  Archives archives(arguments, {.query = query.adql});
  Report report;
  const Planning planning = archives.plan_and_show({query.adql, "match"}, true, report);
  if (!planning.ok()) return BadInput;
  const auto table_of = [&](const Operand& operand) {
    const auto tables = tables_called(archives.session().catalog(), operand.plain_name());
    // A bare name means the user's own table, whose archive has no name.
    return **std::ranges::min_element(tables, {}, &Table::archive);
  };
  two_tables::MatchSummary summary(query, table_of(operands[0]), table_of(operands[1]));
  Table result = result_of(planning.plan, archives.executor().federation());
  if (plot) result.columns.pop_back();  // The position angle is only for the plot.
  deliver(arguments, result, planning.diagnostics, report, [&](const Cancellation& cancellation) {
    return std::make_unique<SummarisedRows>(
        archives.executor().run(planning.plan, cancellation, report), result, summary);
  });
  if (plot) {
    plot->write(two_tables::plot_pairs(summary));
    plot->close();
  }
  print_to_terminal(summary.line() + "\n");
  return Done;
}

}  // namespace

Command match_command() {
  const Options own{
      {"within", 0, "RADIUS",
       "An angle such as 5arcsec, or a limit such as 3.5sigma, which uses the tables' errors."},
      {"find", 0, "PAIRS",
       "All pairs; the best, with no row used twice; or the best for each row of A or of B.", false,
       two_tables::find_modes()},
      {"join", 0, "ROWS",
       "The pairs; those and the unmatched rows of A, of B or of both; or only those rows.", false,
       two_tables::join_modes()},
      {"plot", 0, "FILE.svg", "Draw the pairs' separations and offsets."},
      {"show-query", 0, "", "Print the ADQL, and run nothing."},
  };
  return {
      .name = "match",
      .summary = "Cross-match two tables by their positions.",
      .description =
          "A and B are files, or tables such as Archive:table. Other options may call them a and "
          "b. The result has all their columns, and the separation in arcseconds.",
      .operands = {"A", "B"},
      .options =
          own + delivery_options() + source_options() + federation_options() + resource_options(),
      .examples =
          {"adqlc match examples/optical.csv examples/xray.csv --within 5arcsec -o pairs.fits",
           "adqlc match examples/xray.csv examples/optical.csv --within 3.5sigma \\\n"
           "    --sigma a=pos_err --sigma b=0.1 --find best1 --join all1",
           "adqlc match targets.csv Gaia:gaiadr3.gaia_source --within 1arcsec --plot check.svg"},
      .run = run_match,
  };
}

}  // namespace adql::cli
