#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

namespace adql {

/// Where a table's bytes come from. Failures are thrown as Error.
class ByteSource {
 public:
  virtual ~ByteSource() = default;
  /// Reads at most `size` bytes and returns how many; 0 only at the end.
  virtual std::size_t read(char* buffer, std::size_t size) = 0;
  /// The open file, if these bytes are the whole of a regular one; otherwise -1.
  virtual int descriptor() const { return -1; }
};

/// Where a table's bytes go. Nothing counts as written until close() has returned.
class ByteSink {
 public:
  virtual ~ByteSink() = default;
  virtual void write(std::string_view bytes) = 0;
  virtual void close() {}
};

/// Opens a path, an http(s) URL, or "-" for standard input.
std::unique_ptr<ByteSource> open_source(const std::string& location);
/// The same without URLs, so that the caller needs no HTTP library.
std::unique_ptr<ByteSource> open_local_source(const std::string& location);
/// What messages call it.
std::string displayed_location(const std::string& location);
std::unique_ptr<ByteSource> string_source(std::string bytes);
/// These decompress gzip and bzip2 data; `name` is what messages call it.
std::unique_ptr<ByteSource> gunzip(std::unique_ptr<ByteSource> source, std::string name);
std::unique_ptr<ByteSource> bunzip2(std::unique_ptr<ByteSource> source, std::string name);
/// The next `most` bytes, or all that are left.
std::string read_bytes(ByteSource& source, std::size_t most);
void copy_bytes(ByteSource& source, ByteSink& sink);

/// A regular file appears whole at close(), or not at all, however the process ends. Devices,
/// pipes and "-" (standard output) are written as they are.
std::unique_ptr<ByteSink> open_sink(const std::string& path);
/// Appends to `bytes`, which must outlive the sink.
std::unique_ptr<ByteSink> string_sink(std::string& bytes);
std::unique_ptr<ByteSink> gzip(std::unique_ptr<ByteSink> sink);

}  // namespace adql
