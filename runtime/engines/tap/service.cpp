#include "runtime/engines/tap/service.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "base/text.h"

namespace adql::tap {
namespace {

using namespace std::chrono_literals;

/// Services have no common code for a synchronous query that ran out of time.
bool is_timeout(const Error& error) {
  const std::string message = to_lower(error.what());
  return std::ranges::any_of(
      std::initializer_list<const char*>{"timed out", "timeout", "time out", "time limit",
                                         "status 408", "status 504", "sent nothing"},
      [&](const char* words) { return message.find(words) != std::string::npos; });
}

void wait_for(std::chrono::milliseconds time, const Cancellation& cancellation) {
  for (; time > 0ms; time -= 20ms) {
    cancellation.check();
    std::this_thread::sleep_for(20ms);
  }
}

/// Sends it again while the server says that it is busy, and will not be for long.
std::unique_ptr<HttpReply> send_patiently(const HttpRequest& request,
                                          const Cancellation& cancellation) {
  for (int tries = 1;; ++tries) {
    auto reply = send_request(request);
    const bool is_busy = reply->status() == 429 || reply->status() == 503;
    const std::chrono::seconds pause = reply->retry_after();
    if (!is_busy || pause <= 0s || pause > 60s || tries == 5) return reply;
    wait_for(pause, cancellation);
  }
}

/// Whether a redirect says that the resource has moved, and not where its answer is. Servers use
/// 302 for both.
bool has_moved(const HttpReply& reply, const std::string& path) {
  const int status = reply.status();
  return status == 301 || status == 307 || status == 308 ||
         (status == 302 && displayed_url(reply.redirect()).ends_with(path));
}

}  // namespace

std::unique_ptr<TableReader> Result::open(const std::vector<Column>& columns) const {
  return open_table(file->source(), "the reply", {.allow_truncated = true, .columns = columns});
}

/// A UWS job, which is deleted however we leave it. That also stops it.
class Service::Job {
 public:
  Job(const Service& service, HttpRequest query, const Cancellation& cancellation)
      : service_(service), cancellation_(cancellation) {
    query.follow_redirects = false;
    const auto reply = service.send("/async", std::move(query), cancellation);
    const std::string location = reply->redirect();
    if (reply->status() / 100 != 3 || location.empty()) service.fail_with(*reply);
    const std::string url =
        location.substr(0, location.find_last_not_of('/', location.find('?') - 1) + 1);
    path_ = "/async" + url.substr(url.rfind('/'));
  }
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  ~Job() {
    try {
      service_.send(path_, {.method = "DELETE", .follow_redirects = false},
                    Cancellation(nullptr, 5s));
    } catch (const Error&) {
      // The service will destroy it when its time is up.
    }
  }

  Result run() {
    const auto reply = service_.send(
        path_ + "/phase", {.form = {{"PHASE", "RUN"}}, .follow_redirects = false}, cancellation_);
    if (reply->status() >= 400) service_.fail_with(*reply);
    for (auto pause = 20ms;; pause = std::min(pause * 2, 3000ms)) {
      const XmlElement job = poll();
      const std::string phase = to_upper(job.child_text("phase"));
      if (phase == "COMPLETED") return service_.receive(*get("/results/result"));
      if (phase == "ERROR") fail_with_cause(job);
      if (phase != "PENDING" && phase != "QUEUED" && phase != "EXECUTING" && phase != "SUSPENDED" &&
          phase != "UNKNOWN") {
        service_.fail(fmt::format("the job ended in phase '{}'", phase));
      }
      wait_for(pause, cancellation_);
    }
  }

 private:
  std::unique_ptr<HttpReply> get(const char* part) const {
    return service_.send(path_ + part, {}, cancellation_);
  }

  /// A job may run for hours, so one lost poll does not end it.
  XmlElement poll() const {
    for (int failures = 1;; ++failures) {
      try {
        return service_.get_xml(path_ + "?WAIT=30", cancellation_);
      } catch (const EngineError&) {
        if (failures == 4) throw;
        wait_for(failures * 200ms, cancellation_);
      }
    }
  }

  [[noreturn]] void fail_with_cause(const XmlElement& job) const {
    const XmlElement* summary = job.child("errorSummary");
    if (summary != nullptr) service_.fail(summary->child_text("message"));
    service_.fail_with(*get("/error"));
  }

