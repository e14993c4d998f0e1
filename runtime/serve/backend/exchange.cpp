#include "runtime/serve/backend/exchange.h"

#include <fmt/core.h>

#include <array>
#include <ctime>

#include "base/text.h"

namespace adql::serve {

std::string Form::get(const std::string& name) const {
  const auto [first, last] = values.equal_range(name);
  return first == last ? "" : std::prev(last)->second;
}

std::vector<std::string> Form::all(const std::string& name) const {
  std::vector<std::string> found;
  for (auto [at, last] = values.equal_range(name); at != last; ++at) found.push_back(at->second);
  return found;
}

std::shared_ptr<DiskFile> Form::file(const std::string& name) const {
  if (const auto found = files.find(name); found != files.end()) return found->second;
  if (!values.contains(to_upper(name)))
    refuse_bad_request(fmt::format("the request has no part named '{}'", name));
  auto copy = DiskFile::temporary();
  copy->append(get(to_upper(name)));
  return copy;
}

std::string Request::header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

int status_of(const Error& error) {
  if (const auto* refusal = dynamic_cast<const Refusal*>(&error)) return refusal->status();
  const std::string& code = error.diagnostic().code;
  if (code == "cancelled" || code == "write-failed") return 503;
  if (code == "timeout") return 504;
  return dynamic_cast<const EngineError*>(&error) != nullptr ? 502 : 400;
}

std::string message_of(const Diagnostic& diagnostic) {
  std::string place = diagnostic.file.empty() ? "" : diagnostic.file + ", ";
  if (diagnostic.range.line > 0) place += fmt::format("line {}, ", diagnostic.range.line);
  if (diagnostic.range.column > 0) place += fmt::format("column {}, ", diagnostic.range.column);
  if (!place.empty()) place.replace(place.size() - 2, 1, ":");
  return place + diagnostic.message + (diagnostic.hint.empty() ? "" : " (" + diagnostic.hint + ")");
}

void throw_if_failed(const Diagnostics& diagnostics) {
  for (const Diagnostic& diagnostic : diagnostics) {
    if (diagnostic.severity == Severity::Error) throw Error(diagnostic);
  }
}

std::string iso_time(std::chrono::system_clock::time_point time) {
  const std::time_t seconds = std::chrono::system_clock::to_time_t(time);
  std::tm parts{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&seconds, &parts));
  return text.data();
}

void refuse_bad_request(std::string message) {
  throw Refusal(400, "bad-request"_code, std::move(message));
}

void refuse_unknown_resource(const Request& request) {
  throw Refusal(404, "bad-request"_code,
                fmt::format("there is nothing to {} at {}", request.method, request.path));
}

}  // namespace adql::serve
