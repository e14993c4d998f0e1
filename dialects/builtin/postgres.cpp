#include <algorithm>

#include "base/text.h"
#include "dialects/builtin/builtin.h"

namespace adql {
namespace {

/// In plain quotes a backslash means what standard_conforming_strings says.
std::string postgres_text(std::string_view text) {
  const auto needs_escape = [](char c) { return c == '\\' || is_control(c); };
  if (std::ranges::none_of(text, needs_escape)) return quoted_text(text);
  std::string escaped;
  for (const char c : text) {
    if (is_control(c)) {
      escaped += {'\\', 'x', "01234567"[c / 16], "0123456789abcdef"[c % 16]};
    } else {
      escaped.append(c == '\\' ? 2 : 1, c);
    }
  }
  return "E" + quoted_text(escaped);
}

}  // namespace

Dialect postgres_dialect() {
  Dialect d = standard_dialect();
  d.name = "postgres";
  d.target.filters_first = true;
  d.target.lateral = true;
  d.target.windows_in_recursion = true;
  d.target.expression_indexes = true;
  d.target.postgres_extensions = true;
  d.target.overestimates_joins = true;
  d.target.is_either = "{0} = ANY (ARRAY[{1}, {2}])";
  d.target.is_in_run =
      "{0} = ANY (ARRAY(SELECT CAST(generate_series(CAST({1} AS INTEGER), CAST({2} AS INTEGER)) AS "
      "DOUBLE PRECISION)))";
  d.longest_name = 63;
  d.folds_to_lower_case = true;
  d.system_columns = {"tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"};
  d.text_literal = postgres_text;
  d.type_names[Type::Text] = "TEXT";
  d.type_names[Type::Decimal] = "NUMERIC";
  d.parameter_prefix = "$";
  d.casts_text_parameters = true;
  d.text = Dialect::Text::SortsByLocale;
  d.pattern_escapes = {{"\\", "\\\\"}};
  d.narrow_integers = true;
  d.casts_check_range = true;
  d.boolean_type = true;
  d.typed_nulls = true;
  // A plain 0 is cast to BIGINT, which hides it from the test that allows parallel workers.
  d.barrier = "OFFSET '0'";
  // Nor may they run a SELECT with no FROM, before version 16.
  d.values_in_from = true;
  d.full_joins = Dialect::FullJoins::OnEquality;
  d.create_index = "CREATE INDEX ON {0} ({1})";
  d.analyse = "ANALYZE {0}";
  d.drop_temporary = "DROP TABLE IF EXISTS pg_temp.{0}";
  d.storage.column_names = "SELECT attname FROM pg_attribute WHERE attrelid = to_regclass({1})";
  d.storage.create_numbered =
      "CREATE TABLE IF NOT EXISTS {0} ({1} BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY, "
      "LIKE {2}, {4})";
  d.storage.skip_conflicts = " ON CONFLICT DO NOTHING";
  // Each transaction locks its virtual id, even before it writes. Once it is prepared only its real
  // id is left. Autovacuum has no user, and writes no rows.
  d.storage.open_transactions = R"(
SELECT COALESCE(l.virtualxid, l.transactionid::text)
FROM pg_locks l JOIN pg_stat_activity a USING (pid)
WHERE l.locktype IN ('virtualxid', 'transactionid') AND a.datname = current_database()
  AND a.usesysid IS NOT NULL AND pid <> pg_backend_pid()
UNION SELECT transaction::text FROM pg_prepared_xacts WHERE database = current_database())";
  d.storage.compares_zoned_times = true;

