#pragma once

#include <array>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "adql/dialects/dialect.h"

namespace adql {

Dialect postgres_dialect();
Dialect mysql_dialect();
Dialect sqlite_dialect();
Dialect sqlserver_dialect();
Dialect sybase_dialect();
Dialect adql_dialect();
Dialect duckdb_dialect();
Dialect spark_dialect();

struct BuiltinDialect {
  std::string_view name;
  Dialect (*make)();
};

/// To add a dialect, write a file of its facts in this folder, declare it above and list it here.
inline constexpr BuiltinDialect builtin_dialects[] = {
    {"postgres", postgres_dialect}, {"mysql", mysql_dialect},   {"sqlserver", sqlserver_dialect},
    {"sybase", sybase_dialect},     {"sqlite", sqlite_dialect}, {"adql", adql_dialect},
    {"duckdb", duckdb_dialect},     {"spark", spark_dialect}};

/// Control characters, which clients and terminals drop or change.
inline bool is_control(unsigned char c) {
  return c < ' ' || c == 0x7f;
}

/// How to write text of which some characters cannot stand between quotes.
struct Splicing {
  std::string prefix;     ///< Before each quoted piece.
  std::string character;  ///< The function that gives the character with a code.
  std::string joiner;
  std::function<bool(std::string_view rest)> is_unsafe;  ///< About the first character of `rest`.
  std::string long_start;  ///< Goes before pieces that may join to over 4,000 characters.

  std::string operator()(std::string_view text) const;
};

/// Regular expressions, as SQL literals, for the text that a CAST takes.
namespace regex {
extern const char* const number;
extern const char* const integer;
extern const char* const timestamp;
}  // namespace regex

/// For a character class: what ivo_hasword takes for a letter of lower-cased text, in which X
/// stands for the word sought.
inline const std::string word_letters = "Xa-z\u00df-\u00f6\u00f8-\u052f";

}  // namespace adql
