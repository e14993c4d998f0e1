#include "runtime/tables/fits/cells.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <span>
#include <type_traits>

#include "base/text.h"

namespace adql::fits {
namespace {

template <typename Stored, typename Cell>
void read_as(int code, const File& file, const Field& field, LONGLONG row, LONGLONG count,
             std::vector<Value>& cells) {
  std::vector<Stored> values(static_cast<std::size_t>(count) * field.numbers_per_element());
  std::vector<char> nulls(values.size());
  int any_null = 0;
  if (field.has_nans || code == TBIT) {
    // Asked about nulls, CFITSIO would take infinities for them and flush tiny numbers to zero.
    file.call(fits_read_col, code, field.number, row, 1, count, nullptr, values.data(), &any_null);
  } else {
    file.call(fits_read_colnull, code, field.number, row, 1, count, values.data(), nulls.data(),
              &any_null);
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    if constexpr (std::is_same_v<Cell, std::uint64_t>) {
      cells.push_back(from_unsigned(values[i]));
    } else if constexpr (std::is_same_v<Stored, unsigned char>) {
      cells.emplace_back(Cell{values[i] != 0});
    } else {
      cells.emplace_back(static_cast<Cell>(values[i]));
    }
    if (nulls[i] != 0 || is_missing(cells.back())) cells.back() = std::monostate{};
  }
}

/// Appends `count` numbers, which go on into the following rows if the column is scalar.
void read_numbers(const File& file, const Field& field, LONGLONG row, LONGLONG count,
                  std::vector<Value>& cells) {
  if (count == 0) return;
  if (field.element == Type::Boolean) {
    read_as<unsigned char, std::int64_t>(field.code, file, field, row, count, cells);
  } else if (field.is_huge) {
    read_as<ULONGLONG, std::uint64_t>(TULONGLONG, file, field, row, count, cells);
  } else if (is_integer(field.element)) {
    read_as<LONGLONG, std::int64_t>(TLONGLONG, file, field, row, count, cells);
  } else {
    read_as<double, double>(field.numbers_per_element() == 2 ? TDBLCOMPLEX : TDOUBLE, file, field,
                            row, count, cells);
  }
}

LONGLONG elements_in_cell(const File& file, const Field& field, LONGLONG row) {
  auto count = static_cast<LONGLONG>(field.repeat);
  if (!field.varies) return count;
  file.call(fits_read_descriptll, field.number, row, &count, nullptr);
  if (static_cast<std::size_t>(count) > std::min(file.size() * 8, most_row_bytes / 8)) {
    file.fail("bad-row"_code, fmt::format("row {} claims an array of {} elements", row, count));
  }
  return count;
}

Value read_array(const File& file, const Field& field, LONGLONG row) {
  std::vector<Value> elements;
  read_numbers(file, field, row, elements_in_cell(file, field, row), elements);
  if (field.is_scalar()) return elements[0];
  ArrayText array(field.element);
  for (const Value& element : elements) array.add(element);
  return array.finish();
}

std::string_view without_padding(std::string_view text) {
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

Value parsed(const File& file, const Field& field, LONGLONG row, std::string_view text) {
  Value cell;
  if (parse_cell(text, field.column.type, field.notation, cell)) return cell;
  file.fail("bad-cell"_code,
            fmt::format("in row {}, {}", row, describe_bad_cell(text, field.column)));
}

nlohmann::json nested_strings(std::string_view bytes, std::span<const std::size_t> axes) {
  if (axes.size() == 1) return without_padding(bytes.substr(0, bytes.find('\0')));
  const std::size_t part = bytes.size() / axes.back();
  nlohmann::json parts = nlohmann::json::array();
  for (std::size_t i = 0; i < axes.back(); ++i) {
    parts.push_back(nested_strings(bytes.substr(i * part, part), axes.first(axes.size() - 1)));
  }
  return parts;
}

/// Text ends at a NUL or before its blank padding. A NUL at the very start means NULL.
Value read_text(const File& file, const Field& field, LONGLONG row) {
  std::string bytes(static_cast<std::size_t>(elements_in_cell(file, field, row)), 0);
  if (bytes.empty()) return {};
  file.call(fits_read_col, TBYTE, field.number, row, 1, std::ssize(bytes), nullptr, bytes.data(),
            nullptr);
  if (!field.text_axes.empty()) {
    return nested_strings(bytes, field.text_axes)
        .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  }
  const std::string_view text = bytes.c_str();
  if (text.empty()) return {};
  return parsed(file, field, row, text.size() == bytes.size() ? without_padding(text) : text);
}

/// CFITSIO would read the numbers of an ASCII table with rounding errors, even the integers, and
/// take a blank for zero.
Value read_ascii(const File& file, const Field& field, LONGLONG row) {
  std::string text(field.repeat, ' ');
  file.call(fits_read_tblbytes, row, static_cast<LONGLONG>(field.start), std::ssize(text),
            reinterpret_cast<unsigned char*>(text.data()));
  if (trim(text).empty() || trim(text) == trim(field.null)) return {};
  if (field.element == Type::Text) return parsed(file, field, row, without_padding(text));
  std::string number = replace_all(to_upper(trim(text)), "D", "E");
  // As in Fortran, a number with no point has its last digits for decimals.
  const std::size_t first = number.find_first_of("0123456789");
  if (field.decimals > 0 && first != std::string::npos && number.find('.') == std::string::npos) {
    const std::size_t end = std::min(number.find('E', first), number.size());
    number.insert(first, field.decimals, '0');
    number.insert(end, ".");
  }
  Value cell = parsed(file, field, row, number);
  if (const auto* stored = std::get_if<double>(&cell))
    set_double(cell, *stored * field.scale + field.zero);
  return cell;
}

}  // namespace

void read_cells(const File& file, const Field& field, LONGLONG first, LONGLONG count,
                std::vector<Value>& cells) {
  cells.clear();
  const auto read = field.is_ascii()              ? read_ascii
                    : field.element == Type::Text ? read_text
                                                  : read_array;
  if (read == read_array && field.code != TBIT && field.is_scalar()) {
    return read_numbers(file, field, first, count, cells);
  }
  for (LONGLONG row = first; row < first + count; ++row) cells.push_back(read(file, field, row));
}

}  // namespace adql::fits
