#include <algorithm>
#include <utility>

#include "runtime/rows/batches.h"
#include "runtime/tables/fits/cells.h"
#include "runtime/tables/fits/fits.h"

namespace adql {
namespace {

class FitsReader final : public BatchReader<TableReader> {
 public:
  explicit FitsReader(const TableBytes& input)
      : file_(input),
        header_(fits::read_header(file_)),
        table_{.name = header_.name, .row_count = static_cast<std::int64_t>(header_.row_count)},
        wanted_(header_.fields.size(), 1) {
    for (fits::Field& field : header_.fields) {
      if (field.code == TULONGLONG && field.is_scalar()) find_huge_integers(field);
      table_.columns.push_back(field.column);
    }
    locate_table(table_, header_.frame);
  }

  const Table& table() const override { return table_; }
  const std::vector<Mask>& masks() const { return header_.masks; }

  void want_only(const std::vector<std::size_t>& columns) override {
    wanted_ = wanted_flags(columns, wanted_.size());
  }

  bool rewind() override {
    next_row_ = 0;
    wanted_.assign(wanted_.size(), 1);
    return true;
  }

  bool next_batch(Batch& batch) override {
    std::vector<ArrayBuilder> columns;
    columns.reserve(wanted_.size());
    for (const Column& column : table_.columns) columns.emplace_back(column.type);
    const std::size_t first = next_row_;
    const std::size_t most_rows = std::min<std::size_t>(8192, 4'000'000 / header_.row_bytes);
    std::vector<Value> cells;
    while (next_row_ < header_.row_count && next_row_ - first <= most_rows) {
      for (std::size_t i = 0; i < columns.size(); ++i) {
        if (wanted_[i] == 0) continue;
        read_block(header_.fields[i], next_row_, cells);
        for (const Value& cell : cells) columns[i].add(cell);
      }
      next_row_ += rows_in_block(next_row_);
    }
    batch = {next_row_ - first};
    for (ArrayBuilder& column : columns) batch.columns.push_back(column.finish());
    return batch.rows > 0;
  }

 private:
  /// CFITSIO buffers about 100 kB, so a block of that size is read from the disk only once.
  std::size_t rows_in_block(std::size_t start) const {
    return std::clamp<std::size_t>(80'000 / header_.row_bytes, 1, header_.row_count - start);
  }

  void read_block(const fits::Field& field, std::size_t start, std::vector<Value>& cells) const {
    fits::read_cells(file_, field, static_cast<LONGLONG>(start) + 1,
                     static_cast<LONGLONG>(rows_in_block(start)), cells);
  }

  void find_huge_integers(fits::Field& field) const {
    const auto is_huge = [](const Value& cell) {
      return std::holds_alternative<std::uint64_t>(cell);
    };
    field.is_huge = true;
    std::vector<Value> cells;
    for (std::size_t row = 0; row < header_.row_count; row += cells.size()) {
      read_block(field, row, cells);
      if (std::ranges::any_of(cells, is_huge)) field.column.type = Type::HugeInt;
    }
    field.is_huge = field.column.type == Type::HugeInt;
  }

  fits::File file_;
  fits::Header header_;
  Table table_;
  std::vector<char> wanted_;
  std::size_t next_row_ = 0;
};

}  // namespace

std::unique_ptr<TableReader> read_fits(const TableBytes& input) {
  auto reader = std::make_unique<FitsReader>(input);
  const std::vector<Mask> masks = reader->masks();
  return apply_masks(std::move(reader), masks);
}

}  // namespace adql
