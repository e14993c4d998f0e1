#include "runtime/serve/http/connection.h"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>

namespace adql::serve {

void Connection::expect_body(std::size_t most_bytes) {
  bytes_left_ += most_bytes;
  deadline_ = Clock::now() + std::chrono::seconds(30);
}

ssize_t Connection::read(char* buffer, std::size_t size) {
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
