#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "adql/schema/catalog.h"

// Filling a catalog: from VOSI tablesets, from what the user states, and from function files.

namespace adql {

/// The catalog is `complete` unless the file says otherwise. A table's match metadata is what the
/// file states, and then what its UCDs show. These throw Error.
Catalog read_tableset_file(const std::string& path);
Catalog parse_tableset(std::string_view xml, const std::string& file);

/// Without extensions the document is pure VOSI, and says only what VOSI can. `MatchAsFlags` keeps
/// the match metadata in a form that validators accept without our schema.
enum class TablesetExtensions { Keep, Omit, MatchAsFlags };
std::string write_tableset(const Catalog& catalog,
                           TablesetExtensions extensions = TablesetExtensions::Keep);

/// Fills `table.match` from the columns' UCDs, then from their names. What was set by other means
/// stays, so it is safe to call again.
void discover_match_metadata(Table& table);

struct MatchSetting {
  std::string_view key;
  std::string_view form;  ///< Of the value, such as "LON,LAT".
  std::string_view meaning;
};

/// The keys that set_match_metadata() takes.
const std::vector<MatchSetting>& match_settings();

/// Sets one value, such as "sigma" to "0.1" or "position" to "ra,dec". `origin` is where it came
/// from: "--sigma", "schema file". Throws Error, and then changes nothing.
void set_match_metadata(Table& table, std::string_view key, std::string_view value,
                        std::string_view origin);

/// One known value. set_match_metadata() takes `key` and `value` back.
struct MatchFact {
  std::string key;
  std::string value;
  std::string origin;
};

std::vector<MatchFact> describe_match_metadata(const Table& table);

/// One value of match metadata, as set_match_metadata() takes it.
struct MatchOverride {
  std::string table, key, value, origin;
};

/// If the catalog is not complete, a table that it lacks is added. Throws Error.
void apply_overrides(Catalog& catalog, const std::vector<MatchOverride>& overrides);

/// Reads TAPRegExt's form, "name(x REAL, y REAL) -> REAL". A type that ADQL lacks is Unknown, and
/// an array is Opaque. Throws Error.
UserFunction parse_signature(std::string_view signature);
std::string signature_of(const UserFunction& function);

/// Reads signatures, each followed by indented "dialect: SQL" lines. Throws Error.
std::vector<UserFunction> parse_function_file(std::string_view text, const std::string& file);
std::vector<UserFunction> read_function_file(const std::string& path);
std::string write_function_file(const std::vector<UserFunction>& functions);

/// Reads "name(ra, dec, angle) = SHAPE". Throws Error.
Footprint parse_footprint(std::string_view definition);
std::string definition_of(const Footprint& footprint);

}  // namespace adql
