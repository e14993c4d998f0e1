// SAP (Sybase) ASE 16 with its default, binary sort order. It keeps to what SQL Server also takes
// wherever it can, since only that can be checked.

#include "dialects/builtin/builtin.h"

namespace adql {

Dialect sybase_dialect() {
  Dialect d = sqlserver_dialect();
  d.name = "sybase";
  d.target.window_functions = false;
  d.target.recursion = false;
  d.longest_name = 253;
  d.text_literal =
      Splicing{"", "CHAR", " + ", [](std::string_view rest) { return is_control(rest[0]); }};
  d.empty_text = false;
  d.type_names[Type::Text] = "VARCHAR(1000)";
  d.type_names[Type::Timestamp] = "BIGDATETIME";
  d.text = Dialect::Text::Padded;
  d.concat_skips_nulls = true;
  d.limits = Dialect::Limits::TopAndOffset;
  d.sets_rowcount = true;
  d.barrier = "";
  d.cross_join = "";
  d.values_in_from = false;
  d.full_joins = Dialect::FullJoins::None;
  d.set_operations = Dialect::SetOperations::UnionOnly;
  d.names_counter_first = true;
  d.with = false;
  d.offset = false;
  d.nested_limits = false;
  d.union_in_subquery = false;
  d.correlated_derived_tables = false;
  d.subqueries_in_order_by = false;
  d.outer_columns_in_groups = true;
  d.random_in_any_clause = false;
  d.case_depth = 0;
  d.drop_temporary = "IF OBJECT_ID('{0}') IS NOT NULL DROP TABLE {0}";
  // A table must be made in one batch before the next can be compiled against it.
  d.terminator = "\ngo";
  // By default, = and <> take NULL for a value. ODBC sessions have this on, so it is left on.
  d.settings["equality"] = {"SET ANSINULL ON", ""};

  d.define({
      {"random", "RAND2()"},
      {"large number",
       "t := CONVERT(VARCHAR(40), {0}); CASE WHEN {t} LIKE '%[0-9][0-9][0-9][0-9][0-9][0-9][0-9]%' "
       "AND "
       "{t} NOT LIKE '%[$,]%' AND ISNUMERIC({t}) = 1 THEN CAST({t} AS DOUBLE PRECISION) END"},
      {"row counter", "IDENTITY(BIGINT)"},
      {"fail", "CAST({0} + RIGHT(CAST({1} AS VARCHAR(1000)), 1) AS INTEGER)"},
      {"stddev", "STDDEV_SAMP({distinct}{0})"},
      {"variance", "VAR_SAMP({distinct}{0})"},

      // Comparison pads with blanks, so a key marks where the text ends.
      {"text key", "CASE WHEN {0} IS NOT NULL THEN {0} + CHAR(1) END"},
      {"trimmed key", "CASE WHEN {0} IS NOT NULL THEN RTRIM({0}) + CHAR(1) END"},
      {"literal key", "{0} + CHAR(1)"},
      {"text from key", "STR_REPLACE({0}, CHAR(1), NULL)"},
      // RTRIM makes NULL of nothing but blanks.
      {"read padded text", "CASE WHEN {0} = '' THEN '' ELSE RTRIM({0}) END"},
      {"concat", "{* + }"},
      {"length", "CHAR_LENGTH({0})"},
      {"like", "{0} LIKE {1}"},
      {"position", "CHARINDEX({0}, {1})"},
      // To STR_REPLACE, NULL means "nothing".
      {"replace",
       "CASE WHEN {1} IS NOT NULL AND {2} IS NOT NULL THEN STR_REPLACE({0}, {1}, {2}) END"},
      {"remove", "CASE WHEN {1} IS NOT NULL THEN STR_REPLACE({0}, {1}, NULL) END"},
      {"substring to end", "SUBSTRING({0}, {1}, 16384)"},
      {"has word", "{0} LIKE '%[^Xa-z]X[^Xa-z]%'"},

      // With no hyphens, the order of the fields does not depend on the session.
      {"timestamp literal",
       "CAST(STR_REPLACE(STR_REPLACE({0}, '-', NULL), 'T', ' ') AS BIGDATETIME)"},
      {"to microseconds", "DATEDIFF(MICROSECOND, CAST('19700101' AS BIGDATETIME), {0})"},
      {"from microseconds",
       "DATEADD(MICROSECOND, CAST({0} % 1000000 AS INTEGER), DATEADD(SECOND, CAST({0} / 1000000 % "
       "86400 AS INTEGER), DATEADD(DAY, CAST({0} / 1000000 / 86400 AS INTEGER), CAST('19700101' AS "
       "BIGDATETIME))))"},
      {"timestamp to text",
       "STR_REPLACE(STR_REPLACE(CONVERT(VARCHAR(26), CAST({0} AS BIGDATETIME), 140), ' ', 'T'), "
       "'.000000', NULL)"},
      {"text to timestamp", ""},
      {"text to double",
       "CASE WHEN ISNUMERIC({0}) = 1 AND {0} NOT LIKE '%[$,]%' THEN CAST({0} AS DOUBLE PRECISION) "
       "END"},
      {"text to integer",
       "CASE WHEN {0} LIKE '%[$,]%' OR ISNUMERIC({0}) = 0 THEN NULL WHEN {0} LIKE '%[.eE]%' THEN "
       "CAST(ROUND(CAST({0} AS DOUBLE PRECISION), 0) AS BIGINT) ELSE CAST({0} AS BIGINT) END"},
      {"unknown to double", ""},
      {"integer to text", "CAST({0} AS VARCHAR(20))"},
      {"double to text", ""},
      {"double to digits", "CONVERT(VARCHAR(30), {0})"},  // Always 17, so not the shortest.
  });
  return d;
}

}  // namespace adql
