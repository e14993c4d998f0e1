#include "runtime/tables/fits/header.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "runtime/tables/common/angles.h"
#include "runtime/tables/common/binary.h"
#include "runtime/tables/common/ecsv_header.h"
#include "runtime/tables/common/frames.h"
#include "runtime/tables/fits/escapes.h"

namespace adql::fits {
namespace {

Type element_type(int code) {
  switch (code) {
    case TSTRING: return Type::Text;
    case TBIT:
    case TLOGICAL: return Type::Boolean;
    case TBYTE:
    case TSBYTE:
    case TSHORT: return Type::SmallInt;
    case TUSHORT:
    case TINT:
    case TLONG: return Type::Integer;
    case TUINT:
    case TULONG:
    case TLONGLONG:
    case TULONGLONG: return Type::BigInt;
    case TFLOAT:
    case TCOMPLEX: return Type::Real;
    default: return Type::Double;
  }
}

std::size_t count_in(std::string_view text, std::int64_t most) {
  return static_cast<std::size_t>(
      std::clamp<std::int64_t>(parse_integer(text).value_or(0), 0, most));
}

/// VOTable's arraysize for a cell. TDIM too lists the fastest axis first, as in "(3,2)".
std::string array_size(const Field& field, std::string axes) {
  if (field.varies) return "*";
  std::erase_if(axes, [](char c) { return c == '(' || c == ')' || c == ' '; });
  axes = replace_all(axes, ",", "x");
  if (field.numbers_per_element() == 2) axes.insert(0, "2x");
  const std::size_t count = field.repeat * field.numbers_per_element();
  const auto shape = cell_shape("int", axes);
  const bool fits = field.has_several_axes && shape && !shape->varies && shape->count == count;
  return fits ? axes : std::to_string(count);
}

Field read_field(const File& file, int number, bool is_ascii) {
  const auto own = [&](const char* name) {
    return file.keyword(fmt::format("{}{}", name, number));
  };
  Field field{.column = {.name = own("TTYPE"),
                         .unit = unescape(own("TUNIT")),
                         .ucd = unescape(own("TUCD")),
                         .description = unescape(own("TCOMM")),
                         .frame = own("TFRAM")},
              .number = number,
              .has_several_axes = own("TDIM").find(',') != std::string::npos,
              .scale = parse_double(replace_all(own("TSCAL"), "D", "E")).value_or(1),
              .zero = parse_double(replace_all(own("TZERO"), "D", "E")).value_or(0)};
  int stored = 0;
  LONGLONG repeat = 0;
  LONGLONG width = 0;
  file.call(fits_get_coltypell, number, &stored, &repeat, &width);
  file.call(fits_get_eqcoltypell, number, &field.code, nullptr, nullptr);
  field.varies = stored < 0;
  field.has_nans = is_floating(element_type(std::abs(stored)));
  field.code = std::abs(field.code);
  // CFITSIO would scale small numbers in single precision, and round large ones as integers.
  const bool is_scaled = (field.scale != 1 || field.zero != 0) && field.code != TSTRING;
  const bool is_inexact = field.code == TFLOAT || (is_scaled && is_ascii) ||
                          (std::abs(stored) == TLONGLONG && field.code == TLONGLONG);
  if (is_inexact && (is_scaled || is_ascii)) field.code = TDOUBLE;
  field.element = element_type(field.code);
  field.repeat = static_cast<std::size_t>(is_ascii ? width : repeat);
  if (is_ascii) {
    if (field.element == Type::Integer && width > 9) field.element = Type::BigInt;
    const std::string form = own("TFORM");
    field.start = std::max<std::size_t>(count_in(own("TBCOL"), most_row_bytes), 1);
    field.decimals = count_in(form.substr(form.find('.') + 1), 100);
    field.null = own("TNULL");
  }

  VotableType type = votable_type({.type = field.element});
  if (field.element != Type::Text && !is_ascii && !field.is_scalar()) {
    type.arraysize = array_size(field, own("TDIM"));
  }
  type.xtype = own("TXTYP");
  set_votable_type(field.column, type);
  if (field.element == Type::Text && field.has_several_axes && !field.varies) {
    const std::string sizes = array_size(field, own("TDIM"));
    for (const std::string_view size : split_words(sizes, "x"))
      field.text_axes.push_back(count_in(size, most_row_bytes));
    // Some programs give a plain string an axis of length 1.
    if (field.text_axes[0] == field.repeat) field.text_axes.clear();
    if (!field.text_axes.empty()) field.column.array_type = json_text;
  }
  field.notation = adopt_sexagesimal_unit(field.column, type.xtype);
  return field;
}

/// The standard has an equinox before 1984 imply FK4, and a later one FK5. That of 2000 is left
/// to the columns, whose frame is now far more often ICRS.
std::string read_frame(const File& file) {
  std::string system = file.keyword("RADESYS");
  if (system.empty()) system = file.keyword("RADECSYS");
  const std::string equinox = replace_all(file.keyword("EQUINOX"), "D", "E");
  const double year = parse_year(equinox).value_or(2000);
  if (system.empty() && year != 2000) system = year < 1984 ? "FK4" : "FK5";
  return frame_of_system(system, equinox);
}

/// astropy keeps UCDs, frames and masks in an ECSV header, folded into COMMENT cards.
EcsvHeader read_astropy_notes(const File& file) {
  std::string yaml;
  bool is_inside = false;
  for (const std::string& line : file.comments()) {
    if (line.ends_with("-ASTROPY-SERIALIZED-COLUMNS--")) {
      is_inside = line.starts_with("--BEGIN");
    } else if (is_inside) {
      yaml += line.ends_with('\\') ? line.substr(0, line.size() - 1) : line + '\n';
    }
  }
  try {
    return parse_ecsv_header(yaml, {});
  } catch (const Error&) {
    return {};  // Other programs rewrap comments.
  }
}

}  // namespace

Header read_header(const File& file) {
  int width = 0;
  LONGLONG rows = 0;
  LONGLONG data_start = 0;
  file.call(fits_get_num_cols, &width);
  file.call(fits_get_num_rowsll, &rows);
  file.call(fits_get_hduaddrll, nullptr, &data_start, nullptr);
  const EcsvHeader notes = read_astropy_notes(file);
  Header header{
      .masks = notes.masks,
      .name = unescape(file.keyword("EXTNAME")),
      .frame = read_frame(file),
      .row_count = static_cast<std::size_t>(rows),
      .row_bytes = static_cast<std::size_t>(parse_integer(file.keyword("NAXIS1")).value_or(0))};
  if (width == 0 || header.row_bytes == 0 || header.row_bytes > most_row_bytes) {
    file.fail("bad-table"_code,
              fmt::format("the table's rows are {} bytes long", header.row_bytes));
  }
  if (header.row_count > (file.size() - static_cast<std::size_t>(data_start)) / header.row_bytes) {
    file.fail("bad-table"_code, fmt::format("the FITS file is cut short of its {} rows", rows));
  }
  const bool is_ascii = file.is_ascii();
  for (int number = 1; number <= width; ++number) {
    Column& column = header.fields.emplace_back(read_field(file, number, is_ascii)).column;
    const auto noted = std::ranges::find(notes.columns, column.name, &Column::name);
    if (noted == notes.columns.end()) continue;
    if (column.frame.empty()) column.frame = noted->frame;
    if (column.ucd.empty()) column.ucd = noted->ucd;
    if (column.description.empty()) column.description = noted->description;
  }
  return header;
}

}  // namespace adql::fits
