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
std::unique_ptr<ByteSource> string_source(std::string bytes);

/// A regular file appears whole at close(), or not at all, however the process ends. Devices,
/// pipes and "-" (standard output) are written as they are.
std::unique_ptr<ByteSink> open_sink(const std::string& path);
/// Appends to `bytes`, which must outlive the sink.
std::unique_ptr<ByteSink> string_sink(std::string& bytes);

}  // namespace adql
