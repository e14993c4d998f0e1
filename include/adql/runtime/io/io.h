#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

// Streams of bytes, and cancelling the work that waits on them.

namespace adql {

/// A cancellation token. It fires on request, at a deadline, or when its parent does.
class Cancellation {
 public:
  using Seconds = std::chrono::duration<double>;

  /// `parent` must outlive this. A `timeout` counts from now; zero is none.
  explicit Cancellation(const Cancellation* parent = nullptr, Seconds timeout = {})
      : parent_(parent), timeout_(timeout) {}

  /// Safe from any thread, and from a signal handler.
  void cancel() noexcept { cancelled_ = true; }

  bool requested() const;
  /// If requested, throws: an Error "cancelled", or an EngineError "timeout".
  void check() const;

 private:
  bool expired() const;

  const Cancellation* parent_;
  Seconds timeout_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::atomic<bool> cancelled_ = false;
};

/// How much of this machine the work on rows may use.
struct Resources {
  std::size_t threads = 0;         ///< With 0, one for each core.
  std::uint64_t memory_bytes = 0;  ///< Past this, rows spill to disk. With 0, half of the memory.
  /// The most rows in a tile of a join, or in a partition of HATS that is written. With 0, as many
  /// as suit the memory.
  std::int64_t partition_rows = 0;

  /// These give the same with the defaults filled in.
  std::size_t thread_count() const;
  std::uint64_t memory_limit() const;
};

/// The bytes of a limit on memory such as "500MB", "1.5 GiB" or "4G". Throws Error.
std::uint64_t parse_memory_size(std::string_view text);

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
  /// The open file, if these bytes are to be the whole of a regular one; otherwise -1.
  virtual int descriptor() const { return -1; }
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
