#pragma once

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "adql/runtime/rows/rows.h"

// Making batches, and taking them apart.

namespace adql {

/// The layout in which a column of this type is made.
Array::Layout layout_of(Type type);

/// Calls `action` with a zero of the type that the layout's numbers have. Returns false, and does
/// not call it, if the layout is not one of numbers.
template <typename Action>
bool with_number_type(Array::Layout layout, const Action& action) {
  using enum Array::Layout;
  switch (layout) {
    case Int8: action(std::int8_t{}); return true;
    case Int16: action(std::int16_t{}); return true;
    case Int32: action(std::int32_t{}); return true;
    case Int64: action(std::int64_t{}); return true;
    case Float32: action(float{}); return true;
    case Float64: action(double{}); return true;
    default: return false;
  }
}

/// The bytes of each number; 0 if the layout is not one of numbers.
std::size_t number_width(Array::Layout layout);
/// About how much memory it takes to keep the batch.
std::size_t size_in_bytes(const Batch& batch);
/// An array of `rows` numbers that are held elsewhere, with each NaN taken for NULL.
Array without_nans(Array array, std::size_t rows);
/// The same cells in the layout of `type`, as far as that holds them.
Array converted(const Array& array, std::size_t rows, Type type);

/// Each cell as a double, and NaN if it is NULL or no number.
std::vector<double> numbers_of(const Array& array, std::size_t rows);

/// Places in a batch.
using RowNumbers = std::span<const std::uint32_t>;
/// A copy of those rows, in that order.
Batch rows_at(const Batch& batch, RowNumbers rows);

/// Makes an array a cell at a time. If a cell does not fit the layout of the column's type, the
/// array becomes one of Values, so nothing is lost.
class ArrayBuilder {
 public:
  explicit ArrayBuilder(Array::Layout layout) : wanted_(layout), layout_(layout) {}
  explicit ArrayBuilder(Type type) : ArrayBuilder(layout_of(type)) {}

  Array::Layout layout() const { return layout_; }
  std::size_t bytes() const { return used_ + 8 * offsets_.size(); }

  void add(const Value& cell);
  void add(const Array& cells, RowNumbers rows);
  void add_null();
  /// These two need the layout to be that of their argument.
  template <typename Number>
  void add_number(Number number) {
    std::memcpy(extend(sizeof number), &number, sizeof number);
    ++size_;
  }
  void add_text(std::string_view text);

  /// Gives the cells so far, and starts afresh.
  Array finish();

 private:
  char* extend(std::size_t bytes) {
    if (used_ + bytes > capacity_) grow(used_ + bytes);
    return data_.get() + std::exchange(used_, used_ + bytes);
  }
  void grow(std::size_t least);
  bool add_in_layout(const Value& cell);
  void change_to_values();

  struct Free {
    void operator()(char* bytes) const { std::free(bytes); }
  };

  Array::Layout wanted_;
  Array::Layout layout_;
  std::size_t size_ = 0;
  std::unique_ptr<char, Free> data_;
  std::size_t used_ = 0;
  std::size_t capacity_ = 0;
  std::vector<std::int64_t> offsets_;
  std::vector<Value> values_;
  std::vector<std::uint8_t> validity_;  ///< As far as the last NULL.
  std::size_t nulls_ = 0;
};

/// Makes batches a row at a time.
class BatchBuilder {
 public:
  explicit BatchBuilder(const std::vector<Column>& columns);

  void add(const Row& row);
  void add(const Batch& batch, RowNumbers rows);
  std::size_t rows() const { return rows_; }
  std::size_t bytes() const;
  /// Large enough that passing it on costs little, and small enough for the processor's cache.
  bool is_full() const { return rows_ >= 2048 || bytes() >= std::size_t{1} << 20U; }
  /// Gives the rows so far, and starts afresh.
  Batch finish();

 private:
  std::vector<ArrayBuilder> columns_;
  std::size_t rows_ = 0;
};

/// The base of a reader that makes batches. `Reader` is RowReader or a class derived from it.
template <typename Reader = RowReader>
class BatchReader : public Reader {
 public:
  bool next_batch(Batch& batch) override = 0;

  bool next(Row& row) final {
    if (position_ == batch_.rows) {
      Batch batch;
      if (!this->next_batch(batch)) return false;
      batch_ = std::move(batch);
      position_ = 0;
    }
    batch_.get(position_++, row);
    return true;
  }

 private:
  Batch batch_;
  std::size_t position_ = 0;
};

}  // namespace adql
