// SQLite 3.39 or later with its maths functions, as in the sqlite3 shell.

#include <fmt/core.h>

#include "base/text.h"
#include "dialects/builtin/builtin.h"

namespace adql {

Dialect sqlite_dialect() {
  Dialect d = standard_dialect();
  d.name = "sqlite";
  d.target.filters_first = true;
  d.target.hash_joins = false;
  d.target.expression_indexes = true;
  d.target.is_either = "{0} IN ({1}, {2})";
  d.target.is_in_run =
      "{0} IN (WITH RECURSIVE sky_run(sky_n) AS (SELECT {1} UNION ALL SELECT sky_n + 1 FROM "
      "sky_run WHERE sky_n < {2}) SELECT sky_n FROM sky_run)";
  // In double quotes, the name of a column that does not exist would be taken for text.
  d.open_quote = d.close_quote = '`';
  d.longest_name = 1024;
  d.text_literal =
      Splicing{"", "CHAR", " || ", [](std::string_view rest) { return is_control(rest[0]); }};
  d.parameter_prefix = "?";
  d.type_names = {{Type::Boolean, "INTEGER"},
                  {Type::BigInt, "INTEGER"},
                  {Type::Double, "REAL"},
                  {Type::Text, "TEXT"}};
  d.text = Dialect::Text::Collated;
  // LIKE ignores case, so GLOB serves.
  d.pattern_escapes = {{"[", "[[]"}, {"*", "[*]"}, {"?", "[?]"}, {"%", "*"}, {"_", "?"}};
  d.no_limit = "-1";
  d.barrier = "LIMIT -1 OFFSET 0";
  d.nulls = Dialect::Nulls::Lowest;
  d.cross_join = "JOIN";
  d.ordered_join = "CROSS JOIN";
  d.full_joins = Dialect::FullJoins::Slow;
  d.set_operations = Dialect::SetOperations::WithoutAll;
  d.shared_columns_first = false;
  d.bracketed_operands = false;
  d.checks_scalar_subqueries = false;
  d.longest_chain = 200;
  d.conditions_are_values = true;
  d.nests_chains = true;
  d.exact_sliding_sums = false;
  d.outer_columns_in_groups = false;
  d.merges_optional_subqueries = false;
  d.tallest_expression = 600;  // Of the 1,000 that it takes.
  d.most_joined_tables = 64;
  d.parser_stack = 100;  // YYSTACKDEPTH, before version 3.46.
  d.drop_temporary = "DROP TABLE IF EXISTS temp.{0}";
  // A file that is written to is attached as `target`.
  d.storage.column_names = "SELECT name FROM pragma_table_info({0}, 'target')";
  // CREATE TABLE AS would not mark timestamps, which would then be read back as text.
  d.storage.create = "CREATE TABLE {0} ({2})";
  d.storage.create_numbered =
      "CREATE TABLE IF NOT EXISTS {0} ({1} INTEGER PRIMARY KEY AUTOINCREMENT, {3}, {4})";
  d.storage.enforces_types = false;

  // The fewest digits that give the number back.
  const std::string shortest =
      "CASE WHEN CAST(PRINTF('%.15g', {0}) AS REAL) = {0} THEN PRINTF('%.15g', {0}) "
      "WHEN CAST(PRINTF('%!.15e', {0}) AS REAL) = {0} "
      "THEN PRINTF(IIF(ABS({0}) < 1e15, '%!.16g', '%!.15e'), {0}) "
      "WHEN {0} IS NOT NULL THEN PRINTF(IIF(ABS({0}) < 1e15, '%!.17g', '%!.16e'), {0}) END";
  // Veltkamp's splitting keeps the leading 24 bits.
  const auto to_real = [](const std::string& x) {
    return x + " * 536870913.0 - (" + x + " * 536870913.0 - " + x + ")";
  };
  // The same for a REAL, which needs at most 9 digits.
  std::string real_to_text;
  std::string fewest = "v := CASE";
  for (const std::string digits : {"6", "7", "8", "9"}) {
    const std::string step = "{d" + digits + "}";
    real_to_text += fmt::format("d{0} := CAST(PRINTF('%.{0}g', {{0}}) AS REAL); ", digits);
    fewest += fmt::format(" WHEN {} = {{0}} THEN {}", to_real(step), step);
  }
  real_to_text += fewest + " ELSE {0} END; " + replace_all(shortest, "{0}", "{v}");
  const std::string any_to_text =
      "CASE WHEN TYPEOF({0}) = 'real' THEN " + shortest + " ELSE CAST({0} AS TEXT) END";
  // Pads a valid timestamp to its one spelling, in which text order is time order.
  const std::string padded =
      "REPLACE(SUBSTR({t} || SUBSTR('T00:00:00.000000', LENGTH({t}) - 9), 1, 26), '.000000', '')";
  // Text equals its own number only if all of it is a number.
  const std::string to_double = "CASE WHEN CAST({0} AS NUMERIC) = {0} THEN CAST({0} AS REAL) END";
  const std::string to_integer =
      "n := CASE WHEN CAST({0} AS NUMERIC) = {0} THEN CAST({0} AS NUMERIC) END; "
      "CASE WHEN TYPEOF({n}) <> 'real' THEN {n} WHEN ABS({n}) < 9223372036854775808.0 "
      "THEN CAST({n} + SIGN({n}) * 0.49999999999999994 AS INTEGER) "
      "ELSE JSON_TYPE('0', 'integer overflow') END";
  // The shell's .import stores an empty cell as text, which is greater than any number.
  const std::string blank_or_error =
      " WHEN UPPER(TRIM({0})) NOT IN ('', 'NAN', 'NULL') "
      "THEN JSON_TYPE('0', 'text among numbers: ' || {0}) END";
  const auto read_as = [&](const std::string& type) {
    return "CASE WHEN CAST({0} AS NUMERIC) = {0} THEN CAST({0} AS " + type + ")" + blank_or_error;
  };
  // The CAST changes no number. It keeps the column's affinity, which an automatic index needs.
  const auto read_cell = [&](const std::string& affinity) {
    return "CAST(CASE WHEN {0} < '' THEN {0}" + blank_or_error + " AS " + affinity + ")";
  };
  // The shell's UPPER and LOWER know only ASCII. Those that `adqlc run` adds know all of Unicode.
  // `letters` takes in all others that the function would change.
  const auto change_case = [](const std::string& function, const std::string& letters) {
    return "IIF(UPPER('é') = 'é' AND {0} GLOB '*[" + letters +
           "\ua640-\uabbf\uff21-\uff5a\U00010400-\U0001e943]*', "
           "JSON_TYPE('0', 'this SQLite changes the case of ASCII alone'), " +
           function + "({0}))";
  };
  d.define({
      {"random", "(RANDOM() & 9007199254740991) / 9007199254740992.0"},
      // A query has no RAISE, but this error shows its text.
      {"fail", "JSON_TYPE('0', {0})"},
      {"condition to integer", "{0}"},
      // Overflow turns integers into doubles, and doubles into infinity.
      {"checked integer",
       "CASE WHEN TYPEOF({0}) = 'real' THEN JSON_TYPE('0', 'integer overflow') ELSE {0} END"},
      {"checked number",
       "CASE WHEN TYPEOF({0}) = 'real' AND TYPEOF({1}) = 'integer' "
       "THEN JSON_TYPE('0', 'integer overflow') ELSE {0} END"},
      {"checked double", "CASE WHEN ABS({0}) = 9e999 THEN JSON_TYPE('0', 'overflow') ELSE {0} END"},
      {"huge literal", "CAST({0} AS BLOB)"},
      {"huge to text", "LTRIM(CAST({0} AS TEXT))"},
      {"huge to double", "IIF(TYPEOF({0}) = 'blob', CAST({0} AS REAL), {0})"},
      {"refuse huge", "IIF(TYPEOF({0}) = 'blob', JSON_TYPE('0', 'integer overflow'), {0})"},
      {"read bigint", read_as("INTEGER")},
      {"read double", read_as("REAL")},
      {"read integer cell", read_cell("NUMERIC")},
      {"read double cell", read_cell("REAL")},
      {"read untyped cell", read_as("NUMERIC")},
      {"acos or null", ""},
      {"asin or null", ""},
      {"ln or null", ""},
      {"sqrt or null", ""},
      // Before 3.41, LOG10(1000) is just under 3.
      {"log10",
       "l := LOG10({0}); CASE WHEN POWER(10, ROUND({l})) = {0} THEN ROUND({l}) ELSE {l} END"},
      {"log10 or null", ""},
      {"sign", "CAST(SIGN({0}) AS REAL)"},
      {"mod doubles", "MOD({0}, {1})"},
      {"mod numbers",
       "CASE WHEN TYPEOF({0} * 0 + {1} * 0) = 'integer' THEN {0} % {1} ELSE MOD({0}, {1}) END"},
      {"bit_xor", "({0} | {1}) & (~({0} & {1}))"},
      {"greatest", ""},
      {"least", ""},
      {"greatest or null", "MAX({*, })"},
      {"least or null", "MIN({*, })"},
      {"stddev", ""},
      {"variance", ""},

      {"text key", "{0} COLLATE BINARY"},
      {"any key", "{0} COLLATE BINARY"},
      {"text from key", "{0}"},
      {"lower", change_case("LOWER", "À-ÞĀ-ΫϏ-ЯѠ-\u2d2d")},
      {"upper", change_case("UPPER", "µà-\u2d2d")},
      {"lower ascii", "LOWER({0})"},
      {"length", "LENGTH({0})"},
      {"like", "{0} GLOB {1}"},
      {"replace or null", "CASE WHEN {2} IS NOT NULL THEN REPLACE({0}, {1}, {2}) END"},
      {"position", "INSTR({1}, {0})"},
      {"has word", "{0} GLOB '*[^" + word_letters + "]X[^" + word_letters + "]*'"},
      // GROUP_CONCAT takes no ORDER BY before 3.44.
      {"list", "JSON_GROUP_ARRAY({distinct}{0})"},
      {"sorted list",
       "(SELECT GROUP_CONCAT(value, {1}) FROM (SELECT value FROM JSON_EACH({0}) ORDER BY value))"},

      {"timestamp literal", "{0}"},
      {"to microseconds",
       "UNIXEPOCH(SUBSTR({0}, 1, 19)) * 1000000 + CAST(SUBSTR({0} || '.000000', 21, 6) AS "
       "INTEGER)"},
      {"from microseconds",
       "f := ({0} % 1000000 + 1000000) % 1000000; STRFTIME('%Y-%m-%dT%H:%M:%S', ({0} - {f}) / "
       "1000000, 'unixepoch') || CASE WHEN {f} > 0 THEN PRINTF('.%06d', {f}) ELSE '' END"},
      {"timestamp to text", "{0}"},
      // One from PostgreSQL may be 'infinity' or '-infinity', which sort rightly as they are.
      {"read timestamp",
       "t := RTRIM(REPLACE({0}, ' ', 'T'), 'Z'); CASE WHEN UPPER(TRIM({0})) IN ('', 'NULL') THEN "
       "NULL "
       "WHEN LENGTH({0}) < 10 THEN {0} ELSE " +
           padded + " END"},
      {"text to timestamp",
       "t := RTRIM(REPLACE(TRIM({0}), ' ', 'T'), 'Z'); p := " + padded +
           "; CASE WHEN STRFTIME('%Y-%m-%dT%H:%M:%S', SUBSTR({t}, 1, 19), '+0 days') = "
           "SUBSTR({p}, 1, 19) AND (LENGTH({t}) IN (10, 16, 19) OR RTRIM(SUBSTR({t}, 20), "
           "'0123456789') = '.') THEN {p} END"},
      {"text to double", to_double},
      {"text to integer", to_integer},
      {"unknown to double", to_double},
      {"unknown to integer", to_integer},
      {"double to real", to_real("{0}")},
      {"real to text", real_to_text},
      {"integer to text", "CAST({0} AS TEXT)"},
      {"double to text", shortest},
      {"number to text", any_to_text},
      {"unknown to text", any_to_text},
  });
  return d;
}

}  // namespace adql
