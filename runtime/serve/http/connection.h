#pragma once

#include <httplib.h>

#include <atomic>
#include <chrono>
#include <cstddef>
#include <string>

#include "adql/runtime/io/io.h"

namespace adql::serve {

/// A client's socket, as cpp-httplib reads and writes it. This adds what the library lacks: limits
/// on the size and the time of the headers, long URLs, and notice of a client that hangs up.
class Connection final : public httplib::Stream {
 public:
  Connection(httplib::Stream& stream, const Cancellation& stop)
      : stream_(stream), cancellation_(&stop) {}

  const Cancellation& cancellation() const { return cancellation_; }
  /// Call it first. It keeps the URL's query from the library, which would refuse one of 8 kB.
  void read_request_line();
  /// What followed the `?`. Throws Refusal if it was too long.
  const std::string& query() const;
  /// Allows this many more bytes to be read, as long as they do not arrive too slowly.
  void expect_body(std::size_t most_bytes);
  /// Any thread may call this.
  void cancel_if_gone();
  /// Drains the socket briefly: closing with unread bytes resets it, and the reply may be lost.
  void linger();

  bool is_readable() const override { return stream_.is_readable(); }
  bool is_writable() const override { return stream_.is_writable(); }
  ssize_t read(char* buffer, std::size_t size) override;
  ssize_t write(const char* bytes, std::size_t size) override { return stream_.write(bytes, size); }
  void get_remote_ip_and_port(std::string& ip, int& port) const override {
    stream_.get_remote_ip_and_port(ip, port);
  }
  void get_local_ip_and_port(std::string& ip, int& port) const override {
    stream_.get_local_ip_and_port(ip, port);
  }
  socket_t socket() const override { return stream_.socket(); }

 private:
  using Clock = std::chrono::steady_clock;

  ssize_t read_socket(char* buffer, std::size_t size);

  httplib::Stream& stream_;
  std::string unread_;  ///< Of the request line.
  std::string query_;
  Cancellation cancellation_;
  std::atomic<bool> is_reading_ = false;
  std::size_t bytes_left_ = std::size_t{1} << 16U;
  Clock::time_point deadline_ = Clock::now() + std::chrono::seconds(10);
};

}  // namespace adql::serve
