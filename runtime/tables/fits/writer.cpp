#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <set>
#include <utility>

#include "base/text.h"
#include "runtime/tables/common/binary.h"
#include "runtime/tables/common/cells.h"
#include "runtime/tables/common/frames.h"
#include "runtime/tables/fits/escapes.h"
#include "runtime/tables/fits/fits.h"

namespace adql {
namespace {

constexpr std::size_t fits_block = 2880;
constexpr std::size_t fits_card = 80;

std::size_t padding_after(std::size_t size) {
  return (fits_block - size % fits_block) % fits_block;
}

class FitsHeader {
 public:
  void add(const std::string& keyword, const auto& value) {
    add_card(fmt::format("{:<8}= {:>20}", keyword, value));
  }

  /// Long text goes on in CONTINUE cards.
  void add_text(const std::string& keyword, std::string_view text) {
    if (text.empty()) return;
    std::string card = fmt::format("{:<8}= '", keyword);
    for (const char c : fits::escape(text)) {
      if (card.size() >= fits_card - 4) add_card(std::exchange(card, "CONTINUE  '") + "&'");
      card.append(c == '\'' ? 2 : 1, c);
    }
    add_card(fmt::format("{:<19}'", card));
  }

  std::string finish() {
    add_card("END");
    return cards_.append(padding_after(cards_.size()), ' ');
  }

 private:
  void add_card(const std::string& card) { cards_ += fmt::format("{:<{}}", card, fits_card); }

  std::string cards_;
};

/// A column, and what the header must say of all its cells.
struct FitsField {
  Column column;
  VotableType type;
  CellShape shape;
  std::size_t most_bytes = 0;
  bool has_null = false;
  /// TNULL will be the least integer that no cell has. These are the ones near it that cells have.
  std::set<std::int64_t> lowest;

  /// False for an array, even of one number.
  bool is_scalar() const { return shape.is_scalar() && column.type != Type::Opaque; }
  bool is_integer() const {
    return is_scalar() && shape.primitive >= Primitive::Short && shape.primitive <= Primitive::Long;
  }
  bool uses_heap() const { return shape.varies && !shape.is_text(); }
  std::size_t width() const {
    if (uses_heap()) return 16;
    return shape.is_text() ? std::max<std::size_t>(most_bytes, 1)
                           : size_in_bytes(shape.primitive, shape.count);
  }
  std::int64_t least() const {
    return std::numeric_limits<std::int64_t>::min() >> (64 - 8 * width());
  }
  std::int64_t null() const {
    std::int64_t value = least();
    while (lowest.contains(value)) ++value;
    return value;
  }
  std::string form() const {
    const char letter = "LXBIJKEDAA"[static_cast<std::size_t>(shape.primitive)];
    if (uses_heap())
      return fmt::format("1Q{}({})", letter, most_bytes / size_in_bytes(shape.primitive, 1));
    return fmt::format("{}{}", shape.is_text() ? width() : shape.count, letter);
  }
};

/// A FITS header gives the number of rows and the width of text, so rows wait in a temporary file,
/// each cell after its length. Nothing is ever written out of order, so any sink will do.
class FitsWriter final : public TableWriter {
 public:
  FitsWriter(std::unique_ptr<ByteSink> sink, Table table)
      : sink_(std::move(sink)), table_(std::move(table)) {
    if (table_.columns.size() > 999) {
      throw Error("unwritable-value"_code, "a FITS table cannot have more than 999 columns",
                  "select fewer, or write VOTable or ECSV");
    }
    name_columns(table_.columns);
    for (const Column& column : table_.columns) {
      if (fits::escape(column.name) != column.name || column.name.ends_with(' ')) {
        throw Error("unwritable-value"_code,
                    fmt::format("FITS cannot hold the column name {}", quote_cell(column.name)),
                    "give it an ASCII name with AS, or write VOTable or ECSV");
      }
      const VotableType type =
          column.type == Type::HugeInt ? VotableType{"long"} : stored_type(column);
      fields_.push_back(
          {column, type, cell_shape(type.datatype, type.arraysize).value_or(CellShape{})});
    }
  }

