#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <nlohmann/json.hpp>

#include "base/timestamp.h"
#include "runtime/rows/batches.h"
#include "runtime/tables/common/cells.h"
#include "runtime/tables/memory/arrow.h"
#include "schema/type_names.h"

namespace adql::arrow {
namespace {

/// Calls `release` at the end.
template <typename Struct>
std::shared_ptr<Struct> owned() {
  return {new Struct{}, [](Struct* held) {
            if (held->release != nullptr) held->release(held);
            delete held;
          }};
}

bool bit_at(const void* bits, std::int64_t i) {
  return (static_cast<const std::uint8_t*>(bits)[i / 8] >> (i % 8) & 1) != 0;
}

template <typename Number>
Number number_at(const Data& data, std::int64_t i, std::size_t buffer = 1) {
  return static_cast<const Number*>(data.buffers[buffer])[i];
}

double half_to_double(std::uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  const double size = exponent == 31  ? (fraction == 0 ? INFINITY : NAN)
                      : exponent == 0 ? std::ldexp(fraction, -24)
                                      : std::ldexp(fraction + 1024, exponent - 25);
  return bits >> 15 == 0 ? size : -size;
}

/// Reads the cells of one of Arrow's types, which its format string names.
class Decoder {
 public:
  explicit Decoder(const Schema& schema) : format_(schema.format) {
    if (schema.dictionary != nullptr) inner_ = std::make_shared<Decoder>(*schema.dictionary);
    if (is_list()) inner_ = std::make_shared<Decoder>(*schema.children[0]);
  }

  /// Its type is Condition if ADQL has none for it.
  Column column() const {
    static const std::map<std::string_view, Type> types{
        {"n", Type::Unknown},  {"b", Type::Boolean}, {"c", Type::SmallInt}, {"C", Type::SmallInt},
        {"s", Type::SmallInt}, {"S", Type::Integer}, {"i", Type::Integer},  {"I", Type::BigInt},
        {"l", Type::BigInt},   {"L", Type::HugeInt}, {"e", Type::Real},     {"f", Type::Real},
        {"g", Type::Double},   {"u", Type::Text},    {"U", Type::Text},     {"vu", Type::Text},
        {"z", Type::Text},     {"Z", Type::Text},    {"vz", Type::Text}};
    if (is_list()) return column_of_lists();
    if (inner_) return inner_->column();
    if (types.contains(format_))
      return {.type = types.at(format_), .holds_only_null = format_ == "n"};
    if (format_.starts_with("w:")) return {.type = Type::Text};
    if (format_.starts_with("ts") || format_.starts_with("td")) return {.type = Type::Timestamp};
    if (!format_.starts_with("d:") || parameter(2).value_or(128) != 128)
      return {.type = Type::Condition};
    return {.type = parameter(1) > 0    ? Type::Double
                    : parameter(0) > 18 ? Type::HugeInt
                                        : Type::BigInt};
  }

  /// The layout in which the cells lie already, or Null.
  Array::Layout layout() const {
    using enum Array::Layout;
    static const std::map<std::string_view, Array::Layout> layouts{
        {"s", Int16}, {"i", Int32}, {"l", Int64}, {"f", Float32}, {"g", Float64}, {"U", Text}};
    return !inner_ && layouts.contains(format_) ? layouts.at(format_) : Null;
  }

  Value value(const Data& data, std::int64_t row) const {
    const std::int64_t i = data.offset + row;
    if (is_null_at(data, i)) return {};
    if (is_list()) return text_of_list(data, row);
    if (inner_)
      return inner_->value(*data.dictionary, std::get<std::int64_t>(plain_value(data, i)));
    return plain_value(data, i);
  }

 private:
  bool is_list() const { return format_ == "+l" || format_ == "+L" || format_.starts_with("+w:"); }
  bool is_null_at(const Data& data, std::int64_t i) const {
    return format_ == "n" || (data.buffers[0] != nullptr && !bit_at(data.buffers[0], i));
  }

  /// The numbers after the colon, as in "d:9,3".
  std::optional<std::int64_t> parameter(std::size_t place) const {
    const auto words = split_words(std::string_view(format_).substr(format_.find(':') + 1));
    return place < words.size() ? parse_integer(words[place]) : std::nullopt;
  }

  Column column_of_lists() const {
    Column element = inner_->column();
    if (element.type == Type::Text) return {.type = Type::Text, .array_type = "json"};
    if (element.type != Type::Opaque && !is_numeric(element.type)) return {.type = Type::Condition};
    if (element.type != Type::Opaque) {
      const Type held = element.type == Type::HugeInt ? Type::BigInt : element.type;
      element = {.type = Type::Opaque, .array_type = votable_type({.type = held}).datatype};
    }
    const bool is_fixed = format_.starts_with("+w:") && element.array_size != "*";
    const std::string faster = element.array_size.empty() ? "" : element.array_size + "x";
    element.array_size = is_fixed ? faster + format_.substr(3) : "*";
    return element;
  }

