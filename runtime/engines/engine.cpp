#include "runtime/engines/engine.h"

#include <fmt/core.h>

#include <utility>

#include "base/passwords.h"
#include "runtime/engines/database.h"
#include "runtime/engines/mysql.h"
#include "runtime/engines/postgres.h"
#include "runtime/engines/sqlite.h"
#include "runtime/node/client.h"
#include "runtime/node/protocol.h"
#include "runtime/tap/tap.h"

namespace adql {
namespace {

/// With a bare `@`, `/` or `?` in a password, part of it would be taken for a host, and shown.
void check_user_part(const std::string& url) {
  const std::size_t at = url.rfind('@');
  if (at != std::string::npos && url.find_first_of("@/?", url.find("://") + 3) != at) {
    throw Error("bad-url"_code, "the database URL has an @ that does not end the user's part",
                "in a password or a parameter, write @ as %40, / as %2F and ? as %3F");
  }
}

class ScriptReader : public RowReader {
 public:
  ScriptReader(Engine& engine, std::vector<std::string> cleanup)
      : engine_(engine), cleanup_(std::move(cleanup)) {}

  ~ScriptReader() override {
    rows_.reset();
    for (const std::string& statement : cleanup_) clean_up(engine_, statement);
  }

  void start(const Statements& statements, const std::vector<Column>& columns,
             const Cancellation& cancellation) {
    for (const std::string& statement : statements.setup) engine_.execute(statement, cancellation);
    rows_ = engine_.query(statements.query, columns, cancellation);
  }

  const Table& table() const override { return rows_->table(); }
  bool next(Row& row) override { return rows_->next(row); }

 private:
  Engine& engine_;
  std::vector<std::string> cleanup_;
  std::unique_ptr<RowReader> rows_;
};

}  // namespace

std::unique_ptr<Engine> connect(const std::string& url, const Cancellation& cancellation) {
  cancellation.check();
  if (url.starts_with("sqlite:") && url != "sqlite:") return open_sqlite(url.substr(7));
  if (url.starts_with("postgresql://") || url.starts_with("postgres://")) {
    check_user_part(url);
    return connect_postgres(url);
  }
  if (url.starts_with("mysql://") || url.starts_with("mariadb://")) {
    check_user_part(url);
    return connect_mysql(url);
  }
  if (url.starts_with("tap+http://") || url.starts_with("tap+https://")) {
    check_user_part(url);
    return connect_tap(url, cancellation);
  }
  if (node::is_node_url(url)) {
    check_user_part(url);
    return std::make_unique<RemoteNode>(url, cancellation);
  }
  if (url.starts_with("sqlserver:") || url.starts_with("sybase:")) {
    throw Error("cannot-run-node"_code, "SQL Server and Sybase cannot be connected to yet",
                "give their tables as a tableset, and use `adqlc translate` or `adqlc plan`");
  }
  throw Error("bad-url"_code, fmt::format("'{}' is not a database URL", without_password(url)),
              "write postgresql://user@host/database, mysql://user@host/database or sqlite:FILE");
}

std::unique_ptr<Engine> embedded_engine() {
  return open_sqlite("");
}

std::unique_ptr<RowReader> run_statements(Engine& engine, const Statements& statements,
                                          const std::vector<Column>& columns,
                                          const Cancellation& cancellation) {
  auto reader = std::make_unique<ScriptReader>(engine, statements.cleanup);
  reader->start(statements, columns, cancellation);
  return reader;
}

}  // namespace adql
