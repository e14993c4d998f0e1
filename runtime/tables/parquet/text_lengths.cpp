#include "runtime/tables/parquet/text_lengths.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <fstream>

#include "schema/xml/xml.h"

namespace adql::parquet {
namespace {

std::string placeholder_for(std::size_t column) {
  return fmt::format("\a{:09}", column);
}

}  // namespace

TextLengths::TextLengths(const Table& table) : table_(table) {
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    if (table.columns[i].type == Type::Text) longest_[i] = 1;
  }
}

KeysAndValues TextLengths::metadata() const {
  KeysAndValues metadata = metadata_of(table_);
  std::string& votable = metadata[votable_key];
  const std::vector<std::string> stored = stored_names(table_);
  std::size_t at = 0;
  for (const auto& entry : longest_) {
    const std::string& name = table_.columns[entry.first].name;
    metadata["table::len::" + stored[entry.first]] = placeholder_for(entry.first);
    at = votable.find(fmt::format("<FIELD name=\"{}\"", escape_xml(name)), at);
    at = votable.find(R"(arraysize="*")", at);
    votable.insert(votable.find('*', at), placeholder_for(entry.first));
  }
  return metadata;
}

void TextLengths::add(const Batch& batch) {
  for (auto& [column, longest] : longest_) {
    const Array& cells = batch.columns[column];
    // astropy reads NULL as "None".
    for (std::size_t row = 0; row < batch.rows; ++row)
      longest = std::max(longest, cells.is_null(row) ? 4 : cells.text(row).size());
  }
}

void TextLengths::fill_in(const std::string& path) const {
  if (longest_.empty()) return;
  std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
  // A file ends with its footer, the footer's size and four letters.
  std::uint32_t size = 0;
  file.seekg(-8, std::ios::end).read(reinterpret_cast<char*>(&size), sizeof size);
  std::string footer(size, '\0');
  const std::streamoff start = -8 - std::streamoff{size};
  file.seekg(start, std::ios::end).read(footer.data(), size);
  for (const auto& [column, longest] : longest_) {
    const std::string digits = fmt::format("{:010}", longest);
    for (int copy = 0; copy < 2; ++copy)
      footer.replace(footer.rfind(placeholder_for(column)), digits.size(), digits);
  }
  if (!file.seekp(start, std::ios::end).write(footer.data(), size).flush())
    throw Error("write-failed"_code, "cannot write the Parquet file's footer");
}

}  // namespace adql::parquet