  /// Where the cell starts and ends among the children or the bytes.
  std::pair<std::int64_t, std::int64_t> extent(const Data& data, std::int64_t i) const {
    if (format_.find("w:") != std::string::npos) {
      const std::int64_t size = parameter(0).value_or(0);
      return {i * size, (i + 1) * size};
    }
    if (std::isupper(format_.back()) != 0)
      return {number_at<std::int64_t>(data, i), number_at<std::int64_t>(data, i + 1)};
    return {number_at<std::int32_t>(data, i), number_at<std::int32_t>(data, i + 1)};
  }

  template <typename Action>
  void for_each_element(const Data& data, std::int64_t row, const Action& action) const {
    if (!is_list()) return action(value(data, row));
    if (is_null_at(data, data.offset + row)) return;
    const auto [first, last] = extent(data, data.offset + row);
    for (std::int64_t k = first; k < last; ++k)
      inner_->for_each_element(*data.children[0], k, action);
  }

  Value text_of_list(const Data& data, std::int64_t row) const {
    if (!lists_) lists_ = column();
    if (lists_->type == Type::Text) {
      nlohmann::json texts = nlohmann::json::array();
      for_each_element(data, row, [&](const Value& text) {
        texts.push_back(is_null(text) ? nlohmann::json()
                                      : nlohmann::json(std::get<std::string>(text)));
      });
      return texts.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    }
    ArrayText numbers(type_named(lists_->array_type));
    for_each_element(data, row, [&](const Value& number) { numbers.add(number); });
    return numbers.finish();
  }

  /// A view holds its length, and then either short text or where longer text is.
  static std::string viewed_text(const Data& data, std::int64_t i) {
    const auto* view = static_cast<const std::int32_t*>(data.buffers[1]) + 4 * i;
    const char* start = view[0] <= 12
                            ? reinterpret_cast<const char*>(view + 1)
                            : static_cast<const char*>(data.buffers[2 + view[2]]) + view[3];
    return {start, static_cast<std::size_t>(view[0])};
  }

