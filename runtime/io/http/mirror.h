#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "runtime/io/disk_file.h"

namespace adql {

/// A sparse temporary copy of a file on a web server, which holds only the parts that were asked
/// for. It serves a library that reads only from disk. Everything throws Error.
class Mirror {
 public:
  /// Fetches the last `tail` bytes; or all, from a server that takes no range requests.
  /// `cancellation` must outlive this.
  Mirror(std::string url, std::uint64_t tail, const Cancellation& cancellation);

  const std::shared_ptr<DiskFile>& file() const { return file_; }
  /// Fetches the bytes from `first` up to `end`.
  void fetch(std::uint64_t first, std::uint64_t end);

 private:
  /// Gives the place of the first byte that came.
  std::uint64_t request(const std::string& range);

  std::string url_;
  const Cancellation& cancellation_;
  std::shared_ptr<DiskFile> file_ = DiskFile::temporary();
  std::string version_;     ///< The file's size and ETag.
  std::uint64_t tail_ = 0;  ///< All the bytes from here on are in the copy.
};

}  // namespace adql
