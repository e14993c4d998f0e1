#include "runtime/tables/votable/fields.h"

#include <algorithm>
#include <charconv>
#include <codecvt>
#include <locale>

#include "base/text.h"
#include "schema/xml/xml.h"

namespace adql::votable {
namespace {

using Utf16Converter = std::wstring_convert<std::codecvt_utf8_utf16<char16_t>, char16_t>;

std::string from_utf16(const char* bytes, std::size_t count) {
  std::u16string wide(count, 0);
  for (std::size_t i = 0; i < count; ++i) wide[i] = load_big_endian<char16_t>(bytes + 2 * i);
  thread_local Utf16Converter converter("\xff", u"\ufffd");  // "\xff" is no UTF-8, so is refused.
  return converter.to_bytes(wide);
}

std::u16string to_utf16(const std::string& text) {
  thread_local Utf16Converter converter("\xff", u"\ufffd");
  return converter.from_bytes(text);
}

Type element_type(Primitive primitive) {
  if (primitive <= Primitive::Bit) return Type::Boolean;
  if (primitive <= Primitive::Long) return Type::BigInt;
  return primitive == Primitive::Float ? Type::Real : Type::Double;
}

bool parse_element(std::string_view text, Primitive primitive, Value& element) {
  const Type type = element_type(primitive);
  if (parse_cell(text, type, Notation::Plain, element)) return true;
  text = trim(text);
  if (type != Type::BigInt || !equal_ignoring_case(text.substr(0, 2), "0x")) return false;
  if (text.size() > 2 + 2 * size_in_bytes(primitive, 1)) return false;
  std::uint64_t bits = 0;
  const auto [end, error] = std::from_chars(text.data() + 2, text.data() + text.size(), bits, 16);
  std::string bytes;
  append_big_endian(bytes, bits);
  element = load_number(&bytes[8 - size_in_bytes(primitive, 1)], primitive, 0);
  return error == std::errc() && end == text.data() + text.size();
}

bool decode_array(const Field& field, std::string_view text, Value& cell) {
  ArrayText array(element_type(field.shape.primitive), field.null);
  Value element;
  for (const std::string_view word : split_words(text)) {
    // Bits need no blanks between them.
    const std::size_t step = field.shape.primitive == Primitive::Bit ? 1 : word.size();
    for (std::size_t i = 0; i < word.size(); i += step) {
      if (!parse_element(word.substr(i, step), field.shape.primitive, element)) return false;
      array.add(element);
    }
  }
  cell = array.finish();
  return true;
}

bool finish_cell(const Field& field, bool is_decoded, std::string_view text, Value& cell) {
  if (!is_decoded) {
    set_text(cell, text);
  } else if (is_missing(cell) || (!is_null(field.null) && cell == field.null)) {
    cell = std::monostate{};
  }
  return is_decoded;
}

bool decode_characters(const Field& field, std::string_view text, bool empty_is_null, Value& cell) {
  std::string strings;  // In an array of them, a NUL ends only one.
  if (field.shape.has_several_axes) text = strings = replace_all(text, {"\0", 1}, " ");
  text = text.substr(0, text.find('\0'));
  if (!field.shape.varies || field.shape.has_several_axes)
    text = text.substr(0, text.find_last_not_of(' ') + 1);
  if (text.empty() && (empty_is_null || field.column.type != Type::Text)) {
    cell = std::monostate{};
    return true;
  }
  return finish_cell(field, parse_cell(text, field.column.type, field.notation, cell), text, cell);
}

void encode_characters(const Field& field, const Value& cell, std::string& out) {
  std::string text;
  append_cell(text, cell, field.column.type);
  if (field.shape.primitive == Primitive::Char) {
    append_big_endian(out, static_cast<std::uint32_t>(text.size()));
    out += text;
    return;
  }
  const std::u16string wide = to_utf16(text);
  append_big_endian(out, static_cast<std::uint32_t>(wide.size()));
  for (const char16_t unit : wide) append_big_endian(out, unit);
}

/// For an array of integers, in which the field's null value replaces each missing element.
void encode_integers(const Field& field, const Value& cell, std::string& out) {
  std::string bytes;
  const std::size_t count = append_numbers(bytes, cell, field.shape, field.column);
  for (std::size_t i = 0; i < count; ++i) {
    if (i > 0) out += ' ';
    append_cell(out, load_number(bytes.data(), field.shape.primitive, i), Type::BigInt);
  }
}

void encode_xml_text(const Field& field, const std::string& text, std::string& out) {
  const auto is_plain = [](char c) {
    return c >= ' ' && c <= '~' && c != '<' && c != '>' && c != '&';
  };
  if (std::ranges::all_of(text, is_plain)) {
    out += text;
    return;
  }
  const auto is_forbidden = [](unsigned char c) {
    return c < ' ' && c != '\t' && c != '\n' && c != '\r';
  };
  if (std::ranges::any_of(text, is_forbidden) || text.find("\ufffe") != std::string::npos ||
      text.find("\uffff") != std::string::npos) {
    fail_to_store(text, field.column, "XML cannot hold control characters");
  }
  out += escape_xml(text);
}

}  // namespace

bool decode_text(const Field& field, std::string_view text, Value& cell) {
  if (field.shape.is_text()) return decode_characters(field, text, true, cell);
  const bool is_decoded = field.shape.is_scalar() ? parse_element(text, field.shape.primitive, cell)
                                                  : decode_array(field, text, cell);
  return finish_cell(field, is_decoded, text, cell);
}

bool decode_binary(const Field& field, const char* bytes, std::size_t count, bool empty_is_null,
                   Value& cell) {
  const Primitive primitive = field.shape.primitive;
  if (primitive == Primitive::Char) {
    return decode_characters(field, {bytes, count}, empty_is_null, cell);
  }
  if (primitive == Primitive::UnicodeChar) {
    return decode_characters(field, from_utf16(bytes, count), empty_is_null, cell);
  }
  if (field.shape.is_scalar()) {
    // Writers disagree about which bit of its byte a lone bit is.
    cell =
        primitive == Primitive::Bit ? std::int64_t{*bytes != 0} : load_number(bytes, primitive, 0);
  } else {
    ArrayText array(element_type(field.shape.primitive), field.null);
    for (std::size_t i = 0; i < count; ++i) array.add(load_number(bytes, primitive, i));
    cell = array.finish();
  }
  return finish_cell(field, true, {}, cell);
}

Value decode_null(Field field, std::string_view text) {
  if (!field.shape.is_text()) field.shape = {field.shape.primitive};
  Value null;
  return decode_text(field, text, null) ? null : Value();
}

void encode_text(const Field& field, const Value& cell, std::string& out) {
  if (const auto* text = std::get_if<std::string>(&cell)) {
    if (!is_null(field.null)) return encode_integers(field, cell, out);
    encode_xml_text(field, *text, out);
  } else if (field.column.type == Type::Boolean && !is_null(cell)) {
    append_number(out, cell, Primitive::Boolean, field.column);
  } else {
    append_cell(out, cell, field.column.type);
  }
}

void encode_binary(const Field& field, const Value& cell, std::string& out) {
  const CellShape& shape = field.shape;
  if (shape.is_scalar() && field.column.type != Type::Opaque)
    return append_number(out, cell, shape.primitive, field.column);
  if (shape.is_text()) return encode_characters(field, cell, out);
  std::string numbers;
  const std::size_t count = append_numbers(numbers, cell, shape, field.column);
  if (shape.varies) append_big_endian(out, static_cast<std::uint32_t>(count / shape.count));
  out += numbers;
}

}  // namespace adql::votable
