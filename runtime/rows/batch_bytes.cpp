#include "runtime/rows/batch_bytes.h"

#include "runtime/rows/batches.h"

// Everything is padded to a multiple of 8 bytes, so that arrays can be read where they lie.

namespace adql {
namespace {

std::size_t padded_to_words(std::size_t size) {
  return (size + 7) / 8 * 8;
}

class ByteWriter {
 public:
  void put(const void* data, std::size_t size) {
    if (size > 0) bytes_.append(static_cast<const char*>(data), size);
    bytes_.resize(padded_to_words(bytes_.size()));
  }
  void put_size(std::size_t size) { put(&size, sizeof size); }

  void put(const Value& cell) {
    put_size(cell.index());
    if (const auto* text = std::get_if<std::string>(&cell)) {
      put_size(text->size());
      put(text->data(), text->size());
    } else if (!is_null(cell)) {
      std::visit([&](const auto& number) { put(&number, 8); }, cell);
    }
  }

  void put(const Array& array, std::size_t rows) {
    put_size(static_cast<std::size_t>(array.layout));
    put_size(array.validity != nullptr ? 1 : 0);
    if (array.validity != nullptr) put(array.validity, (rows + 7) / 8);
    if (array.layout == Array::Layout::Values) {
      for (std::size_t i = 0; i < rows; ++i) put(array.cells<Value>()[i]);
    } else if (array.layout == Array::Layout::Text) {
      const std::int64_t first = array.offsets[0];
      for (std::size_t i = 0; i <= rows; ++i)
        put_size(static_cast<std::size_t>(array.offsets[i] - first));
      put(array.cells<char>() + first, static_cast<std::size_t>(array.offsets[rows] - first));
    } else {
      put(array.data, rows * number_width(array.layout));
    }
  }

  std::string take() { return std::move(bytes_); }

 private:
  std::string bytes_;
};

class ByteReader {
 public:
  explicit ByteReader(std::shared_ptr<const std::string> bytes)
      : bytes_(std::move(bytes)), next_(bytes_->data()) {}

  template <typename Element>
  const Element* take(std::size_t count = 1) {
    const char* const first = next_;
    next_ += padded_to_words(count * sizeof(Element));
    return reinterpret_cast<const Element*>(first);
  }
  std::size_t take_size() { return *take<std::size_t>(); }

  Value take_value() {
    switch (take_size()) {
      case 0: return {};
      case 1: return *take<std::int64_t>();
      case 2: return *take<double>();
      case 4: return *take<std::uint64_t>();
      default: const std::size_t size = take_size(); return std::string(take<char>(size), size);
    }
  }

  Array take_array(std::size_t rows) {
    Array array{.layout = static_cast<Array::Layout>(take_size()), .owner = bytes_};
    if (take_size() == 1) array.validity = take<std::uint8_t>((rows + 7) / 8);
    if (array.layout == Array::Layout::Values) {
      ArrayBuilder cells(Type::Unknown);
      for (std::size_t i = 0; i < rows; ++i) cells.add(take_value());
      return cells.finish();
    }
    if (array.layout == Array::Layout::Text) array.offsets = take<std::int64_t>(rows + 1);
    array.data = take<char>(array.offsets != nullptr ? static_cast<std::size_t>(array.offsets[rows])
                                                     : rows * number_width(array.layout));
    return array;
  }

 private:
  std::shared_ptr<const std::string> bytes_;
  const char* next_;
};

}  // namespace

std::string batch_to_bytes(const Batch& batch) {
  ByteWriter writer;
  writer.put_size(batch.rows);
  writer.put_size(batch.columns.size());
  for (const Array& array : batch.columns) writer.put(array, batch.rows);
  return writer.take();
}

Batch batch_from_bytes(const std::shared_ptr<const std::string>& bytes) {
  ByteReader reader(bytes);
  Batch batch{reader.take_size()};
  batch.columns.resize(reader.take_size());
  for (Array& array : batch.columns) array = reader.take_array(batch.rows);
  return batch;
}

}  // namespace adql