  void write(const Row& row) override {
    row_.clear();
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      cell_.clear();
      if (fields_[i].column.type == Type::HugeInt && !is_null(row[i])) {
        encode(fields_[i], less_unsigned_zero(row[i]));
      } else {
        encode(fields_[i], row[i]);
      }
      const bool is_absent =
          is_missing(row[i]) && (fields_[i].is_integer() || fields_[i].shape.is_text());
      append_big_endian(row_, is_absent ? absent : static_cast<std::uint32_t>(cell_.size()));
      if (!is_absent) row_ += cell_;
    }
    append_big_endian(rows_.buffer(), static_cast<std::uint32_t>(row_.size()));
    rows_.buffer() += row_;
    rows_.flush_if_full();
    ++row_count_;
  }

  void finish() override {
    rows_.close();
    heap_.close();
    std::size_t row_bytes = 0;
    for (const FitsField& field : fields_) row_bytes += field.width();
    sink_->write(primary_header() + table_header(row_bytes));
    write_rows();
    copy_bytes(*heap_file_->source(), *sink_);
    sink_->write(std::string(padding_after(row_bytes * row_count_ + heap_size_), 0));
    sink_->close();
  }

 private:
  static constexpr std::uint32_t absent = std::numeric_limits<std::uint32_t>::max();
  static constexpr std::int64_t candidate_nulls = 30'000;

  /// FITS stores an unsigned integer as a signed one, to which readers add TZERO.
  static constexpr std::uint64_t unsigned_zero = std::uint64_t{1} << 63U;

  static Value less_unsigned_zero(const Value& cell) {
    const auto* huge = std::get_if<std::uint64_t>(&cell);
    const auto number = huge ? *huge : static_cast<std::uint64_t>(std::get<std::int64_t>(cell));
    return static_cast<std::int64_t>(number - unsigned_zero);
  }

  void encode(FitsField& field, const Value& cell) {
    field.has_null |= is_missing(cell);
    if (field.shape.is_text()) {
      append_cell(cell_, cell, field.column.type);
      // Blanks at the end are padding, unless a NUL follows them.
      field.most_bytes = std::max(field.most_bytes, cell_.size() + (cell_.ends_with(' ') ? 1 : 0));
    } else if (field.is_scalar()) {
      append_number(cell_, cell, field.shape.primitive, field.column);
      const auto* integer = field.is_integer() ? std::get_if<std::int64_t>(&cell) : nullptr;
      if (integer != nullptr && *integer < field.least() + candidate_nulls)
        field.lowest.insert(*integer);
    } else {
      const std::size_t count = append_numbers(cell_, cell, field.shape, field.column);
      if (field.uses_heap()) move_to_heap(field, count);
    }
  }

  void move_to_heap(FitsField& field, std::uint64_t count) {
    const std::uint64_t offset = heap_size_;
    field.most_bytes = std::max(field.most_bytes, cell_.size());
    heap_size_ += cell_.size();
    heap_.buffer() += cell_;
    heap_.flush_if_full();
    cell_.clear();
    append_big_endian(cell_, count);
    append_big_endian(cell_, offset);
  }

  static std::string primary_header() {
    FitsHeader header;
    header.add("SIMPLE", "T");
    header.add("BITPIX", 8);
    header.add("NAXIS", 0);
    header.add("EXTEND", "T");
    return header.finish();
  }

  std::string table_header(std::size_t row_bytes) const {
    FitsHeader header;
    header.add_text("XTENSION", "BINTABLE");
    header.add("BITPIX", 8);
    header.add("NAXIS", 2);
    header.add("NAXIS1", row_bytes);
    header.add("NAXIS2", row_count_);
    header.add("PCOUNT", heap_size_);
    header.add("GCOUNT", 1);
    header.add("TFIELDS", fields_.size());
    for (std::size_t i = 0; i < fields_.size(); ++i)
      describe(fields_[i], std::to_string(i + 1), header);
    header.add_text("EXTNAME", table_.name);
    describe_frame(header);
    return header.finish();
  }

