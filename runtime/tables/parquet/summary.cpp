// A footer is in Thrift's compact protocol. parquet.thrift gives the numbers of its fields.

#include "runtime/tables/parquet/summary.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <vector>

namespace adql::parquet {
namespace {

enum class Wire : std::uint8_t {
  Stop,
  True,
  False,
  Byte,
  Int16,
  Int32,
  Int64,
  Double,
  Bytes,
  List,
  Set,
  Map,
  Struct
};

struct Field {
  Wire type;
  std::string bytes;
};
using Fields = std::map<int, Field>;

constexpr int file_rows = 3;
constexpr int file_row_groups = 4;
constexpr int group_columns = 1;
constexpr int chunk_file_path = 1;

std::string varint(std::uint64_t number) {
  std::string bytes;
  for (; number >= 0x80; number >>= 7U) bytes += static_cast<char>(number | 0x80U);
  return bytes + static_cast<char>(number);
}

class Thrift {
 public:
  explicit Thrift(std::string_view bytes) : rest_(bytes) {}

  Fields read_struct() {
    Fields fields;
    int id = 0;
    for (std::uint8_t head = byte(); head != 0; head = byte()) {
      id = head >= 16 ? id + head / 16 : static_cast<int>(number() / 2);
      const auto type = static_cast<Wire>(head % 16);
      fields[id] = {type, type <= Wire::False ? "" : read(type)};
    }
    return fields;
  }

  std::vector<std::string> read_list() {
    const std::uint8_t head = byte();
    std::vector<std::string> elements(head / 16 < 15 ? head / 16 : number());
    for (std::string& element : elements) element = read(static_cast<Wire>(head % 16));
    return elements;
  }

 private:
  std::uint8_t byte() {
    const auto first = static_cast<std::uint8_t>(rest_.at(0));
    rest_.remove_prefix(1);
    return first;
  }

  std::uint64_t number() {
    const std::uint8_t first = byte();
    return first < 0x80 ? first : (first & 0x7fU) | number() << 7U;
  }

  /// The bytes of the next value.
  std::string read(Wire type) {
    const std::string_view start = rest_;
    if (type == Wire::Struct) {
      read_struct();
    } else if (type == Wire::List) {
      read_list();
    } else if (type >= Wire::Int16 && type <= Wire::Int64) {
      number();
    } else {
      const std::size_t size = type == Wire::Bytes ? number() : type == Wire::Double ? 8 : 1;
      rest_ = rest_.substr(size);
    }
    return std::string(start.substr(0, start.size() - rest_.size()));
  }

  std::string_view rest_;
};

std::string spell_struct(const Fields& fields) {
  std::string bytes;
  for (const auto& [id, field] : fields)
    bytes +=
        static_cast<char>(field.type) + varint(2 * static_cast<std::uint64_t>(id)) + field.bytes;
  return bytes + '\0';
}

std::string spell_structs(std::size_t count, const std::string& structs) {
  return "\xfc" + varint(count) + structs;
}

}  // namespace

void Summary::add(DiskFile& file, const std::string& path, std::int64_t rows) {
  const Fields footer = Thrift(ending_of(file)).read_struct();
  for (const std::string& bytes : Thrift(footer.at(file_row_groups).bytes).read_list()) {
    Fields group = Thrift(bytes).read_struct();
    const std::vector<std::string> chunks = Thrift(group.at(group_columns).bytes).read_list();
    std::string located;
    for (const std::string& chunk : chunks) {
      Fields fields = Thrift(chunk).read_struct();
      fields[chunk_file_path] = {Wire::Bytes, varint(path.size()) + path};
      located += spell_struct(fields);
    }
    group[group_columns].bytes = spell_structs(chunks.size(), located);
    groups_ += spell_struct(group);
    ++group_count_;
  }
  rows_ += rows;
}

std::string Summary::finish(DiskFile& schema) const {
  Fields fields = Thrift(ending_of(schema)).read_struct();
  fields[file_rows] = {Wire::Int64, varint(2 * static_cast<std::uint64_t>(rows_))};
  fields[file_row_groups] = {Wire::List, spell_structs(group_count_, groups_)};
  const std::string footer = spell_struct(fields);
  const auto size = static_cast<std::uint32_t>(footer.size());
  return "PAR1" + footer + std::string(reinterpret_cast<const char*>(&size), sizeof size) + "PAR1";
}

std::string ending_of(DiskFile& file) {
  const auto last = [&](std::size_t count) {
    return read_bytes(*file.source(file.size() - std::min(count, file.size())), count);
  };
  std::uint32_t size = 0;
  std::memcpy(&size, last(8).append(8, 0).data(), sizeof size);
  return last(std::size_t{size} + 8);
}

}  // namespace adql::parquet
