#pragma once

#include <cmath>
#include <numbers>

#include "compiler/functions/function.h"

// Every function that a bound tree can call. The binder, the optimiser, the dialects, a service's
// /capabilities and docs/functions.md all read this table, so a function whose signature and SQL
// say all there is to say needs only a row here.

namespace adql {
namespace registry {

using enum Origin;
using enum Family;

constexpr std::string_view of_double = "(x DOUBLE) -> DOUBLE";
constexpr std::string_view of_text = "(text TEXT) -> TEXT";
constexpr std::string_view of_alike = "(value ANY, ...) -> ANY";
constexpr std::string_view of_array = "(array ARRAY) -> DOUBLE";
constexpr std::string_view to_epoch =
    "(ra DOUBLE PRECISION, dec DOUBLE PRECISION, parallax DOUBLE PRECISION, pmra DOUBLE PRECISION, "
    "pmdec DOUBLE PRECISION, radial_velocity DOUBLE PRECISION, ref_epoch DOUBLE PRECISION, "
    "out_epoch DOUBLE PRECISION) -> DOUBLE PRECISION[]";
constexpr FunctionTraits of_elements{
    .family = Arrays, .unit = unit_of_arguments, .takes_nan = true};
constexpr std::string_view to_digits =
    "(x DOUBLE) -> DOUBLE | (x DOUBLE, digits INTEGER) -> DOUBLE";
constexpr std::string_view from_another_row =
    "(value ANY) -> ANY | (value ANY, rows INTEGER) -> ANY | (value ANY, rows INTEGER, otherwise "
    "ANY) -> ANY";
constexpr double degree = std::numbers::pi / 180;

template <double (*Maths)(double)>
double unary(double x, double /*unused*/) {
  return Maths(x);
}

template <double (*Logarithm)(double)>
double logarithm(double x, double /*unused*/) {
  return x > 0 ? Logarithm(x) : NAN;
}

/// A function that only the compiler calls.
constexpr Function internal(std::string_view name, std::string_view description,
                            std::string_view sql = {}, FunctionTraits traits = {}) {
  return {name, Internal, {}, sql, description, traits};
}

/// Another spelling of a function.
constexpr Function spelling(std::string_view name, Origin origin, std::string_view same_as) {
  return {name, origin, {}, {}, {}, {.same_as = same_as}};
}

// clang-format off
inline constexpr Function function_registry[] = {
  internal("", "No function.", {}, {.strict = false}),

  // Numbers.
  {"abs", Standard, "(x NUMERIC) -> NUMERIC", "ABS({0})", "The absolute value.",
   {.never_negative = true, .unit = unit_of_arguments, .fold = unary<std::fabs>}},
  {"acos", Standard, of_double, "ACOS({0})", "The arc cosine, in radians.",
   {.unit = "rad", .fold = unary<std::acos>, .sql_or_null = "CASE WHEN ABS({0}) <= 1 THEN ACOS({0}) END"}},
  {"asin", Standard, of_double, "ASIN({0})", "The arc sine, in radians.",
   {.unit = "rad", .fold = unary<std::asin>, .sql_or_null = "CASE WHEN ABS({0}) <= 1 THEN ASIN({0}) END"}},
  {"atan", Standard, of_double, "ATAN({0})", "The arc tangent, in radians.",
   {.unit = "rad", .fold = unary<std::atan>}},
  {"atan2", Standard, "(y DOUBLE, x DOUBLE) -> DOUBLE", "ATAN2({0}, {1})", "The angle of the point (x, y), in radians.",
   {.unit = "rad", .fold = std::atan2}},
  {"ceiling", Standard, of_double, "CEILING({0})", "The least whole number that is not below x.",
   {.unit = unit_of_arguments, .fold = unary<std::ceil>}},
  spelling("ceil", Extension, "ceiling"),
  {"cos", Standard, of_double, "COS({0})", "The cosine of x radians.", {.fold = unary<std::cos>}},
  {"cot", Standard, of_double, "1 / NULLIF(TAN({0}), 0)", "The cotangent of x radians."},
  {"degrees", Standard, of_double, "DEGREES({0})", "x radians in degrees.",
   {.unit = "deg", .fold = [](double x, double) { return x / degree; }}},
  {"exp", Standard, of_double, "EXP({0})", "e to the power x.",
   {.never_negative = true, .fold = unary<std::exp>}},
  {"floor", Standard, of_double, "FLOOR({0})", "The greatest whole number that is not above x.",
   {.unit = unit_of_arguments, .fold = unary<std::floor>}},
  {"in_unit", Standard, "(x DOUBLE, unit TEXT) -> DOUBLE", {}, "x [converted](language.md#conversion) to another unit."},
  {"ln", Extension, of_double, "LN({0})", "The natural logarithm.",
   {.fold = logarithm<std::log>, .sql_or_null = "CASE WHEN {0} > 0 THEN LN({0}) END"}},
  spelling("log", Standard, "ln"),
  {"log10", Standard, of_double, "LOG10({0})", "The logarithm to base 10.",
   {.fold = logarithm<std::log10>, .sql_or_null = "CASE WHEN {0} > 0 THEN LOG10({0}) END"}},
  {"mod", Standard, "(x NUMERIC, y NUMERIC) -> NUMERIC", "{0} % {1}", "The remainder of x / y, with the sign of x.",
   {.fold = std::fmod}},
  {"pi", Standard, "() -> DOUBLE", {}, "The number π."},
  {"power", Standard, "(x DOUBLE, y DOUBLE) -> DOUBLE", "POWER({0}, {1})", "x to the power y.",
   {.fold = [](double x, double y) { return x == 0 && y < 0 ? NAN : std::pow(x, y); },
    .sql_or_null = "CASE WHEN {0} > 0 OR ({1} = FLOOR({1}) AND {0} < 0) OR ({0} = 0 AND {1} >= 0) THEN POWER({0}, {1}) END"}},
  spelling("pow", Extension, "power"),
  {"radians", Standard, of_double, "RADIANS({0})", "x degrees in radians.",
   {.unit = "rad", .fold = [](double x, double) { return x * degree; }}},
  {"rand", Standard, "() -> DOUBLE | (ignored DOUBLE) -> DOUBLE", {}, "A fresh number from 0 to 1, for each row and each call.",
   {.same_as = "random"}},
  internal("random", "RAND(), with no argument.", {}, {.deterministic = false, .never_negative = true}),
  {"round", Standard, to_digits, {}, "x rounded as it is printed, with ties away from zero.", {.unit = unit_of_arguments}},
  {"sign", Extension, of_double, "SIGN({0})", "-1, 0 or 1."},
  {"sin", Standard, of_double, "SIN({0})", "The sine of x radians.", {.fold = unary<std::sin>}},
  {"sqrt", Standard, of_double, "SQRT({0})", "The square root.",
   {.never_negative = true, .fold = unary<std::sqrt>, .sql_or_null = "CASE WHEN {0} >= 0 THEN SQRT({0}) END"}},
  {"tan", Standard, of_double, "TAN({0})", "The tangent of x radians.", {.fold = unary<std::tan>}},
  {"truncate", Standard, to_digits, "TRUNC({0})", "x cut towards zero.", {.unit = unit_of_arguments}},

  // Choices. For GREATEST and LEAST, "or null" names an engine's form in which NULL gives NULL.
  {"coalesce", Standard, of_alike, "COALESCE({*, })", "The first value that is not NULL.",
   {.strict = false, .unit = unit_of_arguments}},
  {"greatest", Extension, of_alike, "GREATEST({*, })", "The greatest value that is not NULL.",
   {.strict = false, .unit = unit_of_arguments}},
  {"least", Extension, of_alike, "LEAST({*, })", "The least value that is not NULL.",
   {.strict = false, .unit = unit_of_arguments}},
  {"nullif", Extension, "(value ANY, other ANY) -> ANY", "NULLIF({0}, {1})", "The value, or NULL if it equals the other.",
   {.strict = false, .unit = unit_of_arguments}},

  // Text.
  {"concat", Extension, "(text TEXT, ...) -> TEXT", "{* || }", "The texts joined. Numbers become text."},
  {"index", Extension, "(text TEXT, needle TEXT) -> INTEGER", {}, "`POSITION`, with the arguments the other way round."},
  {"length", Extension, "(text TEXT) -> INTEGER", "CHAR_LENGTH({0})", "The number of characters."},
  spelling("char_length", Extension, "length"),
  {"lower", Standard, of_text, "LOWER({0})", "The text in lower case."},
  {"upper", Standard, of_text, "UPPER({0})", "The text in upper case."},
  {"position", Extension, "(needle TEXT, text TEXT) -> INTEGER", "POSITION({0} IN {1})",
   "The needle's first place, counted from 1, or else 0. Also `POSITION(needle IN text)`."},
  {"replace", Extension, "(text TEXT, old TEXT, new TEXT) -> TEXT", "REPLACE({0}, {1}, {2})", "The text with each old part replaced."},
  {"substring", Extension, "(text TEXT, start INTEGER) -> TEXT | (text TEXT, start INTEGER, length INTEGER) -> TEXT",
   "SUBSTR({0}, {1}, {2})", "Characters, counted from 1. Also `SUBSTRING(text FROM start FOR length)`."},
  {"trim", Extension, of_text, "TRIM({0})", "The text without its outer blanks."},
  {"ltrim", Extension, of_text, "LTRIM({0})", "The text without its leading blanks."},
  {"rtrim", Extension, of_text, "RTRIM({0})", "The text without its trailing blanks."},

  // Aggregates.
  {"avg", Standard, of_double, "AVG({distinct}{0}){over}", "A group's mean.", {.aggregate = true, .unit = unit_of_arguments}},
  {"count", Standard, "(value ANY) -> BIGINT", "COUNT({distinct}{0}){over}",
   "How many values of a group are not NULL. `COUNT(*)` counts its rows.", {.aggregate = true}},
  {"max", Standard, "(value ANY) -> ANY", "MAX({distinct}{0}){over}", "A group's greatest value.", {.aggregate = true, .unit = unit_of_arguments}},
  {"median", Extension, of_double, {}, "`PERCENTILE(x, 0.5)`.", {.aggregate = true}},
  {"min", Standard, "(value ANY) -> ANY", "MIN({distinct}{0}){over}", "A group's least value.", {.aggregate = true, .unit = unit_of_arguments}},
  {"percentile", Extension, "(x DOUBLE, share DOUBLE) -> DOUBLE", {},
   "The value below which this share of a group lies, from 0 to 1, interpolated linearly.", {.aggregate = true, .unit = unit_of_arguments}},
  {"stddev", Extension, of_double, "STDDEV_SAMP({distinct}{0}){over}", "The standard deviation of a sample.",
   {.aggregate = true, .unit = unit_of_arguments}},
  {"sum", Standard, "(x NUMERIC) -> NUMERIC", "SUM({distinct}{0}){over}", "A group's sum.", {.aggregate = true, .unit = unit_of_arguments}},
  {"variance", Extension, of_double, "VAR_SAMP({distinct}{0}){over}", "The variance of a sample.", {.aggregate = true}},

  // Functions that need a window.
  {"row_number", Extension, "() -> BIGINT", "ROW_NUMBER(){over}", "A row's place in its [window](analysis.md#windows), from 1.",
   {.needs_window = true}},
  {"rank", Extension, "() -> BIGINT", "RANK(){over}", "The same, where rows that tie share the place of the first.", {.needs_window = true}},
  {"dense_rank", Extension, "() -> BIGINT", "DENSE_RANK(){over}", "The same, with no gaps after a tie.", {.needs_window = true}},
  {"ntile", Extension, "(parts INTEGER) -> BIGINT", "NTILE({0}){over}", "Which of so many nearly equal parts the row is in, from 1.",
   {.needs_window = true}},
  {"lag", Extension, from_another_row, "LAG({0}, {1}){over}", "The value of an earlier row: by default the one before.",
   {.needs_window = true, .unit = unit_of_arguments}},
  {"lead", Extension, from_another_row, "LEAD({0}, {1}){over}", "The value of a later row: by default the next.",
   {.needs_window = true, .unit = unit_of_arguments}},

  // Times.
  {"add_days", Extension, "(time TIMESTAMP, days DOUBLE) -> TIMESTAMP", {}, "`time + days`, to the nearest microsecond."},
  {"days_between", Extension, "(earlier TIMESTAMP, later TIMESTAMP) -> DOUBLE", {}, "`later - earlier`, in days.", {.unit = "d"}},

  // Arrays.
  {"array", Extension, "(x DOUBLE, ...) -> ARRAY", {}, "An [array](analysis.md#arrays) of these numbers.", {.strict = false, .family = Arrays}},
  {"arr_avg", Extension, of_array, {}, "The mean of an array's elements that are not NULL.", of_elements},
  {"arr_stddev", Extension, of_array, {}, "Their standard deviation, as of a sample.", of_elements},
  {"arr_sum", Extension, of_array, {}, "Their sum.", of_elements},
  {"arr_min", Extension, "(array ARRAY) -> NUMERIC", {}, "The least of them.", of_elements},
  {"arr_max", Extension, "(array ARRAY) -> NUMERIC", {}, "The greatest of them.", of_elements},
  {"arr_count", Extension, "(array ARRAY) -> BIGINT", {}, "An array's length, NULLs included.", {.family = Arrays, .takes_nan = true}},
  {"arr_dot", Extension, "(a ARRAY, b ARRAY) -> DOUBLE", {}, "The scalar product; NULL if an element is, or if the lengths differ.",
   {.family = Arrays, .takes_nan = true}},
  {"arr_map", Extension, "(value DOUBLE, array ARRAY) -> ARRAY", {}, "The array of the value, with each element in turn for `x`.",
   {.strict = false, .family = Arrays, .has_lambda = true}},
  internal("subscript", "a[i]", {}, {.family = Arrays, .takes_nan = true}),
  internal("elements", "An array as the engine works on it. Its elements have the type of the NULL {1}.", {}, {.strict = false, .family = Arrays}),
  internal("array text", "The reverse, for an engine that holds arrays as text."),
  internal("element", "The x of ARR_MAP.", {}, {.strict = false, .takes_nan = true}),
  internal("count bins", "The array of how often {0} is each integer from 0 to under {1}.", {}, {.aggregate = true}),

  // Geometry.
  {"point", Standard, "(lon DOUBLE, lat DOUBLE) -> POINT", {}, "A position. Each [shape](geometry.md#shapes) may start with a frame.",
   {.family = Shapes}},
  {"circle", Standard, "(centre POINT, radius DOUBLE) -> CIRCLE", {}, "A circle. In any shape, `lon, lat` may stand for a point.",
   {.family = Shapes}},
  {"box", Standard, "(centre POINT, width DOUBLE, height DOUBLE) -> POLYGON", {}, "A box whose sides are great circles.", {.family = Shapes}},
  {"polygon", Standard, "(a POINT, b POINT, c POINT, ...) -> POLYGON", {}, "A polygon whose edges are great circles.", {.family = Shapes}},
  {"region", Standard, "(stcs TEXT) -> REGION", {}, "The shape that STC-S describes. It is also a [condition](geometry.md#region).",
   {.family = Shapes}},
  {"moc", Extension, "(ascii TEXT) -> REGION", {}, "A [MOC](geometry.md#mocs), such as `'3/1-5 4/99'`.", {.family = Shapes}},
  {"area", Standard, "(shape REGION) -> DOUBLE", {}, "Square degrees on the sphere.", {.family = Shapes, .unit = "deg**2"}},
  {"centroid", Standard, "(shape REGION) -> POINT", {}, "The point in the direction of the shape's mean vector.", {.family = Shapes}},
  {"contains", Standard, "(a REGION, b REGION) -> INTEGER", {}, "1 if all of a is in b, else 0.", {.family = Shapes}},
  {"intersects", Standard, "(a REGION, b REGION) -> INTEGER", {}, "1 if the shapes share a point, else 0.", {.family = Shapes}},
  {"coord1", Standard, "(p POINT) -> DOUBLE", {}, "A point's longitude.", {.family = Shapes, .unit = "deg"}},
  {"coord2", Standard, "(p POINT) -> DOUBLE", {}, "A point's latitude.", {.family = Shapes, .unit = "deg"}},
  {"coordsys", Standard, "(shape REGION) -> TEXT", {}, "The name of a shape's frame.", {.family = Shapes}},
  {"distance", Standard, "(a REGION, b REGION) -> DOUBLE | (lon1 DOUBLE, lat1 DOUBLE, lon2 DOUBLE, lat2 DOUBLE) -> DOUBLE", {},
   "The least angle between two shapes, in degrees.", {.family = Shapes, .unit = "deg"}},
  {"xmatch_limit", Extension, "(members INTEGER, share DOUBLE) -> DOUBLE", {},
   "The [limit](xmatch.md#choosing-a-limit) on `XMATCH` that keeps this share of true matches."},

  // From the IVOA's catalogue of user-defined functions.
  {"ivo_epoch_prop_pos", Ivoa,
   "(ra DOUBLE PRECISION, dec DOUBLE PRECISION, pmra DOUBLE PRECISION, pmdec DOUBLE PRECISION, "
   "ref_epoch DOUBLE PRECISION, out_epoch DOUBLE PRECISION) -> POINT | "
   "(ra DOUBLE PRECISION, dec DOUBLE PRECISION, parallax DOUBLE PRECISION, pmra DOUBLE PRECISION, pmdec DOUBLE PRECISION, "
   "radial_velocity DOUBLE PRECISION, ref_epoch DOUBLE PRECISION, out_epoch DOUBLE PRECISION) -> POINT", {},
   "A position [moved](xmatch.md#frames-and-epochs) to another epoch."},
  {"ivo_epoch_prop", Ivoa, to_epoch, {}, "The first six arguments at another epoch."},
  {"ivo_histogram", Ivoa, "(val DOUBLE PRECISION, lower DOUBLE PRECISION, upper DOUBLE PRECISION, nbins INTEGER) -> BIGINT[]", {},
   "A group's counts: below the limits or NULL, in each bin, and above them.", {.aggregate = true, .family = Arrays}},
  {"ivo_geom_transform", Ivoa, "(from_sys TEXT, to_sys TEXT, geo REGION) -> REGION", {},
   "The shape in another [frame](geometry.md#frames).", {.family = Shapes}},
  {"ivo_healpix_center", Ivoa, "(hpxOrder INTEGER, hpxIndex BIGINT) -> POINT", {}, "The centre of a HEALPix cell in the NESTED scheme."},
  {"ivo_healpix_index", Ivoa,
   "(hpxOrder INTEGER, p POINT) -> BIGINT | (hpxOrder INTEGER, long DOUBLE PRECISION, lat DOUBLE PRECISION) -> BIGINT", {},
   "The number of the HEALPix cell in the NESTED scheme, for orders 0 to 29.", {.family = Shapes}},
  {"ivo_hasword", Ivoa, "(haystack TEXT, needle TEXT) -> INTEGER", {}, "1 if the text has the word, in any letter case, else 0.",
   {.strict = false}},
  {"ivo_hashlist_has", Ivoa, "(hashlist TEXT, item TEXT) -> INTEGER", {},
   "1 if a list separated by `#` has the item, in any letter case, else 0.", {.strict = false}},
  {"ivo_nocasematch", Ivoa, "(value TEXT, pattern TEXT) -> INTEGER", {}, "1 if `value ILIKE pattern`, else 0.", {.strict = false}},
  {"ivo_interval_overlaps", Ivoa, "(l1 NUMERIC, h1 NUMERIC, l2 NUMERIC, h2 NUMERIC) -> INTEGER", {},
   "1 if the intervals overlap or touch, else 0.", {.strict = false}},
  {"ivo_string_agg", Ivoa, "(expression TEXT, delimiter TEXT) -> TEXT", {}, "A group's texts, joined in code-point order.",
   {.aggregate = true}},
  {"ivo_to_jd", Ivoa, "(d TIMESTAMP) -> DOUBLE PRECISION", {}, "The Julian date, in the time scale of the timestamp.", {.unit = "d"}},
  {"ivo_to_mjd", Ivoa, "(d TIMESTAMP) -> DOUBLE PRECISION", {}, "The modified Julian date, likewise.", {.unit = "d"}},
  {"ivo_hms_to_degrees", Ivoa, "(hms TEXT) -> DOUBLE PRECISION", {}, "The angle of `3:34:45.4`, `3h34m45.4s` or `033445.4`; NULL for other text."},
  {"ivo_dms_to_degrees", Ivoa, "(dms TEXT) -> DOUBLE PRECISION", {}, "The angle of `-0:15:00`, `-0d15m0s` or `-001500`; NULL for other text."},
  {"ivo_normal_random", Ivoa, "(mu DOUBLE PRECISION, sigma DOUBLE PRECISION) -> DOUBLE PRECISION", {},
   "A fresh number from a normal distribution."},

  // The Gaia archive's.
  {"gaia_healpix_index", Extension, "(hpxOrder INTEGER, source_id BIGINT) -> BIGINT", {},
   "The HEALPix cell that a Gaia source's id holds, for orders 0 to 12."},
  {"esdc_epoch_prop", Extension, to_epoch, {}, "`ivo_epoch_prop`, but it ends with the radial proper motion in mas/yr."},
  spelling("epoch_prop", Extension, "esdc_epoch_prop"),
  spelling("epoch_prop_pos", Extension, "ivo_epoch_prop_pos"),
  spelling("esdc_epoch_prop_pos", Extension, "ivo_epoch_prop_pos"),

  // Operators.
  internal("bit_and", "a & b", "{0} & {1}"),
  internal("bit_or", "a | b", "{0} | {1}"),
  internal("bit_xor", "a ^ b", "{0} ^ {1}"),
  internal("bit_not", "~a", "~{0}"),
  internal("shift_left", "a << b", "{0} << {1}"),
  internal("shift_right", "a >> b", "{0} >> {1}"),
  internal("like", "LIKE, of a pattern that Dialect::pattern_escapes has been applied to.", "{0} LIKE {1}"),
  internal("is true", "IS TRUE", "{0} IS TRUE", {.strict = false}),
  internal("ilike", "ILIKE, for a TAP service that has it."),

  // Matches, whose bound form compiler/match/match.h describes.
  internal("xmatch", "How far apart its members lie, in sigmas.", {}, {.family = Matches}),
  internal("group_match", "The match of a group's rows.", {}, {.aggregate = true, .family = Matches}),
  internal("with_dropouts", "A match and its drop-outs, until the binder has separated them.", {}, {.family = Matches}),
  internal("friends", "The key of GROUP BY XMATCH.", {}, {.family = Matches}),
  internal("ranked", "The value of BEST BY, and those that break its ties."),
  internal("member", "A member's position and error, and then any of the parts below."),
  internal("member_ellipse", "Member::ellipse"),
  internal("member_sums", "Member::sums"),
  internal("member_motion", "Member::motion"),
  internal("member_density", "Member::density"),
  internal("match_ra", "This and the next fifteen are the columns of INTO.", {}, {.unit = "deg"}),
  internal("match_dec", {}, {}, {.unit = "deg"}),
  internal("match_sigma", {}, {}, {.unit = "arcsec"}),
  internal("match_weight", {}, {}, {.unit = "rad**-2"}),
  internal("match_chi2", {}), internal("match_n", {}), internal("match_p_value", {}),
  internal("match_x", {}), internal("match_y", {}), internal("match_z", {}),
  internal("match_worst", {}), internal("match_log_bayes", {}), internal("match_log_odds", {}),
  internal("match_major", {}, {}, {.unit = "arcsec"}), internal("match_minor", {}, {}, {.unit = "arcsec"}),
  internal("match_angle", {}, {}, {.unit = "deg"}),

  // Positional joins.
  internal("separation", "Degrees between (lon1, lat1) and (lon2, lat2).", {}, {.never_negative = true, .family = Separations}),
  internal("near", "A hint that (lon1, lat1) and (lon2, lat2) lie within a radius. It adds no test.", {}, {.family = Separations}),
  internal("q3c key", "The cell under which Q3C indexes (lon, lat).", "q3c_ang2ipix({0}, {1})"),
  internal("q3c bound", "An end of one of the ranges of such cells around a centre.", "q3c_nearby_it({0}, {1}, {2}, {3})"),

  // The embedded engine's kernels, which compiler/sky/kernels.h describes. Most take the number of a workspace first.
  internal("sky add", "Keeps a row: its lon, lat and reach, and then its columns.", {}, {.strict = false, .takes_nan = true}),
  internal("sky link", "Puts two rows, by their numbers, in one group."),
  internal("sky offer", "Offers a pair for ONE TO ONE: its place in the order, and the numbers of its rows."),
  internal("sky taken", "Whether the pair at that place is kept."),
  internal("sky finish", "Readies a workspace, once the count {1} of its additions is known."),
  internal("sky near", "A list of the kept rows that may be within reach of a position.", {}, {.strict = false, .takes_nan = true}),
  internal("sky value", "Of the kept row {0}, the column at place {1}, which has the type of the NULL {2}.", {}, {.strict = false}),
  internal("sky group", "The least number in a row's group."),
  internal("sky distance", "The same as separation.", {}, {.never_negative = true, .takes_nan = true}),
  internal("sky covers", "Whether a polygon, with its boundary if {1} is 1, holds a unit vector.", {}, {.takes_nan = true}),
  internal("sky in moc", "Whether a MOC, given as a digest and as text, holds a position.", {}, {.takes_nan = true}),
  internal("sky shape", "A geometry::Question in a frame, about text. Another shape's text or a position may follow, and is the first of the two.",
           {}, {.takes_nan = true}),
  internal("sky each", "One row of the result for each of a list."),
  internal("sky any", "Whether a list has a row."),
  internal("sky or none", "A list, or for an empty one a list of one NULL."),
  internal("sky keys", "Values that sort together, with NULLs last.", {}, {.strict = false}),
  internal("sky lambda row", "The row of a list for which the next three compute {1}.", {}, {.strict = false}),
  internal("sky filter", "The rows of a list for which {1} holds.", {}, {.strict = false, .has_lambda = true}),
  internal("sky least", "Those for which the number {1} is least.", {}, {.strict = false, .has_lambda = true}),
  internal("sky first", "The one that is first by the keys {1}, or NULL.", {}, {.strict = false, .has_lambda = true}),

  // The rest are what dialects/rewrites/ make of the above. Where one has no SQL here and none in
  // the dialect, the rewrite does without it or the query is `cannot-express`.

  // Literals, and stored columns whose type is not ADQL's.
  internal("bigint literal", "An integer beyond 32 bits, where nothing beside it gives it a type."),
  internal("double literal", "A double, likewise."),
  internal("numbered random", "A random number, in SQL that differs with the whole number given."),
  internal("timestamp literal", "A timestamp, from ISO 8601 text.", "CAST({0} AS TIMESTAMP)"),
  internal("read bigint", "A stored decimal or unsigned integer as a BIGINT."),
  internal("read double", "A stored number as a double."),
  internal("read padded text", "A stored CHAR(n) without its padding."),
  internal("read timestamp", "A stored timestamp in its one spelling."),
  internal("read zoned timestamp", "A stored timestamp that may have a zone, in UTC."),
  internal("read array", "A stored list as the text that holds an array."),
  internal("read integer cell", "With the next two, reads a column into which SQLite may have let text."),
  internal("read double cell", {}), internal("read untyped cell", {}),
  internal("real as double", "A number of unknown type, in double precision if it is a REAL."),
  internal("large number", "A value of unknown type as a double, if a REAL may have rounded it; else perhaps NULL.", {}, {.strict = false}),
  internal("is real", "Whether a value of unknown type has single precision.", {}, {.strict = false}),

  // For an engine that stores NaN.
  internal("is nan", "Whether a number is NaN."),
  internal("unknown is nan", "The same for a value of any type.", {}, {.strict = false}),
  internal("is not nan", "The opposite."),
  internal("below nan", "The opposite, as a range that an index can serve."),
  internal("nan to null", "The number, or NULL for NaN."),

  // For an engine that has no integers from 2^63 up.
  internal("huge literal", "Such an integer, from its digits."),
  internal("huge to text", {}), internal("huge to double", {}),
  internal("refuse huge", "An integer, or an error if it is such a one."),

  // Arithmetic. A "number" may be an integer or a double: no schema says which.
  internal("checked integer", "An integer, or an error if it has overflowed."),
  internal("checked number", "The same for a number. {1} is a zero of the type that it should have."),
  internal("checked double", "A double, or an error if it has overflowed."),
  internal("add doubles", "With the next three, an operator that fails where the engine's own would give infinity."),
  internal("subtract doubles", {}), internal("multiply doubles", {}), internal("divide doubles", {}),
  internal("divide integers", "A quotient cut towards zero.", "{0} / {1}"),
  internal("divide numbers", "A quotient, cut if the zero {2} is an integer."),
  internal("divide any", "A quotient, cut if both operands are integers."),
  internal("divide sums", "The same, where a sum of integers has become a decimal."),
  internal("mod doubles", "The exact remainder of doubles."),
  internal("mod numbers", "The exact remainder of numbers."),
  internal("fail", "Stops the query with the message {0}. Naming the value {1} keeps it from being computed early.", {}, {.strict = false}),

  // Times.
  internal("to microseconds", "A timestamp as the integer of microseconds since 1970."),
  internal("from microseconds", "The reverse, for the years 1 to 9999."),

  // Casts. Text that is no value of the type gives NULL.
  internal("cast", "The engine's own CAST, to the name that Dialect::type_names has for the call's type."),
  internal("condition to integer", "1, 0 or NULL.", {}, {.strict = false}),
  internal("double to real", "The nearest single-precision number."),
  internal("double to digits", "Any text that reads back the same, for the numbers of a shape."),
  internal("integer to text", {}, "CAST({0} AS VARCHAR)"),
  internal("real to text", {}), internal("double to text", {}), internal("number to text", {}),
  internal("timestamp to text", {}), internal("unknown to text", {}),
  internal("text to integer", {}), internal("text to double", {}), internal("text to timestamp", {}),
  internal("unknown to integer", {}), internal("unknown to double", {}), internal("unknown to timestamp", {}),

  // Text. Dialect::Text says which engines need keys.
  internal("text hash", "An integer that is the same for equal texts, whatever their collations."),
  internal("text key", "A value that compares as the text does by code point."),
  internal("any key", "The same for a value that may not be text."),
  internal("literal key", "The same for a literal.", "{0}"),
  internal("trimmed key", "The same for text without its padding."),
  internal("text from key", "The text that a key was made of."),
  internal("stored text", "Computed text with the collation that a table's column should have."),
  internal("sort check", "A sort key that fails if the text is too long for the engine to sort."),
  internal("is text", "Whether a value of unknown type is text.", {}, {.strict = false}),
  internal("lower ascii", "LOWER of ASCII letters alone, for an engine whose own knows no others."),
  internal("has word", "Whether the text has an X with no letter beside it."),
  internal("remove", "The text {0} without any {1}, for an engine that has no empty text."),
  internal("substring to end", "SUBSTRING with no length.", "SUBSTR({0}, {1})"),
  internal("nullif timestamps", "NULLIF, where the engine's would drop a fraction of a second.", {}, {.strict = false}),

  // Aggregates and rows.
  internal("count rows", "COUNT(*)", "COUNT(*){over}", {.aggregate = true}),
  internal("sum integers", "A sum that stays a 64-bit integer.", "SUM({distinct}{0}){over}", {.aggregate = true}),
  internal("sum doubles", "A sum that fails where the engine's own would give infinity.", {}, {.aggregate = true}),
  internal("list", "A group's values as one, for an engine that cannot sort in an aggregate.", {}, {.aggregate = true}),
  internal("sorted list", "Such a list, sorted and joined by {1}."),
  internal("null rank", "A sort key that is 1 for NULL, else 0.", "CASE WHEN {0} IS NULL THEN 1 ELSE 0 END", {.strict = false}),
  internal("any order", "A sort key for where the syntax demands one and any order will do."),
  internal("row counter", "Numbers the rows of a temporary table, for an engine with no windows."),
  internal("computed once", "An item that the engine will not copy into the query around it.", {}, {.strict = false}),
  internal("uncached", "A true condition that keeps the engine from caching its subquery."),
};
// clang-format on

}  // namespace registry

using registry::function_registry;

}  // namespace adql
