#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "runtime/serve/backend/backend.h"

namespace adql::serve {

/// A query that runs apart from the request that made it. Any thread may use it.
class Job {
 public:
  using Time = std::chrono::system_clock::time_point;

  struct State {
    std::string phase = "PENDING";
    Form form;
    Time created = std::chrono::system_clock::now();
    std::optional<Time> started;
    std::optional<Time> ended;
    Time destruction;
    std::int64_t seconds = 0;
    Response result;
    std::optional<Diagnostic> error;
  };

  Job(const Backend& backend, std::string id, std::string client, const Cancellation& stop);
  /// Waits until the query has stopped and cleared up.
  ~Job() { cancellation_.cancel(); }

  const std::string& id() const { return id_; }
  State state() const;

  /// These two throw Refusal once it has started.
  void add_parameters(const Form& form);
  void set_seconds(std::int64_t seconds);
  /// Both this and the time to run are held to the service's limits.
  void set_destruction(Time time);

  /// Returns false unless it was pending.
  bool mark_queued();
  /// Does nothing unless it is still queued.
  void start(Slots::Slot slot);
  void abort();

 private:
  void run(const Form& form, std::int64_t seconds, Slots::Slot slot);
  void require_pending() const;

  const Backend& backend_;
  std::string id_;
  std::string client_;
  mutable std::mutex mutex_;
  State state_;
  Cancellation cancellation_;
  std::jthread thread_;
};

class Jobs {
 public:
  Jobs(const Backend& backend, const Cancellation& stop);

  /// Throws Refusal if too many are kept.
  std::shared_ptr<Job> create(const std::string& client);
  /// Starts it now, or once the jobs before it have started and a slot is free.
  void enqueue(const std::shared_ptr<Job>& job);
  /// Null if there is none.
  std::shared_ptr<Job> find(const std::string& id);
  /// The newest first.
  std::vector<std::shared_ptr<Job>> all();
  void remove(Job& job);

 private:
  void remove_expired();
  void start_queued();

  const Backend& backend_;
  const Cancellation& stop_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Job>> jobs_;
  std::mutex queue_mutex_;
  std::deque<std::weak_ptr<Job>> queue_;
  std::jthread dispatcher_;
};

}  // namespace adql::serve