  Value timestamp(const Data& data, std::int64_t i) const {
    if (format_ == "tdD") return timestamp_text(number_at<std::int32_t>(data, i) * 86'400'000'000);
    const auto count = number_at<std::int64_t>(data, i);
    switch (format_[2]) {
      case 's': return timestamp_text(count * 1'000'000);
      case 'm': return timestamp_text(count * 1000);
      case 'u': return timestamp_text(count);
      default: return timestamp_text(count / 1000 - (count % 1000 < 0 ? 1 : 0));
    }
  }

  Value decimal(const Data& data, std::int64_t i) const {
    __extension__ __int128 digits = 0;
    std::memcpy(&digits, static_cast<const char*>(data.buffers[1]) + 16 * i, sizeof digits);
    const std::int64_t scale = parameter(1).value_or(0);
    if (scale > 0) return parse_double(fmt::format("{}e-{}", digits, scale)).value_or(0);
    const std::string whole = fmt::format("{}{}", digits, std::string(-scale, '0'));
    if (const std::optional<Value> integer = parse_wide_integer(whole)) return *integer;
    throw Error("overflow"_code, fmt::format("the integer {} is too large for 64 bits", whole));
  }

  Value plain_value(const Data& data, std::int64_t i) const {
    switch (format_[0]) {
      case 'b': return std::int64_t{bit_at(data.buffers[1], i)};
      case 'c': return std::int64_t{number_at<std::int8_t>(data, i)};
      case 'C': return std::int64_t{number_at<std::uint8_t>(data, i)};
      case 's': return std::int64_t{number_at<std::int16_t>(data, i)};
      case 'S': return std::int64_t{number_at<std::uint16_t>(data, i)};
      case 'i': return std::int64_t{number_at<std::int32_t>(data, i)};
      case 'I': return std::int64_t{number_at<std::uint32_t>(data, i)};
      case 'l': return number_at<std::int64_t>(data, i);
      case 'L': return from_unsigned(number_at<std::uint64_t>(data, i));
      case 'e': return half_to_double(number_at<std::uint16_t>(data, i));
      case 'f': return double{number_at<float>(data, i)};
      case 'g': return number_at<double>(data, i);
      case 'd': return decimal(data, i);
      case 't': return timestamp(data, i);
      case 'v': return viewed_text(data, i);
      default:
        const auto [first, last] = extent(data, i);
        const auto* bytes = static_cast<const char*>(data.buffers[data.n_buffers - 1]);
        return std::string(bytes + first, bytes + last);
    }
  }

  std::string format_;
  std::shared_ptr<Decoder> inner_;  ///< Of a dictionary's values, or a list's elements.
  mutable std::optional<Column> lists_;
};

/// A count, and then each key and value after its length. astropy puts units and UCDs there.
void read_field_metadata(const char* next, Column& column) {
  const auto take_size = [&] {
    std::int32_t size = 0;
    std::memcpy(&size, std::exchange(next, next + sizeof size), sizeof size);
    return static_cast<std::size_t>(size);
  };
  const auto take_text = [&] {
    const std::size_t size = take_size();
    return std::string(std::exchange(next, next + size), size);
  };
  for (std::size_t count = next != nullptr ? take_size() : 0; count > 0; --count) {
    const std::string key = take_text();
    const std::string value = take_text();
    if (key == "unit") column.unit = value;
    if (key == "ucd") column.ucd = value;
    if (key == "description") column.description = value;
    if (key == "frame") column.frame = value;
  }
}

/// Some rows of one of the stream's batches.
struct Slice {
  std::shared_ptr<Data> batch;
  std::int64_t first;
  std::int64_t rows;
};

Array cells_of(const Slice& slice, std::size_t place, const Decoder& decoder,
               const Column& column) {
  const Data& data = *slice.batch->children[place];
  const std::int64_t first = slice.batch->offset + slice.first;
  const std::int64_t start = data.offset + first;
  const auto* validity =
      static_cast<const std::uint8_t*>(data.n_buffers > 0 ? data.buffers[0] : nullptr);
  if (decoder.layout() == Array::Layout::Null || (validity != nullptr && start % 8 != 0)) {
    ArrayBuilder cells(column.type);
    for (std::int64_t i = 0; i < slice.rows; ++i) cells.add(decoder.value(data, first + i));
    return cells.finish();
  }
  Array shared{.layout = decoder.layout(),
               .data = data.buffers[data.n_buffers - 1],
               .validity = validity != nullptr ? validity + start / 8 : nullptr,
               .owner = slice.batch,
               .is_borrowed = true};
  if (shared.layout == Array::Layout::Text)
    shared.offsets = static_cast<const std::int64_t*>(data.buffers[1]) + start;
  shared.data =
      shared.cells<char>() + static_cast<std::size_t>(start) * number_width(shared.layout);
  return shared;
}

}  // namespace

MemoryTable import_stream(Stream& stream, const std::string& name) {
  const auto check = [&](int status) {
    if (status == 0) return;
    const char* cause = stream.get_last_error(&stream);
    throw Error("unreadable-table"_code,
                fmt::format("cannot read {}: {}", name, cause ? cause : std::strerror(status)));
  };
  const auto schema = owned<Schema>();
  check(stream.get_schema(&stream, schema.get()));
  if (std::string_view(schema->format) != "+s")
    throw Error("unreadable-table"_code, name + " is one column, and not a table");

  MemoryTable table;
  std::vector<Decoder> decoders;
  std::vector<bool> are_readable;
  for (std::int64_t i = 0; i < schema->n_children; ++i) {
    const Schema& field = *schema->children[i];
    Column& column = table.columns.emplace_back(decoders.emplace_back(field).column());
    column.name = field.name != nullptr ? field.name : "";
    read_field_metadata(field.metadata, column);
    are_readable.push_back(column.type != Type::Condition);
    if (!are_readable.back()) column.type = Type::Opaque;  // It matters only if it is used.
  }

  std::vector<Slice> slices;
  for (auto batch = owned<Data>();; batch = owned<Data>()) {
    check(stream.get_next(&stream, batch.get()));
    if (batch->release == nullptr) break;
    for (std::int64_t first = 0; first < batch->length; first += slices.back().rows) {
      const auto most = static_cast<std::int64_t>(rows_in_batch(slices.size()));
      slices.push_back({batch, first, std::min(most, batch->length - first)});
      table.batch_rows.push_back(static_cast<std::size_t>(slices.back().rows));
    }
  }
  table.cells = [name, decoders, are_readable, slices, columns = table.columns](std::size_t batch,
                                                                                std::size_t i) {
    if (are_readable[i]) return cells_of(slices[batch], i, decoders[i], columns[i]);
    throw Error::in_file("bad-table"_code, name, 0,
                         fmt::format("ADQL has no type for column {}", columns[i].name),
                         "give it as plain numbers or text");
  };
  return table;
}

}  // namespace adql::arrow
