#pragma once

#include <memory>
#include <string>
#include <vector>

#include "adql/runtime/tables/tables.h"
#include "runtime/io/disk_file.h"

// What the formats' readers and writers share. Others use tables.h.

namespace adql {

/// The most bytes in one row of any format, so that a damaged file cannot use up the memory.
constexpr std::size_t most_row_bytes = std::size_t{64} << 20U;

/// What a reader is given: the bytes, the name that messages call them, and the options.
struct TableBytes {
  std::unique_ptr<ByteSource> bytes;
  std::string name;
  ReadOptions options;

  /// For formats that are read twice or out of order.
  std::shared_ptr<DiskFile> as_file() const { return as_disk_file(*bytes, name); }
  void warn(Code code, std::size_t line, std::string message, std::string hint = {}) const;
  void warn_of_title(std::size_t header_line) const;
  /// For each table after the first. One with the same columns may well hold the rest of the rows,
  /// so that is an Error; any other gets a warning.
  void report_other_table(std::size_t line, bool has_same_columns) const;
  /// Whether the options ask for the table that has this number and name.
  bool is_chosen(std::size_t number, std::string_view table_name) const;
  /// For a part that the file lacks. `tables` describes those that it has.
  [[noreturn]] void refuse_part(const std::vector<std::string>& tables) const;
  /// For a table that its service cut short: throws Error, unless the options allow that.
  void refuse_truncated() const;
};

/// Gives a name to each column that has none, or has that of an earlier one.
void name_columns(std::vector<Column>& columns);
/// Finds the position columns and, if they state no frame, gives them the file's equatorial one.
void locate_table(Table& table, const std::string& file_frame = {});
/// The places of all the table's columns.
std::vector<std::size_t> all_columns(const Table& table);
/// One flag for each of `width` columns.
std::vector<char> wanted_flags(const std::vector<std::size_t>& columns, std::size_t width);

/// Gathers small writes into large ones.
class BufferedSink {
 public:
  explicit BufferedSink(std::unique_ptr<ByteSink> sink) : sink_(std::move(sink)) {}

  std::string& buffer() { return buffer_; }
  void flush_if_full() {
    if (buffer_.size() >= std::size_t{1} << 17U) flush();
  }
  void write(std::string_view bytes) {
    buffer_ += bytes;
    flush_if_full();
  }
  void close() {
    flush();
    sink_->close();
  }

 private:
  void flush() {
    sink_->write(buffer_);
    buffer_.clear();
  }

  std::unique_ptr<ByteSink> sink_;
  std::string buffer_;
};

}  // namespace adql
