// Spark SQL 4, whose default ANSI mode makes overflow an error.

#include <fmt/core.h>

#include "dialects/builtin/builtin.h"

namespace adql {
namespace {

/// Doubled quotes would end the text, and ${name} would be taken for a variable.
std::string spark_text(std::string_view text) {
  std::string quoted = "'";
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (is_control(c) || text.substr(i).starts_with("${")) {
      quoted += fmt::format("\\u{:04X}", static_cast<int>(c));
    } else {
      quoted += c == '\\' || c == '\'' ? std::string{'\\', c} : std::string{c};
    }
  }
  return quoted + "'";
}

}  // namespace

Dialect spark_dialect() {
  Dialect d = standard_dialect();
  d.name = "spark";
  d.target.recursion = false;
  d.open_quote = d.close_quote = '`';
  d.text_literal = spark_text;
  d.doubles_need_exponent = true;
  d.type_names[Type::Real] = "FLOAT";
  d.type_names[Type::Double] = "DOUBLE";
  d.type_names[Type::Text] = "STRING";
  d.type_names[Type::Timestamp] = "TIMESTAMP_NTZ";
  d.parameter_prefix = ":p";
  d.create_from_values = "CACHE TABLE {0} AS SELECT * FROM VALUES\n  {1}\nAS t ({2})";
  d.pattern_escapes = {{"\\", "\\\\"}};
  d.narrow_integers = true;
  d.casts_check_range = true;
  d.boolean_type = true;
  d.typed_nulls = true;
  d.subqueries_in_outer_joins = false;
  d.nulls = Dialect::Nulls::Lowest;
  d.full_joins = Dialect::FullJoins::Any;
  d.correlated_derived_tables = false;
  d.subqueries_in_order_by = false;
  d.subqueries_in_aggregates = false;
  d.outer_columns_in_groups = false;
  d.matches_group_keys = false;
  d.with_holds_rows = false;
  d.longest_chain = 200;
  d.create_temporary = "CACHE TABLE {0} AS";
  d.create_index = "";
  d.drop_temporary = "DROP VIEW IF EXISTS {0}";

  const auto when_matches = [](const char* regex) {
    return std::string("CASE WHEN {0} RLIKE ") + regex + " THEN ";
  };
  d.define({
      {"random", "RAND()"},
      {"fail", "CAST(RAISE_ERROR({0}) AS INTEGER)"},
      {"any order", "1"},
      {"condition to integer", "CAST({0} AS INTEGER)"},
      {"checked double",
       "CASE WHEN ABS({0}) = DOUBLE('Infinity') THEN RAISE_ERROR('overflow') ELSE {0} END"},
      {"is nan", "ISNAN({0})"},
      {"unknown is nan", "TYPEOF({0}) IN ('float', 'double') AND CAST({0} AS STRING) = 'NaN'"},
      {"is real", "TYPEOF({0}) = 'float'"},
      // These give a BIGINT, and clip what does not fit.
      {"floor", "CAST(FLOOR({0}) AS DOUBLE)"},
      {"ceiling", "CAST(CEILING({0}) AS DOUBLE)"},
      {"floor or null", "IF(ABS({0}) < 1e18, CAST(FLOOR({0}) AS DOUBLE), {0})"},
      {"ceiling or null", "IF(ABS({0}) < 1e18, CAST(CEILING({0}) AS DOUBLE), {0})"},
      {"truncate", "{0} - {0} % 1"},
      {"ln or null", ""},
      {"log10 or null", ""},
      {"divide integers", "{0} DIV {1}"},
      {"mod doubles", "{0} % {1}"},
      {"mod numbers", "{0} % {1}"},
      {"shift_left", "SHIFTLEFT({0}, {1})"},
      {"shift_right", "SHIFTRIGHT({0}, {1})"},

      {"has word", "{0} RLIKE '[^" + word_letters + "]X[^" + word_letters + "]'"},
      {"position", "INSTR({1}, {0})"},
      {"percentile", "PERCENTILE({0}, {1})"},
      {"ivo_string_agg", "ARRAY_JOIN(SORT_ARRAY(COLLECT_LIST({distinct}{0})), {1})"},

      {"timestamp literal", "CAST({0} AS TIMESTAMP_NTZ)"},
      {"to microseconds", "TIMESTAMPDIFF(MICROSECOND, TIMESTAMP_NTZ '1970-01-01 00:00:00', {0})"},
      {"from microseconds", "TIMESTAMPADD(MICROSECOND, {0}, TIMESTAMP_NTZ '1970-01-01 00:00:00')"},
      {"timestamp to text",
       "REPLACE(REPLACE(DATE_FORMAT({0}, 'yyyy-MM-dd HH:mm:ss.SSSSSS'), ' ', 'T'), '.000000', '')"},
      {"text to timestamp", when_matches(regex::timestamp) + "TRY_CAST({0} AS TIMESTAMP_NTZ) END"},
      {"text to double", when_matches(regex::number) + "CAST({0} AS DOUBLE) END"},
      {"text to integer",
       when_matches(regex::number) + "CAST(CAST({0} AS DECIMAL(38, 0)) AS BIGINT) END"},
      {"integer to text", "CAST({0} AS STRING)"},
      // Java writes an exponent for more numbers than PostgreSQL does, and in another style.
      {"double to text",
       "s := CAST({0} AS STRING); "
       "CASE WHEN {0} = 0 OR (ABS({0}) >= 1e-4 AND ABS({0}) < 1e15) "
       "THEN REGEXP_REPLACE(CAST(CAST({s} AS DECIMAL(38, 22)) AS STRING), '[.]?0*$', '') "
       "ELSE REGEXP_REPLACE(REGEXP_REPLACE(REGEXP_REPLACE({s}, '([.]0)?E', 'e+'), '[+]-', '-'), "
       "'(e.)(.)$', '$10$2') END"},
  });
  return d;
}

}  // namespace adql
