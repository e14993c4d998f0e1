#pragma once

#include <memory>
#include <optional>
#include <string>

#include "adql/runtime/io/io.h"
#include "adql/runtime/tables/tables.h"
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

/// The HTTP side of TAP. Failures are thrown as EngineError.
class Service {
 public:
  Service(const std::string& url, Redirects redirects);

  /// With no password.
  const std::string& name() const { return name_; }
  /// A resource such as "/capabilities".
  XmlElement get_xml(const std::string& path, const Cancellation& cancellation) const;
  /// The same, or nothing if the service lacks it, will not give it or garbles it.
  std::optional<XmlElement> find_xml(const std::string& path,
                                     const Cancellation& cancellation) const;
  /// `query` has the form and the uploads.
  Result run(const HttpRequest& query, const Cancellation& cancellation);

  [[noreturn]] void fail(std::string_view problem) const;

 private:
  enum class Mode { Automatic, Sync, Async };
  class Job;

  std::unique_ptr<HttpReply> send(const std::string& path, HttpRequest request,
                                  const Cancellation& cancellation) const;
  XmlElement read_xml(HttpReply& reply, const std::string& path) const;
  Result receive(HttpReply& reply) const;
  [[noreturn]] void fail_with(HttpReply& reply) const;

  std::string base_;
  std::string name_;
  Redirects redirects_;
  Mode mode_ = Mode::Automatic;
};

}  // namespace adql::tap
