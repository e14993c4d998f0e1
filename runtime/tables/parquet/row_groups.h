#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/duck/database.h"
#include "runtime/io/http/mirror.h"

// Reading chosen row groups and columns of a Parquet file, on disk or on a web server.

namespace adql::parquet {

/// What the footer says of one column in one row group.
struct Chunk {
  std::string path;  ///< The column's name, and for a nested one ", " and its members' names.
  std::uint64_t first_byte = 0;
  std::uint64_t bytes = 0;
  std::string least, greatest;  ///< Empty if they are not stated.
  std::optional<std::int64_t> nulls;
};

struct RowGroup {
  std::int64_t first_row = 0;
  std::int64_t rows = 0;
  std::vector<Chunk> chunks;
};

/// Everything throws Error.
class RowGroupFile {
 public:
  /// Reads the footer. The arguments must outlive this.
  RowGroupFile(const std::string& location, duck::Connection& connection,
               const Cancellation& cancellation);

  const std::vector<RowGroup>& groups() const { return groups_; }
  bool is_remote() const { return mirror_.has_value(); }
  /// Where DuckDB can read the file. Of a remote one it can read only what has been fetched.
  std::string path() const { return file_->path(); }
  /// They must be in the order of the file.
  void fetch(const std::vector<const Chunk*>& chunks);

 private:
  void open_remote(const std::string& url, const Cancellation& cancellation);

  std::optional<Mirror> mirror_;
  std::shared_ptr<DiskFile> file_;
  std::vector<RowGroup> groups_;
};

}  // namespace adql::parquet