  static void describe(const FitsField& field, const std::string& number, FitsHeader& header) {
    header.add_text("TTYPE" + number, field.column.name);
    header.add_text("TFORM" + number, field.form());
    const bool is_array_of_one = field.shape.is_scalar() && !field.is_scalar();
    if (is_array_of_one ||
        (field.shape.has_several_axes && !field.shape.varies && !field.shape.is_text())) {
      const std::string axes = replace_all(field.type.arraysize, "x", ",");
      header.add_text("TDIM" + number, (field.shape.is_complex ? "(2," : "(") + axes + ")");
    }
    header.add_text("TFRAM" + number, field.column.frame);
    if (field.column.type == Type::HugeInt) header.add("TZERO" + number, unsigned_zero);
    header.add_text("TUNIT" + number, field.column.unit);
    header.add_text("TUCD" + number, field.column.ucd);
    header.add_text("TXTYP" + number, field.type.xtype);
    header.add_text("TCOMM" + number, field.column.description);
    if (const Value null = null_element(field.shape); !is_null(null)) {
      header.add("TNULL" + number, std::get<std::int64_t>(null));
    }
    if (!field.is_integer() || !field.has_null) return;
    if (field.null() >= field.least() + candidate_nulls) {
      fail_to_store({}, field.column, "no integer is left to stand for NULL");
    }
    header.add("TNULL" + number, field.null());
  }

  /// The standard has keywords for one equatorial frame. TFRAMn, for each column, is our own.
  void describe_frame(FitsHeader& header) const {
    std::set<std::string> frames;
    for (const Column& column : table_.columns) {
      if (column.frame == "ICRS" || column.frame.starts_with("FK")) frames.insert(column.frame);
    }
    if (frames.size() != 1) return;
    const auto words = split_words(*frames.begin());
    header.add_text("RADESYS", words[0]);
    if (const auto year = parse_year(words.back()))
      header.add("EQUINOX", fmt::format("{:.3f}", *year));
  }

  void write_rows() {
    const auto source = rows_file_->source();
    std::string waiting;
    std::string out;
    for (std::string block; !(block = read_bytes(*source, std::size_t{1} << 16U)).empty();) {
      waiting += block;
      std::string_view rest = waiting;
      while (rest.size() >= 4 && rest.size() - 4 >= load_big_endian<std::uint32_t>(rest.data())) {
        rest.remove_prefix(4);
        for (const FitsField& field : fields_) lay_out(field, rest, out);
        if (out.size() >= block.size()) sink_->write(std::exchange(out, {}));
      }
      waiting.erase(0, waiting.size() - rest.size());
    }
    sink_->write(out);
  }

  /// Moves one cell from `waiting` to `out`, at its final width.
  static void lay_out(const FitsField& field, std::string_view& waiting, std::string& out) {
    const auto size = load_big_endian<std::uint32_t>(waiting.data());
    waiting.remove_prefix(4);
    if (size != absent) {
      out.append(waiting.substr(0, size)).append(field.width() - size, size == 0 ? ' ' : '\0');
      waiting.remove_prefix(size);
    } else if (field.is_integer()) {
      append_number(out, field.null(), field.shape.primitive, field.column);
    } else {
      out.append(field.width(), '\0');
    }
  }

  std::unique_ptr<ByteSink> sink_;
  Table table_;
  std::vector<FitsField> fields_;
  std::shared_ptr<DiskFile> rows_file_ = DiskFile::temporary();
  std::shared_ptr<DiskFile> heap_file_ = DiskFile::temporary();
  BufferedSink rows_{rows_file_->sink()};
  BufferedSink heap_{heap_file_->sink()};
  std::size_t row_count_ = 0;
  std::size_t heap_size_ = 0;
  std::string row_;
  std::string cell_;
};

}  // namespace

std::unique_ptr<TableWriter> write_fits(std::unique_ptr<ByteSink> sink, const Table& table) {
  return std::make_unique<FitsWriter>(std::move(sink), table);
}

}  // namespace adql
