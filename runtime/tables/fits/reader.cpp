#include <fitsio.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.h"
#include "runtime/tables/cells.h"
#include "runtime/tables/formats.h"
#include "runtime/tables/votable/fields.h"
#include "schema/type_names.h"

namespace adql {
namespace {

/// One column, with its cells for the rows in hand.
struct FitsColumn {
  int number = 0;
  int code = 0;  ///< CFITSIO's type, once scaled.
  Type element = Type::Text;
  std::size_t repeat = 1;
  bool varies = false;
  bool has_nans = false;  ///< Rather than a TNULL.
  Notation notation = Notation::Plain;
  bool wanted = true;
  std::vector<Value> cells;
};

Type fits_element_type(int code) {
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

struct FitsCloser {
  void operator()(fitsfile* file) const {
    int status = 0;
    fits_close_file(file, &status);
  }
};

class FitsReader final : public TableReader {
 public:
  explicit FitsReader(const TableBytes& input) : name_(input.name), disk_(input.as_file()) {
    // CFITSIO never sees the user's name, in which it would obey brackets and "+1".
    fitsfile* opened = nullptr;
    fits_open_diskfile(&opened, disk_->path().c_str(), READONLY, &status_);
    check();
    file_.reset(opened);
    find_table(input);
    describe_table();
  }

  const Table& table() const override { return table_; }

  void want_only(const std::vector<std::size_t>& columns) override {
    const std::vector<char> wanted = wanted_flags(columns, columns_.size());
    for (std::size_t i = 0; i < wanted.size(); ++i) columns_[i].wanted = wanted[i] != 0;
  }

  bool next(Row& row) override {
    if (next_row_ == row_count_) return false;
    if (next_row_ == block_start_ + block_size_) read_block();
    row.resize(columns_.size());
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      row[i] =
          columns_[i].wanted ? std::move(columns_[i].cells[next_row_ - block_start_]) : Value();
    }
    ++next_row_;
    return true;
  }

 private:
  [[noreturn]] void fail(Code code, std::string problem) const {
    throw Error::in_file(code, name_, 0, std::move(problem));
  }

  void check() const {
    if (status_ == 0) return;
    std::array<char, FLEN_STATUS> cause{};
    fits_get_errstatus(status_, cause.data());
    fail("bad-table"_code, fmt::format("the FITS file is damaged: {}", cause.data()));
  }

  /// Empty if there is none.
  std::string keyword(const std::string& name) const {
    int status = 0;
    char* text = nullptr;
    fits_read_key_longstr(file_.get(), name.c_str(), &text, nullptr, &status);
    std::string value = text != nullptr && is_valid_text(text) ? text : "";
    status = 0;
    fits_free_memory(text, &status);
    return value;
  }

  /// SExtractor's LDAC files hold an image's header in a table before the catalogue.
  void find_table(const TableBytes& input) {
    std::vector<int> tables;
    int kind = 0;
    for (int hdu = 2; tables.size() < 2 && fits_movabs_hdu(file_.get(), hdu, &kind, &status_) == 0;
         ++hdu) {
      if (kind != IMAGE_HDU && keyword("EXTNAME") != "LDAC_IMHEAD") tables.push_back(hdu);
    }
    if (tables.empty()) {
      if (status_ != END_OF_FILE) check();
      fail("bad-table"_code, "the FITS file holds no table");
    }
    if (tables.size() > 1)
      input.warn("several-tables"_code, 0, "only the file's first table is read");
    status_ = 0;
    fits_movabs_hdu(file_.get(), tables[0], &kind, &status_);
    is_ascii_ = kind == ASCII_TBL;
  }

  void describe_table() {
    int width = 0;
    LONGLONG rows = 0;
    LONGLONG data_start = 0;
    fits_get_num_cols(file_.get(), &width, &status_);
    fits_get_num_rowsll(file_.get(), &rows, &status_);
    fits_get_hduaddrll(file_.get(), nullptr, &data_start, nullptr, &status_);
    check();
    row_count_ = static_cast<std::size_t>(rows);
    const auto row_bytes = static_cast<std::size_t>(parse_integer(keyword("NAXIS1")).value_or(0));
    if (width == 0 || row_bytes == 0 || row_bytes > most_row_bytes) {
      fail("bad-table"_code, fmt::format("the table's rows are {} bytes long", row_bytes));
    }
    if (row_count_ > (disk_->size() - static_cast<std::size_t>(data_start)) / row_bytes) {
      fail("bad-table"_code, fmt::format("the FITS file is cut short of its {} rows", rows));
    }
    // CFITSIO keeps about 100 kB in hand, so reading that much column by column reads it once.
    rows_in_block_ = std::max<std::size_t>(80'000 / row_bytes, 1);

    for (int number = 1; number <= width; ++number) add_column(number);
    adopt_astropy_notes();
    table_.name = keyword("EXTNAME");
    table_.row_count = rows;
    const std::string system = keyword("RADESYS") + keyword("RADECSYS");
    locate_table(table_, votable::frame_of_system(system, keyword("EQUINOX")));
  }

  /// astropy keeps UCDs and descriptions in an ECSV header, folded into COMMENT cards.
  void adopt_astropy_notes() {
    std::string yaml;
    std::array<char, FLEN_CARD> card{};
    bool is_inside = false;
    for (int i = 1, status = 0; fits_read_record(file_.get(), i, card.data(), &status) == 0; ++i) {
      std::string_view line = card.data();
      if (!line.starts_with("COMMENT ")) continue;
      line.remove_prefix(8);
      if (line.ends_with("-ASTROPY-SERIALIZED-COLUMNS--")) {
        is_inside = line.starts_with("--BEGIN");
      } else if (is_inside) {
        yaml += line.ends_with('\\') ? std::string(line.substr(0, line.size() - 1))
                                     : std::string(line) + '\n';
      }
    }
    for (const Column& noted : columns_in_yaml(yaml)) {
      const auto column = std::ranges::find(table_.columns, noted.name, &Column::name);
      if (column == table_.columns.end()) continue;
      if (column->ucd.empty()) column->ucd = noted.ucd;
      if (column->description.empty()) column->description = noted.description;
    }
  }

  void add_column(int number) {
    const auto own = [&](const char* name) { return keyword(fmt::format("{}{}", name, number)); };
    FitsColumn source{number};
    int stored = 0;
    LONGLONG repeat = 0;
    LONGLONG width = 0;
    fits_get_coltypell(file_.get(), number, &stored, &repeat, &width, &status_);
    fits_get_eqcoltypell(file_.get(), number, &source.code, nullptr, nullptr, &status_);
    check();
    source.varies = stored < 0;
    source.has_nans = !is_ascii_ && is_floating(fits_element_type(std::abs(stored)));
    source.code = std::abs(source.code);
    // CFITSIO would scale 16-bit integers in single precision.
    if (source.code == TFLOAT && (is_ascii_ || std::abs(stored) != TFLOAT)) source.code = TDOUBLE;
    source.element = fits_element_type(source.code);
    if (is_ascii_ && source.element == Type::Integer && width > 9) source.element = Type::BigInt;
    source.repeat = static_cast<std::size_t>(is_ascii_ && stored == TSTRING ? width : repeat);

    Column column{.name = own("TTYPE"),
                  .unit = own("TUNIT"),
                  .ucd = own("TUCD"),
                  .description = own("TCOMM")};
    VotableType type = votable_type({.type = source.element});
    if (source.element != Type::Text && !is_scalar(source)) {
      type.arraysize = source.varies ? "*" : std::to_string(source.repeat * parts_of(source));
    }
    type.xtype = own("TXTYP");
    set_votable_type(column, type);
    source.notation = adopt_sexagesimal_unit(column);
    table_.columns.push_back(std::move(column));
    columns_.push_back(std::move(source));
  }

  static std::size_t parts_of(const FitsColumn& column) {
    return column.code == TCOMPLEX || column.code == TDBLCOMPLEX ? 2 : 1;
  }
  static bool is_scalar(const FitsColumn& column) {
    return !column.varies && column.repeat * parts_of(column) == 1;
  }

  void read_block() {
    block_start_ = next_row_;
    block_size_ = std::min(rows_in_block_, row_count_ - next_row_);
    for (FitsColumn& column : columns_) {
      if (!column.wanted) continue;
      column.cells.clear();
      if (column.element != Type::Text && column.code != TBIT && is_scalar(column)) {
        read_numbers(column, block_start_, block_size_, column.cells);
        continue;
      }
      for (std::size_t row = block_start_; row < block_start_ + block_size_; ++row) {
        const std::size_t count = count_in(column, row);
        column.cells.push_back(column.element == Type::Text ? read_text(column, row, count)
                                                            : read_array(column, row, count));
      }
    }
  }

  static LONGLONG counted_from_one(std::size_t row) { return static_cast<LONGLONG>(row) + 1; }

  std::size_t count_in(const FitsColumn& column, std::size_t row) {
    if (!column.varies) return column.repeat;
    LONGLONG count = 0;
    fits_read_descriptll(file_.get(), column.number, counted_from_one(row), &count, nullptr,
                         &status_);
    check();
    if (count < 0 ||
        static_cast<std::size_t>(count) > std::min(disk_->size() * 8, most_row_bytes / 8)) {
      fail("bad-row"_code, fmt::format("row {} claims an array of {} elements", row + 1, count));
    }
    return static_cast<std::size_t>(count);
  }

  template <typename Stored, typename Cell>
  void read_as(int code, const FitsColumn& column, std::size_t row, std::size_t count,
               std::vector<Value>& cells) {
    std::vector<Stored> values(count * parts_of(column));
    std::vector<char> nulls(values.size());
    int any_null = 0;
    const auto length = static_cast<LONGLONG>(count);
    if (column.has_nans || code == TBIT) {
      // Asked about nulls, CFITSIO would take infinities for them and flush tiny numbers to zero.
      fits_read_col(file_.get(), code, column.number, counted_from_one(row), 1, length, nullptr,
                    values.data(), &any_null, &status_);
    } else {
      fits_read_colnull(file_.get(), code, column.number, counted_from_one(row), 1, length,
                        values.data(), nulls.data(), &any_null, &status_);
    }
    if (status_ == NUM_OVERFLOW) {
      fail("bad-cell"_code,
           fmt::format("near row {}, column {} holds an integer too large for a BIGINT", row + 1,
                       described(column).name));
    }
    check();
    for (std::size_t i = 0; i < values.size(); ++i) {
      cells.emplace_back(static_cast<Cell>(values[i]));
      if (nulls[i] != 0 || is_missing(cells.back())) cells.back() = std::monostate{};
    }
  }

  void read_numbers(const FitsColumn& column, std::size_t row, std::size_t count,
                    std::vector<Value>& cells) {
    if (count == 0) return;
    if (column.element == Type::Boolean) {
      read_as<unsigned char, std::int64_t>(column.code, column, row, count, cells);
    } else if (is_integer(column.element)) {
      read_as<LONGLONG, std::int64_t>(TLONGLONG, column, row, count, cells);
    } else {
      read_as<double, double>(parts_of(column) == 2 ? TDBLCOMPLEX : TDOUBLE, column, row, count,
                              cells);
    }
  }

  Value read_array(const FitsColumn& column, std::size_t row, std::size_t count) {
    std::vector<Value> elements;
    read_numbers(column, row, count, elements);
    if (std::ranges::all_of(elements, is_null)) return {};
    if (is_scalar(column)) return elements[0];
    std::string text;
    for (const Value& element : elements) {
      if (!text.empty()) text += ' ';
      if (is_null(element)) text += "NaN";
      append_cell(text, element, column.element);
    }
    return text;
  }

  /// Text ends at a NUL or before its blank padding. A NUL at the very start means NULL.
  Value read_text(const FitsColumn& column, std::size_t row, std::size_t count) {
    std::string bytes(count + 1, 0);
    char* start = bytes.data();
    if (count > 0 && is_ascii_) {
      fits_read_col_str(file_.get(), column.number, counted_from_one(row), 1, 1, nullptr, &start,
                        nullptr, &status_);
    } else if (count > 0) {
      fits_read_col(file_.get(), TBYTE, column.number, counted_from_one(row), 1,
                    static_cast<LONGLONG>(count), nullptr, start, nullptr, &status_);
    }
    check();
    std::string_view text = bytes.c_str();
    if (text.empty()) return {};
    if (is_ascii_ || text.size() == count) text = text.substr(0, text.find_last_not_of(' ') + 1);
    Value cell;
    if (parse_cell(text, described(column).type, column.notation, cell)) return cell;
    fail("bad-cell"_code,
         fmt::format("in row {}, {}", row + 1, describe_bad_cell(text, described(column))));
  }

  const Column& described(const FitsColumn& column) const {
    return table_.columns[static_cast<std::size_t>(column.number) - 1];
  }

  std::string name_;
  std::shared_ptr<DiskFile> disk_;
  std::unique_ptr<fitsfile, FitsCloser> file_;
  int status_ = 0;  ///< While it is set, CFITSIO does nothing.
  bool is_ascii_ = false;
  Table table_;
  std::vector<FitsColumn> columns_;
  std::size_t row_count_ = 0;
  std::size_t rows_in_block_ = 1;
  std::size_t block_start_ = 0;
  std::size_t block_size_ = 0;
  std::size_t next_row_ = 0;
};

}  // namespace

std::unique_ptr<TableReader> read_fits(const TableBytes& input) {
  return std::make_unique<FitsReader>(input);
}

}  // namespace adql
