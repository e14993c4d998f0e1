#include "runtime/rows/batches.h"

#include <algorithm>
#include <cmath>
#include <new>
#include <type_traits>

namespace adql {

using Layout = Array::Layout;

void Array::get(std::size_t i, Value& cell) const {
  if (is_null(i)) {
    cell = std::monostate{};
  } else if (layout == Layout::Values) {
    cell = cells<Value>()[i];
  } else if (layout != Layout::Text) {
    with_number_type(layout, [&]<typename Number>(Number) {
      using Wide = std::conditional_t<std::is_integral_v<Number>, std::int64_t, double>;
      cell = Wide{cells<Number>()[i]};
    });
  } else if (auto* old = std::get_if<std::string>(&cell)) {
    old->assign(text(i));
  } else {
    cell.emplace<std::string>(text(i));
  }
}

void Batch::get(std::size_t i, Row& row) const {
  row.resize(columns.size());
  for (std::size_t column = 0; column < row.size(); ++column) columns[column].get(i, row[column]);
}

bool RowReader::next_batch(Batch& batch) {
  BatchBuilder rows(table().columns);
  for (Row row; !has_ended_ && !rows.is_full();) {
    has_ended_ = !next(row);
    if (!has_ended_) rows.add(row);
  }
  batch = rows.finish();
  return batch.rows > 0;
}

void RowWriter::write_batch(const Batch& batch) {
  Row row;
  for (std::size_t i = 0; i < batch.rows; ++i) {
    batch.get(i, row);
    write(row);
  }
}

Layout layout_of(Type type) {
  switch (type) {
    case Type::Boolean: return Layout::Int8;
    case Type::SmallInt: return Layout::Int16;
    case Type::Integer: return Layout::Int32;
    case Type::BigInt: return Layout::Int64;
    case Type::Real: return Layout::Float32;
    case Type::Double: return Layout::Float64;
    default: return type >= Type::Text ? Layout::Text : Layout::Values;
  }
}

std::size_t number_width(Layout layout) {
  std::size_t width = 0;
  with_number_type(layout, [&](auto zero) { width = sizeof zero; });
  return width;
}

std::size_t size_in_bytes(const Batch& batch) {
  std::size_t bytes = 0;
  for (const Array& array : batch.columns) {
    bytes += sizeof array;
    if (array.is_borrowed) continue;
    bytes += batch.rows * number_width(array.layout);
    if (array.layout == Layout::Values) bytes += batch.rows * sizeof(Value);
    if (array.layout != Layout::Text) continue;
    bytes += 8 * batch.rows + static_cast<std::size_t>(array.offsets[batch.rows] - *array.offsets);
  }
  return bytes;
}

Array without_nans(Array array, std::size_t rows) {
  with_number_type(array.layout, [&]<typename Number>(Number) {
    if constexpr (std::is_floating_point_v<Number>) {
      const auto* numbers = array.cells<Number>();
      if (std::none_of(numbers, numbers + rows, [](Number x) { return std::isnan(x); })) return;
      using Buffers = std::pair<std::shared_ptr<const void>, std::vector<std::uint8_t>>;
      const auto buffers = std::make_shared<Buffers>(array.owner, (rows + 7) / 8);
      for (std::size_t i = 0; i < rows; ++i) {
        if (!array.is_null(i) && !std::isnan(numbers[i])) buffers->second[i / 8] |= 1U << (i % 8);
      }
      array.validity = buffers->second.data();
      array.owner = buffers;
    }
  });
  return array;
}

Array converted(const Array& array, std::size_t rows, Type type) {
  if (array.layout == Layout::Null || array.layout == layout_of(type)) return array;
  ArrayBuilder cells(type);
  Value cell;
  for (std::size_t i = 0; i < rows; ++i) {
    array.get(i, cell);
    const std::optional<double> number = is_floating(type) ? nearest_double(cell) : std::nullopt;
    cells.add(number ? Value(*number) : cell);
  }
  return cells.finish();
}

std::vector<double> numbers_of(const Array& array, std::size_t rows) {
  std::vector<double> numbers(rows, NAN);
  const bool is_plain = with_number_type(array.layout, [&]<typename Number>(Number) {
    for (std::size_t i = 0; i < rows; ++i) {
      if (!array.is_null(i)) numbers[i] = static_cast<double>(array.cells<Number>()[i]);
    }
  });
  Value cell;
  for (std::size_t i = 0; !is_plain && i < rows; ++i) {
    array.get(i, cell);
    numbers[i] = nearest_double(cell).value_or(NAN);
  }
  return numbers;
}

Batch rows_at(const Batch& batch, RowNumbers rows) {
  Batch chosen{rows.size(), std::vector<Array>(batch.columns.size())};
  for (std::size_t i = 0; i < batch.columns.size(); ++i) {
    if (batch.columns[i].layout == Layout::Null) continue;
    ArrayBuilder cells(batch.columns[i].layout);
    cells.add(batch.columns[i], rows);
    chosen.columns[i] = cells.finish();
  }
  return chosen;
}

void ArrayBuilder::add(const Array& cells, RowNumbers rows) {
  const auto copy_numbers = [&]<typename Number>(Number) {
    const auto* const given = cells.cells<Number>();
    if (cells.validity != nullptr) {
      for (const std::uint32_t row : rows) cells.is_null(row) ? add_null() : add_number(given[row]);
      return;
    }
    auto* next = reinterpret_cast<Number*>(extend(rows.size() * sizeof(Number)));
    for (const std::uint32_t row : rows) *next++ = given[row];
    size_ += rows.size();
  };
  if (cells.layout == layout_ && with_number_type(layout_, copy_numbers)) return;
  Value cell;
  for (const std::uint32_t row : rows) {
    cells.get(row, cell);
    add(cell);
  }
}

void ArrayBuilder::add(const Value& cell) {
  const auto* number = std::get_if<double>(&cell);
  if (is_null(cell) || (number != nullptr && std::isnan(*number))) return add_null();
  if (layout_ != Layout::Values && add_in_layout(cell)) return;
  if (layout_ != Layout::Values) change_to_values();
  const auto* text = std::get_if<std::string>(&values_.emplace_back(cell));
  used_ += sizeof cell + (text != nullptr ? text->size() : 0);
  ++size_;
}

bool ArrayBuilder::add_in_layout(const Value& cell) {
  const std::size_t before = size_;
  const auto* text = std::get_if<std::string>(&cell);
  if (text != nullptr && layout_ == Layout::Text) add_text(*text);
  with_number_type(layout_, [&]<typename Number>(Number) {
    if constexpr (std::is_integral_v<Number>) {
      const auto* integer = std::get_if<std::int64_t>(&cell);
      if (integer && std::in_range<Number>(*integer)) add_number(static_cast<Number>(*integer));
    } else {
      const auto* number = std::get_if<double>(&cell);
      if (number && static_cast<Number>(*number) == *number)
        add_number(static_cast<Number>(*number));
    }
  });
  return size_ > before;
}

void ArrayBuilder::add_null() {
  if (size_ / 8 >= validity_.size()) validity_.resize(size_ / 8 + 32, 0xff);
  validity_[size_ / 8] &= ~(1U << (size_ % 8));
  ++nulls_;
  if (layout_ == Layout::Text) return add_text("");
  if (with_number_type(layout_, [&](auto zero) { add_number(zero); })) return;
  values_.emplace_back();
  used_ += sizeof(Value);
  ++size_;
}

void ArrayBuilder::add_text(std::string_view text) {
  if (offsets_.empty()) offsets_.push_back(0);
  std::ranges::copy(text, extend(text.size()));
  offsets_.push_back(static_cast<std::int64_t>(used_));
  ++size_;
}

void ArrayBuilder::grow(std::size_t least) {
  capacity_ = std::max({least, 2 * capacity_, std::size_t{64}});
  auto* larger = static_cast<char*>(std::realloc(data_.get(), capacity_));
  if (larger == nullptr) throw std::bad_alloc();
  std::ignore = data_.release();
  data_.reset(larger);
}

void ArrayBuilder::change_to_values() {
  const std::size_t size = size_;
  const Array earlier = finish();
  layout_ = Layout::Values;
  Value cell;
  for (std::size_t i = 0; i < size; ++i) {
    earlier.get(i, cell);
    add(cell);
  }
}

Array ArrayBuilder::finish() {
  if (nulls_ > 0) validity_.resize((size_ + 7) / 8, 0xff);
  const auto buffers = std::make_shared<ArrayBuilder>(std::move(*this));
  *this = ArrayBuilder(Type::Unknown);
  layout_ = wanted_ = buffers->wanted_;
  if (buffers->nulls_ == buffers->size_) return {};
  const bool has_values = buffers->layout_ == Layout::Values;
  return {buffers->layout_,
          has_values ? static_cast<const void*>(buffers->values_.data()) : buffers->data_.get(),
          buffers->offsets_.data(), buffers->nulls_ > 0 ? buffers->validity_.data() : nullptr,
          buffers};
}

BatchBuilder::BatchBuilder(const std::vector<Column>& columns) {
  columns_.reserve(columns.size());
  for (const Column& column : columns) columns_.emplace_back(column.type);
}

void BatchBuilder::add(const Row& row) {
  for (std::size_t i = 0; i < columns_.size(); ++i) columns_[i].add(row[i]);
  ++rows_;
}

void BatchBuilder::add(const Batch& batch, RowNumbers rows) {
  for (std::size_t i = 0; i < columns_.size(); ++i) columns_[i].add(batch.columns[i], rows);
  rows_ += rows.size();
}

std::size_t BatchBuilder::bytes() const {
  std::size_t total = 0;
  for (const ArrayBuilder& column : columns_) total += column.bytes();
  return total;
}

Batch BatchBuilder::finish() {
  Batch batch{std::exchange(rows_, 0)};
  batch.columns.reserve(columns_.size());
  for (ArrayBuilder& column : columns_) batch.columns.push_back(column.finish());
  return batch;
}

}  // namespace adql
