#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>

#include "adql/plan/exec_plan.h"
#include "adql/runtime/engines/engine.h"
#include "adql/runtime/rows/rows.h"
#include "runtime/io/disk_file.h"
#include "runtime/io/http/client.h"
#include "schema/xml/xml.h"

namespace adql {

/// Another copy of adqlc, at `node+http(s)://host:port`. It takes plans, and no SQL.
class RemoteNode final : public Engine {
 public:
  /// `url` has no `node+`.
  RemoteNode(std::string url, const Cancellation& cancellation);

  /// Whether it may contact this child, log or destination.
  bool may_contact(const std::string& url) const;

  /// `parts` hold the rows of children that were run elsewhere; see protocol.h.
  std::unique_ptr<RowReader> run(const ExecPlan& plan,
                                 const std::map<std::string, std::shared_ptr<DiskFile>>& parts,
                                 const Cancellation& cancellation, Report& report) const;

  std::string dialect() const override { return dialect_; }
  Catalog catalog(const Cancellation& cancellation) override;
  void state_limits(PlanNode& node) const override { node.dialect = dialect_; }
  const RemoteNode* as_node() const override { return this; }

  void load(const Table&, RowReader&, const Cancellation&) override { refuse_sql(); }
  void unload(const Table&) noexcept override {}
  void execute(const std::string&, const Cancellation&) override { refuse_sql(); }
  std::unique_ptr<RowReader> query(const std::string&, const std::vector<Column>&,
                                   const Cancellation&) override {
    refuse_sql();
  }

 private:
  std::unique_ptr<HttpReply> send(const std::string& path, HttpRequest request,
                                  const Cancellation& cancellation) const;
  XmlElement describe(const std::string& path, const Cancellation& cancellation) const;
  [[noreturn]] void refuse_sql() const;

  std::string base_;
  std::string dialect_;
  std::set<std::string> peers_;
};

}  // namespace adql
