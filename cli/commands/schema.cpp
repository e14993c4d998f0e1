#include "cli/archives.h"
#include "cli/commands/commands.h"
#include "cli/describe.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "dialects/sky_index.h"
#include "plan/services/user_settings.h"
#include "schema/merge.h"
#include "schema/tableset.h"

namespace adql::cli {
namespace {

std::string sky_index_script(const Catalog& catalog, const std::string& dialect) {
  Statements statements;
  for (const auto& table : catalog.tables) {
    const MatchMetadata& match = table->match;
    if (match.lon.empty() || match.lat.empty()) continue;
    const auto ddl = zone_index_ddl(*table, match.lon, match.lat, dialect);
    // Partitions go first. PostgreSQL then adopts their indexes, where it would make second ones.
    statements.setup.insert(statements.setup.begin(), ddl.begin(), ddl.end());
  }
  if (statements.setup.empty()) {
    throw Error("nothing-to-index"_code, "there is no table whose position columns are known",
                "name them with --position TABLE=LON,LAT");
  }
  statements.query = statements.setup.back();
  statements.setup.pop_back();
  return script_text(statements, find_dialect(dialect)) + "\n";
}

/// A table of an archive is fetched as for a query, since a large service lists only names.
Catalog catalog_to_show(const Arguments& arguments) {
  const std::string query = "SELECT * FROM " + arguments.value("TABLE");
  if (archives_named_in(query).empty() || (!has_data(arguments) && arguments.has("schema")))
    return read_catalog(arguments);
  const Archives archives(arguments, {Session::Purpose::Plan, query});
  archives.require_all_answered();
  return archives.session().catalog();
}

ExitStatus run_schema(const Arguments& arguments) {
  Catalog catalog = catalog_to_show(arguments);
  if (says_nothing(catalog)) {
    throw UsageError("there is nothing to describe",
                     "give --schema FILE, --db URL or -t NAME=FILE");
  }
  if (arguments.has("TABLE"))
    catalog = {.tables = tables_called(catalog, arguments.value("TABLE"))};

  const std::string by_extension = arguments.value("output").ends_with(".xml") ? "xml" : "text";
  if (arguments.has("sky-index") || arguments.has("dialect")) {
    write_output(arguments, sky_index_script(catalog, read_dialect_name(arguments)));
  } else if (arguments.value("format", by_extension) == "xml") {
    write_output(arguments, write_tableset(catalog));
  } else {
    write_output(arguments, describe(catalog));
  }
  return Done;
}

}  // namespace

Command schema_command() {
  const Options own{
      {"format", 0, "FORMAT", "Text to read, or a tableset for --schema.", false, {"text", "xml"}},
      {"sky-index", 0, "", "Print the SQL that gives each table with a position a zone index."},
  };
  return {
      .name = "schema",
      .summary = "Show metadata, write it as a tableset, or print the SQL for a sky index.",
      .description = "It covers the table that is named, or else all.",
      .operands = {"TABLE"},
      .options =
          own + dialect_options() + output_options() + source_options() + federation_options(),
      .examples = {"adqlc schema -t stars=examples/optical.csv",
                   "adqlc schema --db postgresql://me@host/survey -o survey.xml",
                   "adqlc schema --sky-index --db sqlite:sky.db stars | sqlite3 sky.db"},
      .run = run_schema,
  };
}

}  // namespace adql::cli
