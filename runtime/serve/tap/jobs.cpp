#include "runtime/serve/tap/jobs.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <random>
#include <utility>

#include "runtime/serve/tap/resources.h"

namespace adql::serve {
namespace {

/// Knowing a job's id is all that it takes to read its result.
std::string secret_job_id() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

/// Jobs are kept in memory, and their uploads on disk.
void check_job_size(const Form& form, const Limits& limits) {
  std::size_t text = 0;
  std::size_t files = 0;
  for (const auto& [name, value] : form.values) text += name.size() + value.size() + 100;
  for (const auto& [name, file] : form.files) files += file->size();
  if (text > std::size_t{2} << 20U || form.files.size() > 20 ||
      std::cmp_greater(files, limits.body_bytes)) {
    throw Refusal(413, "over-limit"_code,
                  "a job may have 2 MB of parameters, and 20 uploads that fit one request");
  }
}

}  // namespace

Job::Job(const Backend& backend, std::string id, std::string client, const Cancellation& stop)
    : backend_(backend), id_(std::move(id)), client_(std::move(client)), cancellation_(&stop) {
  state_.seconds = backend.limits().seconds;
  state_.destruction = state_.created + std::chrono::seconds(backend.limits().keep_seconds);
}

Job::State Job::state() const {
  const std::lock_guard lock(mutex_);
  return state_;
}

void Job::require_pending() const {
  if (state_.phase != "PENDING") refuse_bad_request("the job has already been started");
}

void Job::add_parameters(const Form& form) {
  const std::lock_guard lock(mutex_);
  require_pending();
  Form changed = state_.form;
  for (const auto& [name, value] : form.values) {
    if (name != "UPLOAD") changed.values.erase(name);
  }
  changed.values.insert(form.values.begin(), form.values.end());
  changed.values.erase("PHASE");
  for (const auto& [name, file] : form.files) changed.files[name] = file;
  check_job_size(changed, backend_.limits());
  state_.form = std::move(changed);
}

void Job::set_seconds(std::int64_t seconds) {
  const std::lock_guard lock(mutex_);
  require_pending();
  state_.seconds =
      seconds > 0 ? std::min(seconds, backend_.limits().seconds) : backend_.limits().seconds;
}

void Job::set_destruction(Time time) {
  const std::lock_guard lock(mutex_);
  state_.destruction =
      std::min(time, state_.created + std::chrono::seconds(backend_.limits().keep_seconds));
}

bool Job::mark_queued() {
  const std::lock_guard lock(mutex_);
  if (state_.phase != "PENDING") return false;
  state_.phase = "QUEUED";
  return true;
}

void Job::start(Slots::Slot slot) {
  const std::lock_guard lock(mutex_);
  if (state_.phase != "QUEUED") return;
  thread_ = std::jthread(&Job::run, this, state_.form, state_.seconds, std::move(slot));
  state_.phase = "EXECUTING";
  state_.started = std::chrono::system_clock::now();
}

void Job::abort() {
  const std::lock_guard lock(mutex_);
  if (state_.ended) return;
  cancellation_.cancel();
  state_.phase = "ABORTED";
  state_.ended = std::chrono::system_clock::now();
}

void Job::run(const Form& form, std::int64_t seconds, Slots::Slot slot) {
  Response result;
  std::optional<Diagnostic> failure;
  try {
    const Cancellation cancellation(&cancellation_, std::chrono::seconds(seconds));
    result = backend_.log().record(
        {client_, "async", form.get("QUERY")},
        [&](QueryLog::Entry& entry) { return run_tap_query(backend_, form, cancellation, entry); });
  } catch (const Error& error) {
    failure = error.diagnostic();
  } catch (const std::exception& error) {
    failure = Error("node-failed"_code, error.what()).diagnostic();
  }
  slot.reset();

  const std::lock_guard lock(mutex_);
  state_.form.files.clear();
  if (state_.ended) return;
  state_.phase = failure ? "ERROR" : "COMPLETED";
  state_.ended = std::chrono::system_clock::now();
  state_.result = std::move(result);
  state_.error = std::move(failure);
}

Jobs::Jobs(const Backend& backend, const Cancellation& stop)
    : backend_(backend), stop_(stop), dispatcher_([this](const std::stop_token& finished) {
        while (!finished.stop_requested()) {
          std::this_thread::sleep_for(std::chrono::milliseconds(50));
          start_queued();
        }
      }) {}

void Jobs::enqueue(const std::shared_ptr<Job>& job) {
  if (!job->mark_queued()) return;
  {
    const std::lock_guard lock(queue_mutex_);
    std::erase_if(queue_, std::mem_fn(&std::weak_ptr<Job>::expired));
    queue_.push_back(job);
  }
  start_queued();
}

void Jobs::start_queued() {
  const std::lock_guard lock(queue_mutex_);
  for (; !queue_.empty() && !stop_.requested(); queue_.pop_front()) {
    Slots::Slot slot = backend_.slots().take_spare();
    if (!slot) return;
    if (const auto job = queue_.front().lock()) job->start(std::move(slot));
  }
}

std::shared_ptr<Job> Jobs::create(const std::string& client) {
  remove_expired();
  const std::lock_guard lock(mutex_);
  if (std::ssize(jobs_) >= backend_.limits().kept_jobs) {
    throw Refusal(
        503, "over-limit"_code,
        fmt::format("the service is keeping its limit of {} jobs; delete some", jobs_.size()));
  }
  auto job = std::make_shared<Job>(backend_, secret_job_id(), client, stop_);
  return jobs_[job->id()] = job;
}

std::shared_ptr<Job> Jobs::find(const std::string& id) {
  std::unique_lock lock(mutex_);
  const auto found = jobs_.find(id);
  std::shared_ptr<Job> job = found == jobs_.end() ? nullptr : found->second;
  lock.unlock();
  return job && job->state().destruction > std::chrono::system_clock::now() ? job : nullptr;
}

std::vector<std::shared_ptr<Job>> Jobs::all() {
  std::multimap<Job::Time, std::shared_ptr<Job>, std::greater<>> by_age;
  {
    const std::lock_guard lock(mutex_);
    for (const auto& [id, job] : jobs_) by_age.emplace(job->state().created, job);
  }
  std::vector<std::shared_ptr<Job>> jobs;
  jobs.reserve(by_age.size());
  for (const auto& [time, job] : by_age) jobs.push_back(job);
  return jobs;
}

void Jobs::remove(Job& job) {
  job.abort();
  const std::lock_guard lock(mutex_);
  jobs_.erase(job.id());  // The caller holds a pointer too, so the job's slow destructor does not
                          // run under the lock.
}

void Jobs::remove_expired() {
  for (const auto& job : all()) {
    if (job->state().destruction <= std::chrono::system_clock::now()) remove(*job);
  }
}

}  // namespace adql::serve
