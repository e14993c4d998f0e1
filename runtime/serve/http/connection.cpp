#include "runtime/serve/http/connection.h"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>

#include "runtime/serve/backend/exchange.h"

namespace adql::serve {
namespace {

constexpr std::size_t most_query_bytes = std::size_t{1} << 20U;

}  // namespace

void Connection::read_request_line() {
  bool is_in_query = false;
  for (char c = 0; c != '\n' && read_socket(&c, 1) == 1;) {
    is_in_query = is_in_query && c != ' ' && c != '\n';
    if (is_in_query) {
      query_ += c;
      if (query_.size() > most_query_bytes) break;
      ++bytes_left_;
    } else if (c == '?') {
      is_in_query = true;
    } else {
      unread_ += c;
    }
  }
  // The rest is not read. The library is given a whole request, so that it can be refused.
  if (query_.size() > most_query_bytes) unread_ += " HTTP/1.1\r\n\r\n";
}

const std::string& Connection::query() const {
  if (query_.size() <= most_query_bytes) return query_;
  throw Refusal(414, "over-limit"_code,
                "the URL is over the limit of 1 MB; send the query by POST");
}

void Connection::expect_body(std::size_t most_bytes) {
  bytes_left_ += most_bytes;
  deadline_ = Clock::now() + std::chrono::seconds(30);
}

ssize_t Connection::read(char* buffer, std::size_t size) {
  if (unread_.empty()) return read_socket(buffer, size);
  const std::size_t count = unread_.copy(buffer, size);
  unread_.erase(0, count);
  return static_cast<ssize_t>(count);
}

ssize_t Connection::read_socket(char* buffer, std::size_t size) {
  if (bytes_left_ == 0 || Clock::now() > deadline_) return -1;
  is_reading_ = true;
  const ssize_t count = stream_.read(buffer, std::min(size, bytes_left_));
  is_reading_ = false;
  if (count <= 0) return count;
  bytes_left_ -= static_cast<std::size_t>(count);
  // Each byte extends the deadline, so a client that sends 10 kB a second is never cut off.
  deadline_ += std::chrono::microseconds(100 * count);
  return count;
}

void Connection::cancel_if_gone() {
  pollfd watched{socket(), POLLRDHUP, 0};
  if (poll(&watched, 1, 0) > 0) cancellation_.cancel();
  // Shutting the socket down wakes the thread that is blocked in reading it.
  if (is_reading_ && cancellation_.requested()) shutdown(socket(), SHUT_RD);
}

void Connection::linger() {
  shutdown(socket(), SHUT_WR);
  std::array<char, 1 << 14> ignored{};
  pollfd watched{socket(), POLLIN, 0};
  const auto end = Clock::now() + std::chrono::seconds(2);
  while (Clock::now() < end && poll(&watched, 1, 200) > 0 &&
         recv(socket(), ignored.data(), ignored.size(), 0) > 0) {
  }
}

}  // namespace adql::serve
