#pragma once

#include <cstdint>
#include <string>

#include "runtime/io/disk_file.h"

namespace adql::parquet {

/// The `_metadata` of a folder: one footer that lists the row groups of all its files. DuckDB does
/// not write this, so the footers that it has written are spliced here. It reads no others.
class Summary {
 public:
  /// `path` is what the folder calls the file.
  void add(DiskFile& file, const std::string& path, std::int64_t rows);
  /// The bytes of the summary. `schema` is a file with the same columns.
  std::string finish(DiskFile& schema) const;

 private:
  std::string groups_;
  std::size_t group_count_ = 0;
  std::int64_t rows_ = 0;
};

/// The last bytes of a Parquet file: its footer, the footer's size and four letters.
std::string ending_of(DiskFile& file);

}  // namespace adql::parquet
