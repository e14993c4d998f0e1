#include <fmt/core.h>

#include <algorithm>
#include <ctime>

#include "base/text.h"
#include "base/timestamp.h"
#include "runtime/serve/backend/access.h"
#include "runtime/serve/tap/jobs.h"
#include "runtime/serve/tap/resources.h"
#include "runtime/tables/common/cells.h"

namespace adql::serve {
namespace {

Job::Time time_parameter(const Form& form, const std::string& name) {
  const auto timestamp = normalise_timestamp(form.get(name));
  std::tm parts{};
  if (!timestamp || strptime(timestamp->c_str(), "%FT%T", &parts) == nullptr) {
    refuse_bad_request(name + " must be a time such as 2030-01-31T12:00:00Z");
  }
  parts.tm_year = std::clamp(parts.tm_year, 70, 300);  // A later time would overflow the clock.
  return std::chrono::system_clock::from_time_t(timegm(&parts));
}

std::int64_t integer_parameter(const Form& form, const std::string& name) {
  const auto number = parse_double(form.get(name));
  if (!number || !(*number > -1e15 && *number < 1e15))
    refuse_bad_request(name + " must be a number");
  return static_cast<std::int64_t>(*number);
}

Response see_other(const std::string& url) {
  return {.status = 303, .headers = {{"Location", url}}};
}

Response uws_document(XmlElement root) {
  root.set("xmlns:uws", "http://www.ivoa.net/xml/UWS/v1.0")
      .set("xmlns:xlink", "http://www.w3.org/1999/xlink")
      .set("xmlns:xsi", "http://www.w3.org/2001/XMLSchema-instance");
  return {.media_type = "text/xml", .body = write_xml(root)};
}

void add_or_nil(XmlElement& parent, const char* name, std::optional<Job::Time> time = {}) {
  XmlElement& element = parent.add(name, time ? iso_time(*time) : "");
  if (!time) element.set("xsi:nil", "true");
}

XmlElement parameters_element(const Job::State& state) {
  XmlElement element{"uws:parameters"};
  for (const auto& [name, value] : state.form.values)
    element.add("uws:parameter", value).set("id", to_lower(name));
  return element;
}

XmlElement results_element(const Job::State& state, const std::string& url) {
  XmlElement element{"uws:results"};
  if (!state.result.file) return element;
  element.add("uws:result")
      .set("id", "result")
      .set("xlink:href", url + "/results/result")
      .set("mime-type", state.result.media_type)
      .set("size", std::to_string(state.result.file->size()));
  return element;
}

XmlElement job_element(const Job& job, const std::string& url) {
  const Job::State state = job.state();
  XmlElement element{"uws:job"};
  element.set("version", "1.1").add("uws:jobId", job.id());
  if (!state.form.get("RUNID").empty()) element.add("uws:runId", state.form.get("RUNID"));
  add_or_nil(element, "uws:ownerId");
  element.add("uws:phase", state.phase);
  add_or_nil(element, "uws:quote");
  element.add("uws:creationTime", iso_time(state.created));
  add_or_nil(element, "uws:startTime", state.started);
  add_or_nil(element, "uws:endTime", state.ended);
  element.add("uws:executionDuration", std::to_string(state.seconds));
  element.add("uws:destruction", iso_time(state.destruction));
  element.children.push_back(parameters_element(state));
  element.children.push_back(results_element(state, url));
  if (state.error) {
    element.add("uws:errorSummary")
        .set("type", "fatal")
        .set("hasDetail", "true")
        .add("uws:message", message_of(*state.error));
  }
  return element;
}

Response list_jobs(const std::vector<std::shared_ptr<Job>>& jobs, const Form& form,
                   const std::string& url) {
  const std::vector<std::string> phases = form.all("PHASE");
  const Job::Time after =
      form.values.contains("AFTER") ? time_parameter(form, "AFTER") : Job::Time();
  const std::int64_t most =
      form.values.contains("LAST") ? integer_parameter(form, "LAST") : std::ssize(jobs);
  XmlElement list{"uws:jobs"};
  list.set("version", "1.1");
  for (const auto& job : jobs) {
    const Job::State state = job->state();
    const bool is_wanted = phases.empty() || std::ranges::count(phases, state.phase) > 0;
    if (!is_wanted || state.created <= after || std::ssize(list.children) >= most) continue;
    XmlElement& entry =
        list.add("uws:jobref").set("id", job->id()).set("xlink:href", url + "/" + job->id());
    entry.add("uws:phase", state.phase);
    entry.add("uws:creationTime", iso_time(state.created));
  }
  return uws_document(std::move(list));
}

/// WAIT holds the answer until the phase changes.
void wait_for_change(const Job& job, const Request& request) {
  constexpr std::int64_t longest = 30;
  const Job::State state = job.state();
  const std::string expected = request.form.get("PHASE");
  if (!request.form.values.contains("WAIT") || state.ended ||
      (!expected.empty() && expected != state.phase))
    return;
  const std::int64_t asked = integer_parameter(request.form, "WAIT");
  if (asked == 0) return;
  const Cancellation waiting(request.cancellation,
                             std::chrono::seconds(asked < 0 ? longest : std::min(asked, longest)));
  while (job.state().phase == state.phase && !waiting.requested())
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
}

Response show_job(const Job& job, const std::string& part, const Request& request,
                  const std::string& url) {
  if (part.empty()) {
    wait_for_change(job, request);
    return uws_document(job_element(job, url));
  }
  Job::State state = job.state();
  if (part == "/phase") return {.body = state.phase};
  if (part == "/executionduration") return {.body = std::to_string(state.seconds)};
  if (part == "/destruction") return {.body = iso_time(state.destruction)};
  if (part == "/quote" || part == "/owner") return {};
  if (part == "/parameters") return uws_document(parameters_element(state));
  if (part == "/results") return uws_document(results_element(state, url));
  if (part == "/results/result" && state.result.file) return std::move(state.result);
  if (part == "/error" && state.error) return error_votable(*state.error);
  refuse_unknown_resource(request);
}

void change_phase(Jobs& jobs, const std::shared_ptr<Job>& job, const Form& form) {
  const std::string phase = to_upper(form.get("PHASE"));
  if (phase == "RUN") return jobs.enqueue(job);
  if (phase == "ABORT") return job->abort();
  refuse_bad_request("PHASE must be RUN or ABORT");
}

void change_job(Jobs& jobs, const std::shared_ptr<Job>& job, const std::string& part,
                const Request& request) {
  const Form& form = request.form;
  if (part == "/phase") return change_phase(jobs, job, form);
  if (part == "/executionduration")
    return job->set_seconds(integer_parameter(form, "EXECUTIONDURATION"));
  if (part == "/destruction") return job->set_destruction(time_parameter(form, "DESTRUCTION"));
  if (!part.empty() && part != "/parameters") refuse_unknown_resource(request);
  job->add_parameters(form);
  if (form.values.contains("PHASE")) change_phase(jobs, job, form);
}

std::string create_job(Jobs& jobs, const Request& request) {
  const auto job = jobs.create(request.client);
  try {
    change_job(jobs, job, "", request);
  } catch (const Error&) {
    jobs.remove(*job);
    throw;
  }
  return job->id();
}

}  // namespace

Response answer_async(const Backend& backend, Jobs& jobs, const Request& request) {
  const std::string list_url = base_url(request, backend.settings()) + "/tap/async";
  std::string path = request.path.substr(std::string_view("/tap/async").size());
  if (path.ends_with('/')) path.pop_back();
  if (path.empty() && request.method == "POST")
    return see_other(list_url + "/" + create_job(jobs, request));
  if (path.empty() && request.method == "GET") {
    // Strangers are not shown one another's jobs.
    return list_jobs(is_trusted(request, backend.settings()) ? jobs.all() : decltype(jobs.all()){},
                     request.form, list_url);
  }

  const std::size_t slash = std::min(path.find('/', 1), path.size());
  const auto job = path.starts_with('/') ? jobs.find(path.substr(1, slash - 1)) : nullptr;
  if (!job) refuse_unknown_resource(request);
  const std::string part = path.substr(slash);
  const std::string url = list_url + "/" + job->id();
  if (request.method == "GET") return show_job(*job, part, request, url);
  if (part.empty() &&
      (request.method == "DELETE" || to_upper(request.form.get("ACTION")) == "DELETE")) {
    jobs.remove(*job);
    return see_other(list_url);
  }
  if (request.method != "POST") refuse_unknown_resource(request);
  change_job(jobs, job, part, request);
  return see_other(url);
}

}  // namespace adql::serve
