#pragma once

#include <string>
#include <utility>

#include "adql/compiler/compile.h"
#include "cli/command.h"
#include "schema/overrides.h"

// The options that several commands share, each beside the function that reads them.

namespace adql::cli {

struct QueryText {
  std::string text;
  std::string name = "query";  ///< What messages call it.
};

/// -f FILE and --xsd FILE. The command also has the operand "QUERY".
Options query_options();
/// The text as it is, even if it looks like a tree in XML or JSON.
QueryText read_query_as_given(const Arguments& arguments);
QueryText read_query(const Arguments& arguments);

/// --strict
Options mode_options();
Mode read_mode(const Arguments& arguments);

/// --schema, --db, -t, --udf, --sigma and the like.
Options source_options();
/// --archive, --federation
Options federation_options();
Catalog read_tablesets(const Arguments& arguments);
/// Functions and footprints.
Catalog read_declarations(const Arguments& arguments);
/// The tablesets and the declarations together.
Catalog read_published(const Arguments& arguments);
std::vector<MatchOverride> read_overrides(const Arguments& arguments);
/// Every table that the options give, across archives or not.
Catalog read_catalog(const Arguments& arguments);

/// --strict, --spatial, --no-optimise, --explain
Options compile_options();
CompileOptions read_compile_options(const Arguments& arguments, Catalog catalog);

/// -d DIALECT, which defaults to that of --db.
Options dialect_options();
std::string read_dialect_name(const Arguments& arguments);

/// The two sides of an option's NAME=VALUE. Throws UsageError, which shows `form`.
std::pair<std::string, std::string> split_assignment(const std::string& option,
                                                     const std::string& text,
                                                     const std::string& form);

}  // namespace adql::cli
