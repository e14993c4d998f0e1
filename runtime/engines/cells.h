#pragma once

#include <string>
#include <string_view>

#include "adql/runtime/rows/rows.h"

// Turning what an engine sends into the one form that each type's values have.

namespace adql {

/// An integer if the text is a whole number of 64 bits, else a double; text if it is no number.
Value parse_decimal(std::string_view text);

/// Appends an integer or a double, in the fewest digits that read back the same.
void append_number(std::string& text, const Value& number);

/// Bytes as an array of numbers.
std::string spell_bytes(std::string_view bytes);

/// PostgreSQL's "{{1,2},{NULL,4}}" becomes "1 2 NaN 4".
std::string flatten_array(std::string_view text);

/// Sets a cell to text, keeping its storage if it was text before.
void assign_text(Value& cell, std::string_view text);

/// Makes `cell` a value of the column's type. Throws Error if it is too large or of another kind.
void conform(Value& cell, const Column& column);
void conform(Array& cells, std::size_t rows, const Column& column);

[[noreturn]] void throw_overflow(const Column& column);

}  // namespace adql
