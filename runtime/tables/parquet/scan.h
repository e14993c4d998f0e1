#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "adql/base/value.h"
#include "runtime/io/disk_file.h"

namespace adql {

/// How DuckDB reads a table's Parquet files for itself, so that it decodes only the columns and the
/// row groups that a query needs.
struct ParquetScan {
  /// Files that are read in the same way.
  struct Part {
    std::vector<std::string> paths;
    /// DuckDB's name and type for each of the files' own columns, which the SQL calls c0, c1...
    std::vector<std::pair<std::string, std::string>> stored;
    /// SQL for each of the table's columns.
    std::vector<std::string> values;
    /// For each of those, the places of the stored columns that it reads.
    std::vector<std::vector<std::size_t>> sources;

    bool is_like(const Part& other) const {
      return stored == other.stored && values == other.values;
    }
  };

  std::vector<Part> parts;
  std::vector<std::shared_ptr<DiskFile>> open_files;  ///< Those whose paths are of descriptors.

  std::vector<std::string> paths() const;
  /// A query for these columns, in the order of the files. Arrays are text, unless `keeps_lists`
  /// lets them stay as they are stored.
  std::string query(const std::vector<std::size_t>& columns, bool keeps_lists = false) const;
};

/// DuckDB's name for a type, as a column of a ParquetScan has it.
std::string_view scanned_type(Type type);

}  // namespace adql
