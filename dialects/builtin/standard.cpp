// The templates that dialects share. One named "x or null" serves for x where the operands may be
// out of its domain, and "x with y" where the catalog's extensions include y.
//
// These have no shared form. A query that needs a missing one gets an error:
//   random, fail(message, value), ivo_string_agg, has word(text),
//   text to double, text to integer, text to timestamp, double to text, number to text,
//   unknown to text, timestamp to text, mod doubles, mod numbers,
//   text key, any key, text from key, is text (see Dialect::Text)
//
// And these are only for engines that need them:
//   double literal, bigint literal, read timestamp, read bigint, read double, read zoned timestamp,
//   read integer cell, read double cell, read untyped cell (all or none: text_among_numbers.cpp),
//   read padded text, trimmed key,
//   condition to integer, checked integer,
//   checked number, checked double, divide numbers, divide sums, double to real, real to text,
//   unknown to double, unknown to integer, unknown to timestamp, any order, row counter,
//   sorted list, double to digits (any text that reads back the same, for the numbers of a shape),
//   list, divide any, each of, remove, uncached, lower ascii, sort check (a key that fails if text
//   is too long to sort), is nan, unknown is nan, is not nan, below nan, nan to null (see
//   rewrites/nan/), is real, huge literal, huge to text, huge to double, refuse huge (see
//   values/huge_integers.cpp)

#include "dialects/builtin/builtin.h"

namespace adql {

Dialect standard_dialect() {
  Dialect dialect;
  dialect.text_literal = quoted_text;
  dialect.type_names = {{Type::Boolean, "INTEGER"},
                        {Type::SmallInt, "SMALLINT"},
                        {Type::Integer, "INTEGER"},
                        {Type::BigInt, "BIGINT"},
                        {Type::Real, "REAL"},
                        {Type::Double, "DOUBLE PRECISION"},
                        {Type::Text, "VARCHAR"},
                        {Type::Timestamp, "TIMESTAMP"},
                        {Type::HugeInt, "DECIMAL(20, 0)"},
                        {Type::Decimal, "DECIMAL(38, 18)"}};
  dialect.drop_temporary = "DROP TABLE IF EXISTS {0}";
  dialect.templates = {
      {"abs", "ABS({0})"},
      {"acos", "ACOS({0})"},
      {"acos or null", "CASE WHEN ABS({0}) <= 1 THEN ACOS({0}) END"},
      {"asin", "ASIN({0})"},
      {"asin or null", "CASE WHEN ABS({0}) <= 1 THEN ASIN({0}) END"},
      {"atan", "ATAN({0})"},
      {"atan2", "ATAN2({0}, {1})"},
      {"ceiling", "CEILING({0})"},
      {"cos", "COS({0})"},
      {"cot", "1 / NULLIF(TAN({0}), 0)"},
      {"degrees", "DEGREES({0})"},
      {"exp", "EXP({0})"},
      {"floor", "FLOOR({0})"},
      {"ln", "LN({0})"},
      {"ln or null", "CASE WHEN {0} > 0 THEN LN({0}) END"},
      {"log10", "LOG10({0})"},
      {"log10 or null", "CASE WHEN {0} > 0 THEN LOG10({0}) END"},
      {"power", "POWER({0}, {1})"},
      {"power or null",
       "CASE WHEN {0} > 0 OR ({1} = FLOOR({1}) AND {0} < 0) OR ({0} = 0 AND {1} >= 0) "
       "THEN POWER({0}, {1}) END"},
      {"radians", "RADIANS({0})"},
      {"sign", "SIGN({0})"},
      {"sin", "SIN({0})"},
      {"sqrt", "SQRT({0})"},
      {"sqrt or null", "CASE WHEN {0} >= 0 THEN SQRT({0}) END"},
      {"tan", "TAN({0})"},
      {"truncate", "TRUNC({0})"},

      {"divide integers", "{0} / {1}"},
      {"mod", "{0} % {1}"},
      {"bit_and", "{0} & {1}"},
      {"bit_or", "{0} | {1}"},
      {"bit_xor", "{0} ^ {1}"},
      {"bit_not", "~{0}"},
      {"shift_left", "{0} << {1}"},
      {"shift_right", "{0} >> {1}"},

      {"coalesce", "COALESCE({*, })"},
      {"nullif", "NULLIF({0}, {1})"},
      // "greatest or null" and "least or null" are for engines where a NULL operand gives NULL.
      {"greatest", "GREATEST({*, })"},
      {"least", "LEAST({*, })"},
      {"null rank", "CASE WHEN {0} IS NULL THEN 1 ELSE 0 END"},

      {"concat", "{* || }"},
      {"length", "CHAR_LENGTH({0})"},
      {"like", "{0} LIKE {1}"},
      {"lower", "LOWER({0})"},
      {"upper", "UPPER({0})"},
      {"trim", "TRIM({0})"},
      {"ltrim", "LTRIM({0})"},
      {"rtrim", "RTRIM({0})"},
      {"position", "POSITION({0} IN {1})"},
      {"replace", "REPLACE({0}, {1}, {2})"},
      {"substring", "SUBSTR({0}, {1}, {2})"},
      {"substring to end", "SUBSTR({0}, {1})"},
      {"integer to text", "CAST({0} AS VARCHAR)"},
      {"literal key", "{0}"},
      {"timestamp literal", "CAST({0} AS TIMESTAMP)"},

      {"avg", "AVG({distinct}{0})"},
      {"count", "COUNT({distinct}{0})"},
      {"count rows", "COUNT(*)"},
      {"max", "MAX({distinct}{0})"},
      {"min", "MIN({distinct}{0})"},
      {"stddev", "STDDEV_SAMP({distinct}{0})"},
      {"sum", "SUM({distinct}{0})"},
      {"sum integers", "SUM({distinct}{0})"},
      {"variance", "VAR_SAMP({distinct}{0})"},
  };
  return dialect;
}

}  // namespace adql
