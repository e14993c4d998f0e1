#include "cli/commands/commands.h"
#include "cli/describe.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "dialects/sky_index.h"
#include "schema/tableset.h"

namespace adql::cli {
namespace {

std::string sky_index_script(const Catalog& catalog, const std::string& dialect) {
  std::string script;
  for (const auto& table : catalog.tables) {
    if (table->match.lon.empty() || table->match.lat.empty()) continue;
    for (const auto& statement :
         zone_index_ddl(*table, table->match.lon, table->match.lat, dialect)) {
      script +=
          statement + (dialect.starts_with("sybase") || dialect == "sqlserver" ? "\ngo\n" : ";\n");
    }
  }
  if (script.empty()) {
    throw Error("nothing-to-index"_code, "there is no table whose position columns are known",
                "name them with --position TABLE=LON,LAT");
  }
  return script;
}

ExitStatus run_schema(const Arguments& arguments) {
  const Session session = open_session(arguments, Session::Purpose::Describe);
  Catalog catalog = session.catalog();
  if (!catalog.complete && catalog.tables.empty() && catalog.functions.empty()) {
    throw UsageError("there is nothing to describe",
                     "give --schema FILE, --db URL or -t NAME=FILE");
  }
  if (arguments.has("TABLE"))
    catalog = {.tables = tables_called(catalog, arguments.value("TABLE"))};

  const std::string by_extension = arguments.value("output").ends_with(".xml") ? "xml" : "text";
  if (arguments.has("sky-index") || arguments.has("dialect")) {
    write_output(arguments, sky_index_script(catalog, read_dialect_name(arguments, session)));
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
      .options = own + dialect_options() + output_options() + source_options(),
      .examples = {"adqlc schema -t stars=examples/optical.csv",
                   "adqlc schema --db postgresql://me@host/survey -o survey.xml",
                   "adqlc schema --sky-index --db sqlite:sky.db stars | sqlite3 sky.db"},
      .run = run_schema,
  };
}

}  // namespace adql::cli
