#pragma once

#include <string>
#include <string_view>

#include "runtime/tables/common/binary.h"
#include "runtime/tables/common/cells.h"

// The cells of a VOTable's FIELD, in each serialisation.

namespace adql::votable {

struct Field {
  Column column;
  CellShape shape;
  Notation notation = Notation::Plain;
  Value null;  ///< The value or element that stands for NULL, if there is one.
  std::string id;
  std::string ref;
  /// The length that precedes a binary array is multiplied by this to give its primitives.
  std::size_t length_unit = 1;
  bool wanted = true;
};

/// These return false if the cell is not a value of the field, and then leave its text in `cell`.
bool decode_text(const Field& field, std::string_view text, Value& cell);
/// `count` primitives. Only BINARY2 tells the empty string from NULL.
bool decode_binary(const Field& field, const char* bytes, std::size_t count, bool empty_is_null,
                   Value& cell);

/// Reads the `null` of a VALUES element; NULL if it is no value of the field.
Value decode_null(Field field, std::string_view text);

void encode_text(const Field& field, const Value& cell, std::string& out);
void encode_binary(const Field& field, const Value& cell, std::string& out);

}  // namespace adql::votable