  const std::string iso = "'YYYY-MM-DD\"T\"HH24:MI:SS.US'";
  const auto matches = [](const char* regex) { return std::string("{0} ~ ") + regex; };
  // Scaled by powers of two, two doubles are integers, whose remainder NUMERIC finds exactly.
  const auto exponents = [](const std::string& dividend, const std::string& divisor) {
    const std::string rest = "), 1e-290)) / LN(2::FLOAT8)) - 55; ";
    return "i := FLOOR(LN(GREATEST(ABS(" + dividend + rest + "j := FLOOR(LN(GREATEST(ABS(" +
           divisor + rest;
  };
  const std::string scaled_divisor = "CAST({1} / POWER(2, {j}) AS BIGINT)";
  const std::string scaled_remainder =
      "MOD(CAST({0} / POWER(2, {i}) AS BIGINT) * POWER(2.0, CAST({i} - {j} AS INTEGER)), " +
      scaled_divisor + ")";
  const std::string are_doubles = "PG_TYPEOF({0} * 0 + {1} * 0) IN ('float4'::REGTYPE, 'float8')";
  const auto over_elements = [](const std::string& aggregate) {
    return "(SELECT " + aggregate + " FROM UNNEST({0}) AS adql_x WHERE adql_x <> 'NaN'::NUMERIC)";
  };
  const auto of_doubles = [&](const std::string& aggregate) {
    return over_elements("NULLIF(" + aggregate + "(CAST(adql_x AS FLOAT8)), 'NaN')");
  };
  // As escapes, these pass into a database of any encoding.
  const std::string not_letter = R"([^Xa-z\\u00df-\\u00f6\\u00f8-\\u052f])";
  d.define({
      {"double literal", "{0}::FLOAT8"},
      {"random", "RANDOM()"},
      {"numbered random", "LEAST(RANDOM(), {0})"},
      // The value keeps the planner from computing this ahead of time.
      {"fail", "CAST({0} || LEFT(CAST({1} AS TEXT), 0) AS INTEGER)"},
      {"condition to integer", "CAST({0} AS INTEGER)"},
      // Unlike a double or an untyped literal, this NaN can be compared with any kind of number.
      {"is nan", "{0} = 'NaN'::NUMERIC"},
      {"is not nan", "{0} <> 'NaN'::NUMERIC"},
      {"below nan", "{0} < 'NaN'::NUMERIC"},
      {"nan to null", "NULLIF({0}, 'NaN'::FLOAT8)"},
      // COALESCE gives the type beneath a domain.
      {"unknown is nan",
       "PG_TYPEOF(COALESCE({0}, NULL)) IN ('float4'::REGTYPE, 'float8', 'numeric') AND "
       "CAST({0} AS TEXT) = 'NaN'"},
      {"is real", "PG_TYPEOF(COALESCE({0}, NULL)) = 'float4'::REGTYPE"},
      {"ln or null", "LN(NULLIF(GREATEST({0}, 0), 0))"},
      {"log10 or null", "LOG10(NULLIF(GREATEST({0}, 0), 0))"},
      // A result too small for a double is an error here, and zero elsewhere.
      {"exp or null", "CASE WHEN {0} < -745.13 THEN 0 ELSE EXP({0}) END"},
      {"power or null",
       "CASE WHEN ({0} = 0 AND {1} < 0) OR ({0} < 0 AND {1} <> FLOOR({1})) THEN NULL "
       "WHEN {1} * LN(NULLIF(ABS({0}), 0)) < -745.13 THEN 0 ELSE POWER({0}, {1}) END"},
      {"mod doubles", exponents("{0}", "{1}") +
                          "CASE WHEN ABS({0}) < ABS({1}) THEN {0} ELSE CAST(" + scaled_remainder +
                          " AS FLOAT8) * POWER(2, {j}) END"},
      // The branch for doubles must not turn integers into doubles, so it divides to get 2^j.
      {"mod numbers", exponents("CAST({0} AS FLOAT8)", "CAST({1} AS FLOAT8)") +
                          "r := CASE WHEN NOT " + are_doubles +
                          " THEN {0} - {1} * CAST({0} / {1} AS BIGINT) END; "
                          "CASE WHEN " +
                          are_doubles +
                          " THEN CASE WHEN ABS({0}) < "
                          "ABS({1}) THEN {0} ELSE CAST(" +
                          scaled_remainder + " AS BIGINT) * (({1} + {0} * 0) / " + scaled_divisor +
                          ") END WHEN {r} < 0 AND {0} > 0 THEN {r} + ABS({1}) "
                          "WHEN {r} > 0 AND {0} < 0 THEN {r} - ABS({1}) ELSE {r} END"},
      // A sum of BIGINTs is a NUMERIC, which does not divide as an integer.
      {"divide sums",
       "CASE WHEN PG_TYPEOF({0} + {1}) = 'numeric'::REGTYPE AND SCALE(CAST({0} + {1} AS NUMERIC)) "
       "= 0 THEN DIV(CAST({0} AS NUMERIC), CAST({1} AS NUMERIC)) ELSE {0} / {1} END"},
      {"bit_xor", "{0} # {1}"},
      {"sum integers", "CAST(SUM({distinct}{0}){over} AS BIGINT)"},
      {"percentile", "PERCENTILE_CONT({1}) WITHIN GROUP (ORDER BY {0})"},
      // It gives 32 bits.
      {"ntile", "CAST(NTILE({0}){over} AS BIGINT)"},

      {"elements", "{0}"},
      {"array", "ARRAY[{*, }]"},
      // Its own subscripts may start from any number, and go along several axes.
      {"subscript",
       "CASE WHEN {1} BETWEEN 1 AND CARDINALITY({0}) THEN (SELECT adql_x FROM (SELECT (CASE WHEN "
       "ARRAY_NDIMS({0}) = 1 AND ARRAY_LOWER({0}, 1) = 1 THEN {0} ELSE ARRAY(SELECT UNNEST({0})) "
       "END)[LEAST(GREATEST({1}, 0), CARDINALITY({0}))] AS adql_x) AS adql_array WHERE adql_x <> "
       "'NaN'::NUMERIC) END"},
      {"arr_count", "CASE WHEN EXISTS " + over_elements("1") + " THEN CARDINALITY({0}) END"},
      {"arr_min", over_elements("MIN(adql_x)")},
      {"arr_max", over_elements("MAX(adql_x)")},
      {"arr_sum", of_doubles("SUM")},
      {"arr_avg", of_doubles("AVG")},
      {"arr_stddev", of_doubles("STDDEV_SAMP")},
      {"arr_dot",
       "(SELECT NULLIF(SUM(COALESCE(CAST(adql_a AS FLOAT8) * CAST(adql_b AS FLOAT8), 'NaN')), "
       "'NaN') FROM UNNEST({0}, {1}) AS adql_array (adql_a, adql_b))"},
      {"arr_map",
       "(SELECT ARRAY_AGG(adql_y ORDER BY adql_i) FROM (SELECT CAST({0} AS FLOAT8) AS adql_y, "
       "adql_x AS adql_given, adql_i FROM UNNEST({1}) WITH ORDINALITY AS adql_array (adql_x, "
       "adql_i)) AS adql_array HAVING BOOL_OR(adql_y <> 'NaN') AND "
       "BOOL_OR(adql_given <> 'NaN'::NUMERIC))"},
      {"element", "NULLIF(CAST(adql_x AS FLOAT8), 'NaN')"},

      {"text key", "{0} COLLATE \"C\""},
      {"any key", "COALESCE({0}, NULL COLLATE \"C\")"},
      {"text from key", "{0} COLLATE \"default\""},
      {"position", "STRPOS({1}, {0})"},
      // In the C locale only ASCII has case, and ICU makes two letters of some.
      {"lower with C.utf8", R"(LOWER({0} COLLATE "C.utf8") COLLATE "default")"},
      {"upper with C.utf8", R"(UPPER({0} COLLATE "C.utf8") COLLATE "default")"},
      {"has word", "{0} ~ E'" + not_letter + "X" + not_letter + "'"},
      {"ivo_string_agg",
       "STRING_AGG({distinct}{0} COLLATE \"C\", {1} ORDER BY {0} COLLATE \"C\") COLLATE "
       "\"default\""},

      // A plain cast would give the time in the session's zone.
      {"read zoned timestamp",
       "CASE WHEN PG_TYPEOF({0}) = 'timestamptz'::REGTYPE THEN TIMEZONE('UTC', CAST({0} AS "
       "TIMESTAMPTZ)) ELSE CAST({0} AS TIMESTAMP) END"},
      // A bare literal would be cast before the CASE could pass it by.
      {"text to double",
       "CASE WHEN " + matches(regex::number) + " THEN CAST(TRIM({0}) AS FLOAT8) END"},
      {"text to integer", "CASE WHEN " + matches(regex::number) +
                              " THEN CAST(CAST(TRIM({0}) AS NUMERIC) AS BIGINT) END"},
      {"text to timestamp",
       "CASE WHEN " + matches(regex::timestamp) +
           " AND {0} !~ '^ *0000' THEN CAST(LEFT(BTRIM({0}, ' Z'), 26) AS TIMESTAMP) END"},
      {"integer to text", "CAST({0} AS TEXT)"},
      {"real to text", "CAST({0} AS TEXT)"},
      {"double to text", "CAST({0} AS TEXT)"},
      {"number to text", "CAST({0} AS TEXT)"},
      {"unknown to text",
       "CASE WHEN PG_TYPEOF({0}) = 'timestamp'::REGTYPE THEN REPLACE(TO_CHAR(CAST(CAST({0} AS "
       "TEXT) AS TIMESTAMP), " +
           iso +
           "), '.000000', '') "
           "ELSE CAST({0} AS TEXT) END"},
      // TO_CHAR gives NULL for 'infinity'.
      {"to microseconds", "CAST(EXTRACT(EPOCH FROM {0}) * 1000000 AS BIGINT)"},
      // An interval is multiplied as a double, which is exact only for whole seconds.
      {"from microseconds",
       "TIMESTAMP 'epoch' + {0} / 1000000 * INTERVAL '1 second' + {0} % 1000000 * INTERVAL '1 "
       "microsecond'"},
      {"timestamp to text",
       "COALESCE(REPLACE(TO_CHAR({0}, " + iso + "), '.000000', ''), CAST({0} AS TEXT))"},
  });
  return d;
}

}  // namespace adql