  const Service& service_;
  const Cancellation& cancellation_;
  std::string path_;
};

Service::Service(const std::string& url, Redirects redirects) : redirects_(redirects) {
  const std::size_t question = std::min(url.find('?'), url.size());
  base_ = url.substr(0, question);
  if (base_.ends_with('/')) base_.pop_back();
  name_ = displayed_url(base_);
  const std::string setting = url.substr(question);
  if (setting == "?mode=sync") {
    mode_ = Mode::Sync;
  } else if (setting == "?mode=async") {
    mode_ = Mode::Async;
  } else if (!setting.empty()) {
    throw Error("bad-url"_code, "a TAP service's URL may end only with ?mode=sync or ?mode=async");
  }
}

XmlElement Service::get_xml(const std::string& path, const Cancellation& cancellation) const {
  return read_xml(*send(path, {}, cancellation), path);
}

std::optional<XmlElement> Service::find_xml(const std::string& path,
                                            const Cancellation& cancellation) const {
  const auto reply = send(path, {}, cancellation);
  if (reply->status() == 401) fail_with(*reply);
  if (reply->status() != 200) return std::nullopt;
  const std::string text = read_bytes(*reply, most_xml_bytes + 1);
  try {
    return parse_xml(text, name_ + path);
  } catch (const Error&) {
    return std::nullopt;
  }
}

XmlElement Service::read_xml(HttpReply& reply, const std::string& path) const {
  if (reply.status() != 200) fail_with(reply);
  const std::string text = read_bytes(reply, most_xml_bytes + 1);
  try {
    return parse_xml(text, name_ + path);
  } catch (const Error& error) {
    fail(fmt::format("{} is not understood: {}", path, error.what()));
  }
}

Result Service::run(const HttpRequest& query, const Cancellation& cancellation) {
  if (mode_ != Mode::Async) {
    HttpRequest request = query;
    if (mode_ == Mode::Automatic) request.patience = 120s;
    try {
      return receive(*send("/sync", std::move(request), cancellation));
    } catch (const EngineError& error) {
      cancellation.check();
      if (mode_ == Mode::Sync || !is_timeout(error)) throw;
      mode_ = Mode::Async;
    }
  }
  return Job(*this, query, cancellation).run();
}

std::unique_ptr<HttpReply> Service::send(const std::string& path, HttpRequest request,
                                         const Cancellation& cancellation) const {
  const bool wants_answer = std::exchange(request.follow_redirects, false);
  request.url = base_ + path;
  request.on_wait = [&cancellation] { cancellation.check(); };
  for (int hops = 0; hops < 10; ++hops) {
    auto reply = send_patiently(request, cancellation);
    const std::string next = reply->status() / 100 == 3 ? reply->redirect() : "";
    const bool moved = has_moved(*reply, path);
    if (next.empty() || (!moved && !wants_answer)) return reply;
    if (redirects_ == Redirects::WithinService && !displayed_url(next).starts_with(name_ + "/")) {
      fail("it redirects to somewhere else");
    }
    if (!moved) {
      request = {
          .follow_redirects = false, .patience = request.patience, .on_wait = request.on_wait};
    }
    request.url = next;
  }
  fail("it redirects without end");
}

/// Only the end of a VOTable shows whether it is whole, so no row is passed on before that.
Result Service::receive(HttpReply& reply) const {
  if (reply.status() != 200) fail_with(reply);
  Result result{DiskFile::temporary()};
  copy_bytes(reply, *result.file->sink());
  const std::string start = read_bytes(*result.file->source(), 200);
  if (start.find('<') == std::string::npos) fail("the reply is not a VOTable: " + start);
  try {
    const auto rows = result.open({});
    rows->want_only({});
    for (Row row; rows->next(row);) ++result.rows;
    result.overflowed = rows->truncated();
  } catch (const Error& error) {
    fail(error.what());
  }
  return result;
}

void Service::fail_with(HttpReply& reply) const {
  const std::string body = read_bytes(reply, 1 << 20);
  std::string cause(trim(body).substr(0, 300));
  try {
    if (cause.starts_with('<')) {
      cause.clear();
      open_table(string_source(body), name_);
    }
  } catch (const Error& error) {
    if (error.diagnostic().code == "error-votable") cause = error.what();
  }
  fail(fmt::format("HTTP status {}{}{}", reply.status(), cause.empty() ? "" : ": ", cause));
}

void Service::fail(std::string_view problem) const {
  throw EngineError("tap-failed"_code,
                    fmt::format("the TAP service {} failed: {}", name_, problem));
}

}  // namespace adql::tap
