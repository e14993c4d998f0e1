#include "runtime/io/http/background_sender.h"

#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

#include "adql/base/diagnostic.h"
#include "adql/runtime/io/io.h"
#include "runtime/io/http/client.h"

namespace adql {
namespace {

/// Collects the lines for one URL, and posts all that are waiting whenever its thread is free.
class BackgroundSender {
 public:
  explicit BackgroundSender(std::string url)
      : url_(std::move(url)), thread_([this] { send_until_closed(); }) {}
  BackgroundSender(const BackgroundSender&) = delete;
  BackgroundSender& operator=(const BackgroundSender&) = delete;

  /// This runs as the process ends, so it waits only briefly for the last lines to be sent.
  ~BackgroundSender() {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, std::chrono::milliseconds(300),
                      [&] { return waiting_.empty() && !is_sending_; });
    closing_.cancel();
    lock.unlock();
    changed_.notify_all();
    thread_.join();
  }

  void add(const std::string& line) {
    const std::lock_guard lock(mutex_);
    if (waiting_.size() < std::size_t{1} << 20U) waiting_ += line;
    changed_.notify_all();
  }

 private:
  void send_until_closed() {
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [&] { return !waiting_.empty() || closing_.requested(); });
      if (closing_.requested()) return;
      std::string lines = std::exchange(waiting_, {});
      is_sending_ = true;
      lock.unlock();
      send(std::move(lines));
      lock.lock();
      is_sending_ = false;
      changed_.notify_all();
    }
  }

  void send(std::string lines) const {
    try {
      send_request({.url = url_,
                    .body = std::move(lines),
                    .headers = {"Content-Type: text/plain; charset=utf-8"},
                    .follow_redirects = false,
                    .patience = std::chrono::seconds(5),
                    .on_wait = [&] { closing_.check(); }});
    } catch (const Error&) {
      // Logging is best effort, and the caller has moved on.
    }
  }

  std::string url_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::string waiting_;
  bool is_sending_ = false;
  Cancellation closing_;
  std::thread thread_;
};

}  // namespace

void post_in_background(const std::string& url, const std::string& line) {
  start_http();  // First, so that what it sets up outlives the senders.
  static std::mutex mutex;
  static std::map<std::string, BackgroundSender> senders;
  const std::lock_guard lock(mutex);
  senders.try_emplace(url, url).first->second.add(line);
}

}  // namespace adql
