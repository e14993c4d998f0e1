#include "cli/inputs.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>

#include "adql/compiler/syntax/documents.h"
#include "adql/dialects/translate.h"
#include "adql/schema/metadata.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/full.h"
#include "cli/output.h"
#include "compiler/syntax/limits.h"
#include "plan/passwords.h"
#include "runtime/io/bytes.h"
#include "schema/match_metadata.h"
#include "schema/merge.h"
#include "schema/tableset.h"

namespace adql::cli {
namespace {

std::string read_standard_input() {
  if (isatty(STDIN_FILENO) != 0) print_to_terminal("Type a query, then Ctrl-D.\n");
  const auto source = open_local_source("-");
  std::string text;
  std::array<char, 4096> buffer{};
  while (const std::size_t size = source->read(buffer.data(), buffer.size())) {
    text.append(buffer.data(), size);
    if (text.size() > limits::query_bytes) break;  // The parser will refuse it.
  }
  return text;
}

std::string match_keys() {
  std::vector<std::string> keys;
  for (const MatchSetting& setting : match_settings()) keys.emplace_back(setting.key);
  return join(keys, ", ");
}

}  // namespace

std::pair<std::string, std::string> split_assignment(const std::string& option,
                                                     const std::string& text,
                                                     const std::string& form) {
  const std::size_t equals = text.find('=');
  if (equals == 0 || equals >= text.size() - 1 || text.find("://") < equals) {
    throw UsageError(fmt::format("--{} takes {}, not '{}'", option, form, without_password(text)));
  }
  return {text.substr(0, equals), text.substr(equals + 1)};
}

Options query_options() {
  return {{"file", 'f', "FILE", "Read the query from this file: ADQL, a tree, or ADQL/x."},
          {"xsd", 0, "FILE", "First validate a query in XML against this schema."}};
}

QueryText read_query_as_given(const Arguments& arguments) {
  if (arguments.has("QUERY") && arguments.has("file")) {
    throw UsageError("there is both a query and -f FILE", "give one of them");
  }
  if (arguments.value("QUERY", "-") != "-") return {arguments.value("QUERY")};
  const std::string path = arguments.value("file", "-");
  return path == "-" ? QueryText{read_standard_input()} : QueryText{read_file(path), path};
}

QueryText read_query(const Arguments& arguments) {
  QueryText query = read_query_as_given(arguments);
  if (arguments.has("xsd")) {
    if (!is_document(query.text)) throw UsageError("--xsd needs a query in XML");
    validate_query(query, arguments.value("xsd"));
  }
  if (!is_document(query.text)) return query;
  // The tree is turned into ADQL, so that diagnostics have lines to quote.
  return {document_to_adql(query.text, query.name), query.name + " (as ADQL)"};
}

Options mode_options() {
  return {{"strict", 0, "", "Accept ADQL 2.1 and nothing else."}};
}

Mode read_mode(const Arguments& arguments) {
  return arguments.has("strict") ? Mode::Strict : Mode::Extended;
}

Options source_options() {
  return {
      {"table", 't', "[NAME=]FILE",
       "A CSV, TSV, ECSV, VOTable, FITS or Parquet file as a table; or its URL, or a folder or a "
       "pattern of like files. With no NAME it is named after the file.",
       true},
      {"db", 0, "URL",
       "A database, whose schema is read: postgresql://user@host/db, mysql://user@host/db "
       "(?socket=PATH), sqlite:FILE, duckdb:FILE, sqlserver://..., sybase://... or "
       "odbc:CONNECTION."},
      {"schema", 0, "FILE", "A VOSI tableset, as a TAP service publishes at /tables.", true},
      {"sigma", 0, "TABLE=VALUE", "A table's positional error: arcseconds, or a column.", true},
      {"position", 0, "TABLE=LON,LAT", "A table's position columns.", true},
      {"match", 0, "TABLE.KEY=VALUE", "Other match metadata. The keys: " + match_keys() + ".",
       true},
      {"udf", 0, "SIGNATURE", "Declare a function, as in 'name(x REAL) -> REAL'.", true},
      {"udf-file", 0, "FILE", "Declare functions, with their SQL for each dialect.", true},
      {"footprint", 0, "DEFINITION", "A shape for REGION, as in 'name(ra, dec) = SHAPE'.", true},
      {"moc", 0, "NAME=FILE", "A MOC in FITS, ASCII or JSON, for REGION(NAME()).", true},
      {"allow-truncated", 0, "", "Take a VOTable that is marked OVERFLOW, with a warning."},
  };
}

Options federation_options() {
  return {
      {"archive", 0, "NAME=URL",
       "An archive for NAME:table: a --db URL, tap+http(s)://... or node+http(s)://... The same "
       "name again adds a replica.",
       true},
      {"federation", 0, "FILE", "Archives, replicas, limits and publishers, in XML."},
      {"max-fetch", 0, "ROWS",
       "Refuse a plan that may fetch more rows from a TAP service: 5000000 by default, or `all`."},
      {"release", 0, "TABLE=TEXT",
       "The release of a table, which says whether a join index is still good.", true},
  };
}

Catalog read_tablesets(const Arguments& arguments) {
  Catalog catalog;
  for (const std::string& path : arguments.values("schema")) {
    append_catalog(catalog, read_tableset_file(path));
  }
  return catalog;
}

Catalog read_declarations(const Arguments& arguments) {
  Catalog catalog;
  for (const std::string& path : arguments.values("udf-file")) {
    append_catalog(catalog, {.functions = read_function_file(path)});
  }
  for (const std::string& signature : arguments.values("udf")) {
    catalog.functions.push_back(parse_signature(signature));
  }
  for (const std::string& definition : arguments.values("footprint")) {
    catalog.footprints.push_back(parse_footprint(definition));
  }
  for (const std::string& text : arguments.values("moc")) {
    const auto [name, location] = split_assignment("moc", text, "NAME=FILE");
    const auto is_taken = [&name = name](const Footprint& own) {
      return equal_ignoring_case(own.name, name);
    };
    if (std::ranges::any_of(catalog.footprints, is_taken))
      throw Error("bad-moc"_code, "two shapes are called " + name);
    catalog.footprints.push_back(fetch_moc(name, location));
  }
  return catalog;
}

std::vector<MatchOverride> read_overrides(const Arguments& arguments) {
  std::vector<MatchOverride> overrides;
  for (const std::string key : {"position", "sigma"}) {
    for (const std::string& text : arguments.values(key)) {
      const auto [table, value] =
          split_assignment(key, text, key == "sigma" ? "TABLE=VALUE" : "TABLE=LON,LAT");
      overrides.push_back({table, key, value, "--" + key});
    }
  }
  for (const std::string& text : arguments.values("match")) {
    const auto [name, value] = split_assignment("match", text, "TABLE.KEY=VALUE");
    const std::size_t dot = name.rfind('.');
    if (dot == std::string::npos) {
      throw UsageError(fmt::format("--match takes TABLE.KEY=VALUE, not '{}'", text));
    }
    overrides.push_back({name.substr(0, dot), name.substr(dot + 1), value, "--match"});
  }
  return overrides;
}

Catalog read_published(const Arguments& arguments) {
  Catalog catalog = read_tablesets(arguments);
  append_catalog(catalog, read_declarations(arguments));
  return catalog;
}

Catalog read_catalog(const Arguments& arguments) {
  if (needs_full_program(arguments)) return fetch_catalog(arguments);
  const std::vector<MatchOverride> overrides = read_overrides(arguments);
  Catalog catalog = read_published(arguments);
  apply_overrides(catalog, overrides);
  return catalog;
}

Options compile_options() {
  return mode_options() +
         Options{
             {"spatial",
              0,
              "HOW",
              "How to find nearby rows; auto uses the index that metadata shows, if any.",
              false,
              {"auto", "portable", "q3c", "pgsphere"}},
             {"dropouts",
              0,
              "FORM",
              "How to test XMATCH's drop-outs; auto is the faster on the engine.",
              false,
              {"auto", "not-exists", "anti-join"}},
             {"no-optimise", 0, "", "Leave out the optimiser's rules. The answer is the same."},
             {"explain", 0, "", "List each rule as it fires, on standard error."},
         };
}

CompileOptions read_compile_options(const Arguments& arguments, Catalog catalog) {
  static const std::map<std::string, Spatial> spatial{{"auto", Spatial::Auto},
                                                      {"portable", Spatial::Portable},
                                                      {"q3c", Spatial::Q3c},
                                                      {"pgsphere", Spatial::PgSphere}};
  static const std::map<std::string, DropoutForm> dropouts{{"auto", DropoutForm::Auto},
                                                           {"not-exists", DropoutForm::NotExists},
                                                           {"anti-join", DropoutForm::AntiJoin}};
  return {.mode = read_mode(arguments),
          .catalog = std::move(catalog),
          .spatial = spatial.at(arguments.value("spatial", "auto")),
          .optimise = !arguments.has("no-optimise"),
          .dropouts = dropouts.at(arguments.value("dropouts", "auto"))};
}

Options dialect_options() {
  return {{"dialect", 'd', "DIALECT", "The SQL to write; by default that of --db.", false,
           dialect_names()}};
}

std::string read_dialect_name(const Arguments& arguments) {
  if (arguments.has("dialect")) return arguments.value("dialect");
  if (arguments.has("db")) return dialect_of_database(arguments.value("db"));
  throw UsageError("no dialect is named", "give -d with one of " + join(dialect_names(), ", "));
}

}  // namespace adql::cli
