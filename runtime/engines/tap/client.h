#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/engines/tap/capabilities.h"
#include "runtime/engines/tap/service.h"

namespace adql::tap {

/// Sends single queries within a service's limits, and tells whether each reply is whole.
class QueryClient {
 public:
  /// Both must outlive it.
  QueryClient(Service& service, const Capabilities& capabilities)
      : service_(service), capabilities_(capabilities) {}

  /// Keeps the rows, to go with each query that names the table. Throws `upload-limit`.
  void add_upload(const Table& table, RowReader& rows, const Cancellation& cancellation);
  void remove_upload(const std::string& name) { uploads_.erase(name); }

  /// The reply is `overflowed` if it may lack rows, whether or not the service says so.
  Result fetch(const std::string& statement, const std::vector<Column>& columns,
               const Cancellation& cancellation);

  struct Count {
    std::int64_t at_most = 0;
    bool is_exact = true;
  };
  Count count(const std::string& statement, const Cancellation& cancellation);

  const Service& service() const { return service_; }
  bool takes_subqueries() const;

 private:
  TableFormat format() const;
  std::int64_t most_rows(const std::vector<Column>& columns) const;
  HttpRequest request_for(const std::string& statement, std::int64_t most_rows) const;
  bool stopped_unmarked(const std::string& statement, const Result& result,
                        const Cancellation& cancellation);
  [[noreturn]] void refuse_upload(const std::string& reason) const;

  Service& service_;
  const Capabilities& capabilities_;
  std::map<std::string, std::shared_ptr<DiskFile>> uploads_;
  std::optional<std::int64_t> undeclared_limit_;
  /// How many times as wide as their types suggest the rows are taken to be.
  std::int64_t widening_ = 1;
};

}  // namespace adql::tap
