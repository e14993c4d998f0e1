// What MySQL 8.0.31 and MariaDB 10.6 both run.

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "dialects/builtin/builtin.h"

namespace adql {
namespace {

/// A backslash means what sql_mode says, and other bytes what the client's character set says.
std::string mysql_text(std::string_view text) {
  // Without one it might have a collation that does not mix with the connection's.
  const std::string collation = " COLLATE utf8mb4_bin";
  if (std::ranges::any_of(text, [](char c) { return c == '\\' || is_control(c); })) {
    std::string hex;
    for (const unsigned char c : text) hex += fmt::format("{:02X}", c);
    return "_utf8mb4 X'" + hex + "'" + collation;
  }
  const bool ascii = std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
  return ascii ? quoted_text(text) : "_utf8mb4" + quoted_text(text) + collation;
}

}  // namespace

Dialect mysql_dialect() {
  Dialect d = standard_dialect();
  d.name = "mysql";
  d.target.filters_first = true;
  d.target.hash_joins = false;
  d.open_quote = d.close_quote = '`';
  d.longest_name = 64;
  d.text_literal = mysql_text;
  d.doubles_need_exponent = true;
  d.column_types = {{Type::BigInt, "BIGINT"}, {Type::Text, "LONGTEXT CHARACTER SET utf8mb4"}};
  d.type_names = {{Type::Boolean, "SIGNED"},
                  {Type::BigInt, "SIGNED"},
                  {Type::HugeInt, "DECIMAL(20, 0)"},
                  {Type::Decimal, "DECIMAL(65, 30)"},
                  {Type::Real, "FLOAT"},
                  {Type::Double, "DOUBLE"},
                  {Type::Text, "CHAR CHARACTER SET utf8mb4"},
                  {Type::Timestamp, "DATETIME(6)"}};
  // The two engines share no collation that is both binary and aware of trailing blanks.
  d.text = Dialect::Text::Keyed;
  d.pattern_escapes = {{"!", "!!"}};
  d.no_limit = "18446744073709551615";
  d.barrier = "LIMIT " + d.no_limit;
  d.nulls = Dialect::Nulls::Lowest;
  d.nulls_clause = false;
  d.ordered_join = "STRAIGHT_JOIN";
  d.full_joins = Dialect::FullJoins::None;
  // Both have INTERSECT and EXCEPT, and both give wrong rows for them where there are NULLs.
  d.set_operations = Dialect::SetOperations::UnionOnly;
  d.typed_nulls = true;
  d.sound_semi_joins = false;
  d.sorts_grouped_operands = false;
  d.skips_distinct_rows = false;
  d.limit_under_in = false;
  d.correlated_derived_tables = false;
  d.matches_group_keys = false;
  d.filters_distinct_groups = false;  // On MySQL.
  d.groups_zeros = false;
  d.exact_sliding_sums = false;         // On MariaDB.
  d.sound_extremes = false;             // On MariaDB.
  d.draws_once_in_outer_joins = false;  // On MariaDB.
  d.nulls_merged_constants = false;
  d.filters_grouped_constants = false;
  d.merges_subquery_keys = false;
  d.with_holds_rows = false;
  d.longest_with = 64;  // On MariaDB.
  d.reopens_temporary_tables = false;
  // Only MariaDB reads this comment. It fills and indexes such a table twice as fast as another.
  d.create_temporary = "CREATE TEMPORARY TABLE {0} /*M! ENGINE=MyISAM */ AS";
  d.drop_temporary = "DROP TEMPORARY TABLE IF EXISTS {0}";
  d.storage.column_names =
      "SELECT column_name FROM information_schema.columns WHERE table_schema = DATABASE() "
      "AND CAST(table_name AS BINARY) = CAST({0} AS BINARY)";
  d.storage.analyse = "ANALYZE TABLE {0}";
  d.storage.create_numbered =
      "CREATE TABLE IF NOT EXISTS {0} ({1} BIGINT AUTO_INCREMENT PRIMARY KEY, {4}) "
      "AS SELECT * FROM {2} WHERE 1 = 0";
  // A transaction's id changes at its first write, so it is named by its session and its start.
  d.storage.open_transactions =
      "SELECT CONCAT(trx_mysql_thread_id, ' ', trx_started) FROM information_schema.innodb_trx "
      "WHERE trx_mysql_thread_id <> CONNECTION_ID()";
  // At their limit of 1,000 turns MySQL fails and MariaDB stops short. Each reads its own comment.
  const auto set_turns = [](const std::string& value) {
    return "SET /*!80000 SESSION cte_max_recursion_depth */ /*M! SESSION max_recursive_iterations "
           "*/ = " +
           value;
  };
  d.settings["recursion"] = {set_turns("4294967295"), set_turns("DEFAULT")};
  // By default the list is cut short in silence. Past 2^30, MySQL loses all of it in a subquery.
  d.settings["ivo_string_agg"] = {"SET SESSION group_concat_max_len = 200000000",
                                  "SET SESSION group_concat_max_len = DEFAULT"};
  // A TIMESTAMP column is read in the session's zone.
  d.settings["timestamp"] = {"SET @adqlc_zone = @@time_zone, time_zone = '+00:00'",
                             "SET time_zone = @adqlc_zone"};
  // A sort sees only so many bytes of each key, by default 1,024, and needs room for 15 rows.
  d.settings["sort check"] = {"SET SESSION max_sort_length = 262144, sort_buffer_size = 268435456",
                              "SET SESSION max_sort_length = DEFAULT, sort_buffer_size = DEFAULT"};

  const auto exact = [](const std::string& operand) {
    return "CONVERT(" + operand + " USING utf8mb4) COLLATE utf8mb4_bin";
  };
  const auto matches = [&](const char* regex) { return exact("{0}") + " REGEXP " + regex; };
  const std::string key = "CAST(CONVERT({0} USING utf8mb4) AS BINARY)";
  // The engine finds the shortest digits; PostgreSQL's exponent starts sooner and has two digits.
  const std::string digits =
      "x := CASE WHEN CHARSET({0}) = 'binary' THEN {0} * 1e0 END; "
      "d := TRIM(BOTH '0' FROM REPLACE(SUBSTRING_INDEX(ABS({x}), 'e', 1), '.', '')); "
      "m := NULLIF(TRIM(TRAILING '.' FROM CONCAT(LEFT({d}, 1), '.', SUBSTR({d}, 2))), ''); "
      "e := CAST(ROUND(LOG10(ABS({x}) / {m})) AS SIGNED); ";
  const std::string scientific =
      "({e} < -4 OR {e} > 14) THEN CONCAT(IF({x} < 0, '-', ''), {m}, IF({e} < 0, 'e-', 'e+'), "
      "IF(ABS({e}) < 10, '0', ''), ABS({e})) ELSE CONCAT({0}) END";
  const std::string is_double = "CONCAT(({0} * 0 + 1) / 3) LIKE '0.3333333333333333'";
  d.define({
      {"random", "RAND()"},
      {"fail", "9223372036854775807 + CHAR_LENGTH({0})"},
      // Only MariaDB reads the comment. It caches no subquery that draws a random number.
      {"uncached", "1 /*M! + RAND() */ > 0"},
      {"condition to integer", "{0}"},
      // The text of a FLOAT has too few digits to read back as the same double.
      {"is real", "CONCAT({0}) + 0e0 <> {0}"},
      {"sqrt or null", ""},
      {"acos or null", ""},
      {"asin or null", ""},
      {"ln or null", "LN(NULLIF(GREATEST({0}, 0), 0))"},
      {"log10 or null", "LOG10(NULLIF(GREATEST({0}, 0), 0))"},
      {"sign", "CAST(SIGN({0}) AS DOUBLE)"},
      // Without the cast, MariaDB may keep only four decimals of a quotient or a mean of these.
      {"truncate", "CAST(TRUNCATE({0}, 0) AS DOUBLE)"},
      {"floor or null", "CAST(FLOOR({0}) AS DOUBLE)"},
      {"ceiling or null", "CAST(CEILING({0}) AS DOUBLE)"},
      // CAST AS SIGNED would wrap an unsigned or decimal id round; this fails instead.
      {"read bigint", "CAST({0} AS DECIMAL(65)) DIV 1"},
      {"divide integers", "{0} DIV {1}"},
      // {2} is a zero of the type that the operands' columns have.
      {"divide numbers",
       "CASE WHEN CONCAT(({2} + 1) / 3) = CONCAT(1 / 3) THEN {0} DIV {1} ELSE {0} / {1} END"},
      {"mod doubles", "MOD({0}, {1})"},
      {"mod numbers", "MOD({0}, {1})"},
      // The bit operators give unsigned integers.
      {"bit_and", "CAST({0} & {1} AS SIGNED)"},
      {"bit_or", "CAST({0} | {1} AS SIGNED)"},
      {"bit_xor", "CAST({0} ^ {1} AS SIGNED)"},
      {"bit_not", "CAST(~{0} AS SIGNED)"},
      {"shift_left", "CAST({0} << {1} AS SIGNED)"},
      {"shift_right", "CAST(IF({0} < 0, ~((~{0}) >> {1}), {0} >> {1}) AS SIGNED)"},
      {"greatest", ""},
      {"least", ""},
      {"greatest or null", "GREATEST({*, })"},
      {"least or null", "LEAST({*, })"},
      {"null rank", "ISNULL({0})"},
      {"stddev", "STDDEV_SAMP({0})"},
      {"variance", "VAR_SAMP({0})"},
      // A sum is a DECIMAL, which CAST would clip in silence.
      {"sum integers", "SUM({distinct}{0}){over} DIV 1"},

      {"text hash", "CRC32(CONVERT({0} USING utf8mb4))"},
      {"text key", key},
      {"any key", key},
      {"sort check",
       "IF(CHAR_LENGTH({0}) > 65535, 9223372036854775807 + CHAR_LENGTH('text too long to sort'), "
       "0)"},
      {"text from key", exact("{0}")},
      {"stored text", exact("{0}")},
      {"is text", "CHARSET({0}) <> 'binary'"},
      {"concat", "CONCAT({*, })"},
      {"like", exact("{0}") + " LIKE {1} ESCAPE '!'"},
      {"replace or null", "CASE WHEN {2} IS NOT NULL THEN REPLACE({0}, {1}, {2}) END"},
      {"position", "LOCATE({0}, " + exact("{1}") + ")"},
      {"has word",
       exact("{0}") + " REGEXP _utf8mb4'[^" + word_letters + "]X[^" + word_letters + "]'"},
      // SEPARATOR takes only a plain literal.
      {"ivo_string_agg", "SUBSTR(" +
                             exact("GROUP_CONCAT({distinct}CAST(CONCAT({1}, CONVERT({0} USING "
                                   "utf8mb4)) AS BINARY) ORDER BY " +
                                   key + " SEPARATOR '')") +
                             ", CHAR_LENGTH({1}) + 1)"},

      // NULLIF would drop the fraction of a second.
      {"nullif timestamps", "CASE WHEN {0} = {1} THEN NULL ELSE {0} END"},
      {"timestamp literal", "CAST({0} AS DATETIME(6))"},
      {"to microseconds", "TIMESTAMPDIFF(MICROSECOND, CAST('1970-01-01' AS DATETIME(6)), {0})"},
      {"from microseconds", "TIMESTAMPADD(MICROSECOND, {0}, CAST('1970-01-01' AS DATETIME(6)))"},
      {"timestamp to text", "REPLACE(DATE_FORMAT({0}, '%Y-%m-%dT%H:%i:%s.%f'), '.000000', '')"},
      {"text to timestamp",
       "CASE WHEN " + matches(regex::timestamp) +
           " THEN CAST(LEFT(REPLACE(TRIM({0}), 'Z', ''), 26) AS DATETIME(6)) END"},
      {"text to double",
       "CASE WHEN " + matches(regex::number) + " THEN CAST(TRIM({0}) AS DOUBLE) END"},
      {"text to integer", "CASE WHEN " + matches(regex::number) +
                              " THEN ROUND(CAST(TRIM({0}) AS DECIMAL(65, 30))) DIV 1 END"},
      {"integer to text", "CONCAT({0})"},
      {"double to text", digits + "CASE WHEN " + scientific},
      {"number to text", digits + "CASE WHEN " + is_double + " AND " + scientific},
      {"unknown to text", digits +
                              "CASE WHEN CHARSET({0}) <> 'binary' THEN {0} WHEN {0} LIKE "
                              "'____-__-__ %' THEN REPLACE(REPLACE({0}, ' ', 'T'), '.000000', "
                              "'') WHEN " +
                              is_double + " AND " + scientific},
  });
  return d;
}

}  // namespace adql
