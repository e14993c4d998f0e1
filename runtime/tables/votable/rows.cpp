#include "runtime/tables/votable/rows.h"

#include <fmt/core.h>

#include "runtime/tables/common/format.h"

namespace adql::votable {

RowDecoder::RowDecoder(std::vector<Field> fields, MakeError make_error)
    : fields_(std::move(fields)), make_error_(std::move(make_error)) {}

bool RowDecoder::take(Row& row) {
  if (taken_ == ready_) return false;
  row.swap(rows_[taken_++]);
  if (taken_ == ready_) {
    if (ready_ < rows_.size()) rows_[0].swap(rows_[ready_]);  // It may be half filled.
    taken_ = ready_ = 0;
  }
  return true;
}

Row& RowDecoder::open_row() {
  if (ready_ == rows_.size()) rows_.emplace_back();
  rows_[ready_].resize(fields_.size());
  return rows_[ready_];
}

void RowDecoder::add_cell(std::string_view text) {
  const std::size_t column = cells_++;
  if (column >= fields_.size()) return;
  Value& cell = open_row()[column];
  if (!fields_[column].wanted) {
    cell = std::monostate{};
  } else if (!decode_text(fields_[column], text, cell)) {
    fail_at_cell(column);
  }
}

void RowDecoder::end_row() {
  if (cells_ != fields_.size()) {
    throw make_error_("bad-row"_code,
                      fmt::format("row {} has {} cells, but the table has {} fields", row_number_,
                                  cells_, fields_.size()));
  }
  cells_ = 0;
  ++ready_;
  ++row_number_;
}

void RowDecoder::add_base64(std::string_view text, bool has_null_flags) {
  if (!base64_.decode(text, bytes_))
    throw make_error_("bad-table"_code, "the base64 data is damaged");
  std::string_view rest = bytes_;
  while (rest.size() >= needed_) {
    needed_ = decode_row(rest, has_null_flags);
    if (needed_ == 0 || needed_ > most_row_bytes) {
      throw make_error_("bad-row"_code,
                        fmt::format("row {} claims to be {} bytes long", row_number_, needed_));
    }
    if (needed_ > rest.size()) break;
    rest.remove_prefix(needed_);
    needed_ = 1;
    ++ready_;
    ++row_number_;
  }
  bytes_.erase(0, bytes_.size() - rest.size());
}

std::size_t RowDecoder::decode_row(std::string_view bytes, bool has_null_flags) {
  Row& row = open_row();
  std::size_t at = has_null_flags ? size_in_bytes(Primitive::Bit, fields_.size()) : 0;
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    const Field& field = fields_[i];
    std::size_t count = field.shape.count;
    if (field.shape.varies) {
      at += 4;
      if (at > bytes.size()) return at;
      count = field.length_unit * load_big_endian<std::uint32_t>(&bytes[at - 4]);
    }
    const std::size_t first = at;
    at += size_in_bytes(field.shape.primitive, count);
    if (at > bytes.size()) return at;
    const bool is_flagged =
        has_null_flags && (static_cast<unsigned char>(bytes[i / 8]) & (0x80U >> (i % 8))) != 0;
    if (is_flagged || !field.wanted) {
      row[i] = std::monostate{};
    } else if (!decode_binary(field, bytes.data() + first, count, !has_null_flags, row[i])) {
      fail_at_cell(i);
    }
  }
  return at;
}

void RowDecoder::check_whole() const {
  if (bytes_.empty()) return;
  throw make_error_("bad-row"_code, fmt::format("the data stops inside row {}", row_number_));
}

void RowDecoder::fail_at_cell(std::size_t column) {
  const auto& text = std::get<std::string>(open_row()[column]);
  throw make_error_("bad-cell"_code, fmt::format("in row {}, {}", row_number_,
                                                 describe_bad_cell(text, fields_[column].column)));
}

}  // namespace adql::votable
