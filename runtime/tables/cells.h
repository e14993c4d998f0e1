#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/value.h"
#include "schema/catalog.h"

// Cells as text, for every format that has them so.

namespace adql {

/// How a column's numbers are written. Both kinds of sexagesimal angle are read as degrees.
enum class Notation { Plain, DecimalComma, HoursMinutesSeconds, DegreesMinutesSeconds };

std::optional<std::int64_t> parse_integer(std::string_view text);
std::optional<double> parse_double(std::string_view text);
/// Reads "10:42:44.3", "10 42 44.3", "10h42m44.3s" or "+41°16′08″" as degrees. A letter or a
/// degree sign overrules `in_hours`.
std::optional<double> parse_sexagesimal(std::string_view text, bool in_hours);
/// If a text column's unit is "h:m:s" or "d:m:s", makes it one of degrees and says which.
Notation adopt_sexagesimal_unit(Column& column);

/// Whether this is how people write a missing number: "NaN", "null", "n/a", "--"...
bool is_missing_number(std::string_view text);

/// Returns false if `text` is no value of that type. A missing number is NULL.
bool parse_cell(std::string_view text, Type type, Notation notation, Value& cell);
/// Why parse_cell() returned false.
std::string describe_bad_cell(std::string_view text, const Column& column);
/// Reuses the cell's memory.
void set_text(Value& cell, std::string_view text);
/// NaN becomes NULL.
void set_double(Value& cell, double value);

/// The shortest text that reads back the same, in single precision for Type::Real.
void append_double(std::string& out, double value, Type type = Type::Double);
void append_integer(std::string& out, std::int64_t value);
/// Appends nothing for NULL.
void append_cell(std::string& out, const Value& cell, Type type);
/// NaN counts as NULL.
bool is_missing(const Value& cell);

/// The elements of an array or a shape.
std::vector<std::string_view> split_words(std::string_view text);

/// Whether it is UTF-8 with no NUL, which is what every engine can hold.
bool is_valid_text(std::string_view text);
std::string_view without_byte_order_mark(std::string_view text);
/// Quoted, and cut short if long, for a message.
std::string quote_cell(std::string_view text);

}  // namespace adql
