#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "adql/compiler/compile.h"
#include "adql/dialects/dialect.h"

namespace adql {

/// The built-in dialect of this name, such as "postgres". Throws Error if there is none.
const Dialect& find_dialect(std::string_view name);
std::vector<std::string> dialect_names();

/// Statements to run in order on one connection, each with no closing semicolon.
struct Statements {
  std::vector<std::string> setup;
  std::string query;                 ///< Gives the result.
  std::vector<std::string> cleanup;  ///< Safe to run after a failure at any point.
  std::vector<TableUse> tables;      ///< What they read, so that nothing else need be loaded.
  /// How many parameters `query` takes. One that the setup uses too does not count, since a driver
  /// passes the values to one statement.
  std::size_t parameters = 0;
};

struct Translation {
  std::string sql;  ///< All the statements, as the engine's own client takes them.
  Statements statements;
  std::vector<Column> columns;
  Diagnostics diagnostics;
  std::vector<std::string> explanation;

  bool ok() const { return !diagnostics.has_errors(); }
};

/// ADQL in, SQL out. Problems come back as diagnostics.
Translation translate(std::string_view query, const Dialect& dialect,
                      const CompileOptions& options = {});
Translation translate(const Node& script, const Dialect& dialect,
                      const CompileOptions& options = {});

/// The last stage alone: lowers a bound program, rewrites what the engine lacks, and prints it.
/// Throws Error.
Statements emit(bound::Program program, const Dialect& dialect, Context& context);

/// The statements as one text for the engine's own client.
std::string script_text(const Statements& statements, const Dialect& dialect);

}  // namespace adql
