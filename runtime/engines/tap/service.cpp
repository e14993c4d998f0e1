#include "runtime/engines/tap/service.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "base/text.h"
#include "plan/services/user_settings.h"
#include "runtime/engines/tap/rate_limit.h"

namespace adql::tap {
namespace {

using namespace std::chrono_literals;

/// A request is all or nothing, so sending it again can neither lose a row nor double one.
template <typename Work>
auto with_retries(const Cancellation& cancellation, const Work& work) {
  for (auto pause = 250ms;; pause *= 3) {
    try {
      return work();
    } catch (const EngineError& error) {
      cancellation.check();
      if (pause > 3s || !may_pass(error)) throw;
    }
    wait_for(pause, cancellation);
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
    const std::string location = with_retries(cancellation, [&] {
      wait_for_turn(service.name_, service.request_rate_, cancellation);
      const auto reply = service.send("/async", query, cancellation);
      if (reply->status() / 100 != 3 || reply->redirect().empty()) service.fail_with(*reply);
      return reply->redirect();
    });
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
    with_retries(cancellation_, [&] {
      const auto reply = service_.send(
          path_ + "/phase", {.form = {{"PHASE", "RUN"}}, .follow_redirects = false}, cancellation_);
      // If it is running already, an earlier try got through.
      if (reply->status() >= 400 && phase_of(poll()) == "PENDING") service_.fail_with(*reply);
    });
    for (auto pause = 20ms;; pause = std::min(pause * 2, 3000ms)) {
      const XmlElement job = poll();
      const std::string phase = phase_of(job);
      if (phase == "COMPLETED")
        return with_retries(cancellation_,
                            [&] { return service_.receive(*get("/results/result")); });
      if (phase == "ERROR") fail_with_cause(job);
      if (phase != "PENDING" && phase != "QUEUED" && phase != "EXECUTING" && phase != "SUSPENDED" &&
          phase != "UNKNOWN") {
        service_.fail(fmt::format("the job ended in phase '{}'", phase));
      }
      wait_for(pause, cancellation_);
    }
  }

 private:
  static std::string phase_of(const XmlElement& job) { return to_upper(job.child_text("phase")); }

  std::unique_ptr<HttpReply> get(const char* part) const {
    return service_.send(path_ + part, {}, cancellation_);
  }

  /// A job may run for hours, so it outlasts a server that is away for a while.
  XmlElement poll() const {
    for (int failures = 1;; ++failures) {
      try {
        return service_.get_xml(path_ + "?WAIT=30", cancellation_);
      } catch (const EngineError&) {
        if (failures == 4) throw;
        wait_for(failures * 1s, cancellation_);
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

Service::Service(const std::string& url, const TapOptions& options, Redirects redirects)
    : sign_in_(options.login, url),
      token_variable_(login_variable(options.archive, "token")),
      request_rate_(options.settings.request_rate),
      redirects_(redirects) {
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

std::string Service::read_document(const std::string& path,
                                   const Cancellation& cancellation) const {
  const auto reply = send(path, {}, cancellation);
  if (reply->status() != 200) fail_with(*reply, " for " + path.substr(0, path.find('?')));
  return read_bytes(*reply, most_xml_bytes + 1);
}

XmlElement Service::get_xml(const std::string& path, const Cancellation& cancellation) const {
  const std::string text =
      with_retries(cancellation, [&] { return read_document(path, cancellation); });
  try {
    return parse_xml(text, name_ + path);
  } catch (const Error& error) {
    fail(fmt::format("{} is not understood: {}", path, error.what()));
  }
}

std::optional<XmlElement> Service::find_xml(const std::string& path,
                                            const Cancellation& cancellation) const {
  const std::string text = with_retries(cancellation, [&] {
    try {
      return read_document(path, cancellation);
    } catch (const StatusError& refusal) {
      if (refusal.status == 401) throw;
      return std::string();
    }
  });
  try {
    return parse_xml(text, name_ + path);
  } catch (const Error&) {
    return std::nullopt;
  }
}

Result Service::run(const HttpRequest& query, std::optional<std::int64_t> most_bytes,
                    const Cancellation& cancellation) try {
  most_bytes_ = most_bytes;
  if (mode_ != Mode::Async) {
    HttpRequest request = query;
    if (mode_ == Mode::Automatic) request.patience = 120s;
    try {
      return with_retries(cancellation, [&] {
        wait_for_turn(name_, request_rate_, cancellation);
        return receive(*send("/sync", request, cancellation));
      });
    } catch (const EngineError& error) {
      cancellation.check();
      if (mode_ == Mode::Sync || !is_timeout(error)) throw;
      mode_ = Mode::Async;
    }
  }
  return Job(*this, query, cancellation).run();
} catch (const EngineError& error) {
  if (blames_upload(error) && !query.uploads.empty()) {
    throw Error("upload-limit"_code, error.what(),
                "give the archive an upload_limit in a federation file");
  }
  if (most_bytes && blames_reply_size(error)) throw ReplyTooLarge(error.diagnostic());
  throw;
}

std::unique_ptr<HttpReply> Service::send(const std::string& path, HttpRequest request,
                                         const Cancellation& cancellation) const {
  const bool wants_answer = std::exchange(request.follow_redirects, false);
  request.url = base_ + path;
  request.on_wait = [&cancellation] { cancellation.check(); };
  for (int hops = 0; hops < 10; ++hops) {
    sign_in_.apply_to(request);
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
  try {
    copy_bytes(reply, *result.file->sink());
    check_whole(result);
  } catch (const EngineError& error) {
    const auto size = static_cast<std::int64_t>(result.file->size());
    if (most_bytes_ && size > *most_bytes_ / 10 * 9) throw ReplyTooLarge(error.diagnostic());
    throw;
  }
  return result;
}

/// Reads the reply through, and notes its rows and whether it overflowed.
void Service::check_whole(Result& result) const {
  const std::string start = read_bytes(*result.file->source(), 4096);
  if (start.empty()) fail("the reply is empty, as if cut short");
  if (start.substr(0, 200).find('<') == std::string::npos)
    fail("the reply is not a VOTable: " + sign_in_.without_secrets(start).substr(0, 200));
  try {
    const auto rows = result.open({});
    rows->want_only({});
    for (Row row; rows->next(row);) ++result.rows;
    result.overflowed = rows->truncated();
  } catch (const Error& error) {
    fail(error.what());
  }
}

void Service::fail_with(HttpReply& reply, std::string_view occasion) const {
  const std::string body = sign_in_.without_secrets(read_bytes(reply, 1 << 20));
  std::string cause(trim(body).substr(0, 300));
  try {
    if (cause.starts_with('<')) {
      cause.clear();
      open_table(string_source(body), name_);
    }
  } catch (const Error& error) {
    if (error.diagnostic().code == "error-votable") cause = error.what();
  }
  const int status = reply.status();
  const std::string hint =
      status == 401 || status == 403
          ? "sign in, or renew your login, as with a token in " + token_variable_
          : "";
  throw StatusError(failure(fmt::format("HTTP status {}{}{}{}", status, occasion,
                                        cause.empty() ? "" : ": ", cause),
                            hint),
                    status);
}

EngineError Service::failure(std::string_view problem, std::string hint) const {
  return {"tap-failed"_code,
          sign_in_.without_secrets(fmt::format("the TAP service {} failed: {}", name_, problem)),
          std::move(hint)};
}

void Service::fail(std::string_view problem) const {
  throw failure(problem);
}

}  // namespace adql::tap
