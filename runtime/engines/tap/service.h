#pragma once

#include <memory>
#include <optional>
#include <string>

#include "adql/runtime/io/io.h"
#include "adql/runtime/tables/tables.h"
#include "runtime/engines/tap/failures.h"
#include "runtime/engines/tap/sign_in.h"
#include "runtime/engines/tap/tap.h"
#include "runtime/io/disk_file.h"
#include "runtime/io/http/client.h"
#include "schema/xml/xml.h"

namespace adql::tap {

/// A query's whole reply, kept in a temporary file.
struct Result {
  std::shared_ptr<DiskFile> file;
  std::int64_t rows = 0;
  bool overflowed = false;

  std::unique_ptr<TableReader> open(const std::vector<Column>& columns) const;
};

/// The HTTP side of TAP. A request that fails in a way that may pass is sent again. Failures are
/// thrown as EngineError, except that an upload which is too large is the Error `upload-limit`.
class Service {
 public:
  Service(const std::string& url, const TapOptions& options, Redirects redirects);

  /// With no password.
  const std::string& name() const { return name_; }
  /// A resource such as "/capabilities".
  XmlElement get_xml(const std::string& path, const Cancellation& cancellation) const;
  /// The same, or nothing if the service lacks it, will not give it or garbles it.
  std::optional<XmlElement> find_xml(const std::string& path,
                                     const Cancellation& cancellation) const;
  /// `query` has the form and the uploads. `most_bytes` is the service's limit on its reply.
  Result run(const HttpRequest& query, std::optional<std::int64_t> most_bytes,
             const Cancellation& cancellation);

  [[noreturn]] void fail(std::string_view problem) const;

 private:
  enum class Mode { Automatic, Sync, Async };
  class Job;

  std::unique_ptr<HttpReply> send(const std::string& path, HttpRequest request,
                                  const Cancellation& cancellation) const;
  std::string read_document(const std::string& path, const Cancellation& cancellation) const;
  Result receive(HttpReply& reply) const;
  void check_whole(Result& result) const;
  [[noreturn]] void fail_with(HttpReply& reply, std::string_view occasion = {}) const;
  EngineError failure(std::string_view problem, std::string hint = {}) const;

  std::string base_;
  std::string name_;
  SignIn sign_in_;
  std::string token_variable_;
  double request_rate_;
  Redirects redirects_;
  std::optional<std::int64_t> most_bytes_;  ///< For the query that is running.
  Mode mode_ = Mode::Automatic;
};

}  // namespace adql::tap
