// DuckDB 1.4 or later.

#include "dialects/builtin/builtin.h"

namespace adql {

Dialect duckdb_dialect() {
  Dialect d = standard_dialect();
  d.name = "duckdb";
  d.target.windows_in_recursion = true;
  d.longest_name = 1024;
  d.text_literal =
      Splicing{"", "CHR", " || ", [](std::string_view rest) { return is_control(rest[0]); }};
  d.doubles_need_exponent = true;
  d.type_names[Type::Double] = "DOUBLE";
  d.parameter_prefix = "$";
  d.casts_text_parameters = true;
  d.narrow_integers = true;
  d.casts_check_range = true;
  d.boolean_type = true;
  d.typed_nulls = true;
  d.subqueries_in_outer_joins = false;
  d.hashes_any_outer_join = false;
  d.hashes_correlated_expressions = false;
  d.outer_joins_in_correlated = false;
  d.full_joins = Dialect::FullJoins::OnKeys;
  d.barrier = "OFFSET 0";
  d.nulls = Dialect::Nulls::Last;
  d.shared_columns_first = false;
  d.with_holds_rows = false;
  d.longest_chain = 200;
  d.case_depth = 10;  // Not a limit of its own, but it expands nested NULLIFs exponentially.
  d.create_index = "";
  // That rule ends in an internal error for some correlated subqueries with TOP.
  d.settings["correlated top"] = {"SET disabled_optimizers = 'top_n_window_elimination'",
                                  "RESET disabled_optimizers"};
  d.drop_temporary = "DROP TABLE IF EXISTS temp.{0}";

  const std::string if_number =
      std::string("CASE WHEN REGEXP_MATCHES({0}, ") + regex::number + ") THEN ";
  // The engine finds the shortest digits; PostgreSQL's exponent starts one place sooner.
  const std::string digits =
      "s := CAST({0} AS VARCHAR); "
      "m := RTRIM(REGEXP_REPLACE(REPLACE({s}, '.', ''), '([0-9])', '\\1.'), '0'); ";
  const std::string shortest =
      "CASE WHEN REGEXP_MATCHES({s}, '^-?[0-9]{16}[.]') THEN RTRIM({m}, '.') || 'e+15' "
      "ELSE REGEXP_REPLACE({s}, '[.]0$', '') END";
  const std::string any_to_text =
      digits + "CASE WHEN TYPEOF({0}) IN ('DOUBLE', 'FLOAT') THEN " + shortest +
      " WHEN TYPEOF({0}) = 'TIMESTAMP' THEN REPLACE(STRFTIME(TRY_CAST({s} AS TIMESTAMP), "
      "'%Y-%m-%dT%H:%M:%S.%f'), '.000000', '') ELSE {s} END";
  d.define({
      {"random", "RANDOM()"},
      {"numbered random", "LEAST(RANDOM(), {0})"},
      {"fail", "CAST(ERROR({0}) AS INTEGER)"},
      {"condition to integer", "CAST({0} AS INTEGER)"},
      {"checked double", "CASE WHEN ISINF({0}) THEN ERROR('overflow') ELSE {0} END"},
      {"is nan", "ISNAN({0})"},
      {"unknown is nan", "TYPEOF({0}) IN ('FLOAT', 'DOUBLE') AND CAST({0} AS VARCHAR) LIKE '%nan'"},
      {"is real", "TYPEOF({0}) = 'FLOAT'"},
      {"ln or null", "LN(NULLIF(GREATEST({0}, 0), 0))"},
      {"log10 or null", "LOG10(NULLIF(GREATEST({0}, 0), 0))"},
      {"sign", "CAST(SIGN({0}) AS DOUBLE)"},
      {"divide integers", "{0} // {1}"},
      {"divide any", "{0} // {1}"},
      {"mod doubles", "{0} % {1}"},
      {"mod numbers", "{0} % {1}"},
      {"bit_xor", "XOR({0}, {1})"},
      // Its own << refuses to touch the sign bit.
      {"shift_left",
       "CAST(((CAST({0} AS HUGEINT) * (CAST(1 AS HUGEINT) << {1}) + 9223372036854775808) & "
       "18446744073709551615) - 9223372036854775808 AS BIGINT)"},
      {"sum integers", "CAST(SUM({distinct}{0}){over} AS BIGINT)"},
      {"percentile", "QUANTILE_CONT({0}, {1}){over}"},

      // With a constant NULL it would have no type, and in a temporary table be an integer.
      {"concat", "CAST({* || } AS VARCHAR)"},
      {"length", "LENGTH({0})"},
      // With one operand these also take away other kinds of blank.
      {"trim", "TRIM({0}, ' ')"},
      {"ltrim", "LTRIM({0}, ' ')"},
      {"rtrim", "RTRIM({0}, ' ')"},
      // Its own LIKE takes every row of a table if the pattern turns out to be a constant NULL.
      {"like or null", "LIKE_ESCAPE({0}, {1}, '')"},
      {"position", "STRPOS({1}, {0})"},
      {"has word", "REGEXP_MATCHES({0}, '[^" + word_letters + "]X[^" + word_letters + "]')"},
      {"large number",
       "CASE WHEN ABS(TRY_CAST({0} AS DOUBLE)) > 1e7 THEN TRY_CAST({0} AS DOUBLE) END"},
      {"ivo_string_agg", "ARRAY_TO_STRING(LIST_SORT(LIST({distinct}{0})), {1})"},

      {"text to double", if_number + "TRY_CAST({0} AS DOUBLE) END"},
      {"text to integer", if_number + "CAST(TRY_CAST({0} AS HUGEINT) AS BIGINT) END"},
      {"text to timestamp",
       std::string("t := TRIM({0}, ' Z'); CASE WHEN REGEXP_MATCHES({0}, ") + regex::timestamp +
           ") THEN TRY_CAST({t} || IF(LENGTH({t}) = 16, ':00', '') AS TIMESTAMP) END"},
      {"double to text", digits + shortest},
      {"number to text", any_to_text},
      {"unknown to text", any_to_text},
      {"to microseconds", "EPOCH_US({0})"},
      {"from microseconds", "MAKE_TIMESTAMP({0})"},
      {"timestamp to text", "REPLACE(STRFTIME({0}, '%Y-%m-%dT%H:%M:%S.%f'), '.000000', '')"},
  });
  return d;
}

}  // namespace adql
