#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "adql/base/diagnostic.h"
#include "adql/runtime/io/io.h"
#include "runtime/io/disk_file.h"

// A request and its response, apart from any HTTP library.

namespace adql::serve {

struct Form {
  /// From the URL and the body. Names are in capitals, since DALI ignores their case.
  std::multimap<std::string, std::string> values;
  std::map<std::string, std::shared_ptr<DiskFile>> files;

  /// The last value, or the empty string.
  std::string get(const std::string& name) const;
  std::vector<std::string> all(const std::string& name) const;
  /// The part of this name, whether it came as a file or as a value. Throws Refusal.
  std::shared_ptr<DiskFile> file(const std::string& name) const;
};

struct Request {
  std::string method;  ///< HEAD comes as GET.
  std::string path;
  std::string client;                          ///< Its address.
  std::map<std::string, std::string> headers;  ///< Names are in lower case.
  Form form;
  /// Asks to stop when the client hangs up or the service ends.
  const Cancellation* cancellation = nullptr;

  std::string header(const std::string& name) const;
};

struct Response {
  int status = 200;
  std::string media_type = "text/plain; charset=utf-8";
  std::string body;
  std::shared_ptr<DiskFile> file;  ///< The body, if it is large.
  std::map<std::string, std::string> headers;
};

/// An error that has an HTTP status of its own.
class Refusal : public Error {
 public:
  Refusal(int status, Code code, std::string message)
      : Error(code, std::move(message)), status_(status) {}
  int status() const { return status_; }

 private:
  int status_;
};

/// 400 if the request is to blame, and 5xx if an engine is.
int status_of(const Error& error);
/// The message, with its place in the query and its hint.
std::string message_of(const Diagnostic& diagnostic);
/// Throws the first error, if there is one.
void throw_if_failed(const Diagnostics& diagnostics);

/// In UTC, to the second.
std::string iso_time(std::chrono::system_clock::time_point time);

[[noreturn]] void refuse_bad_request(std::string message);
[[noreturn]] void refuse_unknown_resource(const Request& request);

}  // namespace adql::serve
