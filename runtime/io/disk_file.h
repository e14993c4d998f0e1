#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "runtime/io/bytes.h"

namespace adql {

/// An open file, closed with its last user. Failures are thrown as Error.
class DiskFile : public std::enable_shared_from_this<DiskFile> {
 public:
  /// Takes over `descriptor`; `name` is what messages call the file.
  DiskFile(int descriptor, std::string name);
  DiskFile(const DiskFile&) = delete;
  DiskFile& operator=(const DiskFile&) = delete;
  ~DiskFile();

  /// A file in $TMPDIR that has no name, so that nothing is left behind however the process ends.
  static std::shared_ptr<DiskFile> temporary();
  /// The same in `folder`.
  static std::shared_ptr<DiskFile> unnamed(const std::string& folder, const std::string& name);

  int descriptor() const { return descriptor_; }
  /// A path that opens this file, for libraries that want one.
  std::string path() const;
  std::size_t size() const;

  void append(std::string_view bytes);
  /// Any number of sources may read at once, each from its own place.
  std::unique_ptr<ByteSource> source(std::size_t offset = 0, std::size_t end = SIZE_MAX);
  std::unique_ptr<ByteSink> sink();

 private:
  int descriptor_;
  std::string name_;
};

/// $TMPDIR, or else /tmp.
std::string temporary_folder();
/// A path that opens the same file, even if that has no name.
std::string path_of_descriptor(int descriptor);

/// The regular file that `bytes` reads, or else a temporary copy of them.
std::shared_ptr<DiskFile> as_disk_file(ByteSource& bytes, const std::string& name);

/// Throw an Error with errno's cause.
[[noreturn]] void fail_to_read(const std::string& name);
[[noreturn]] void fail_to_write(const std::string& name);

}  // namespace adql
