#include "runtime/engines/registry/drivers.h"

#include <fmt/core.h>

#include <map>
#include <string_view>

#include "plan/passwords.h"
#include "runtime/engines/duckdb/driver.h"
#include "runtime/engines/mysql/mysql.h"
#include "runtime/engines/node/client.h"
#include "runtime/engines/odbc/odbc.h"
#include "runtime/engines/postgres/postgres.h"
#include "runtime/engines/spark/spark.h"
#include "runtime/engines/sqlite/sqlite.h"

namespace adql {
namespace {

using Driver = std::unique_ptr<Engine> (*)(const Endpoint&, const ConnectOptions&);

/// By the names that plan/endpoint.cpp gives each scheme.
const std::map<std::string_view, Driver>& drivers() {
  static const std::map<std::string_view, Driver> table{
      {"postgres", [](const auto& at, const auto&) { return connect_postgres(at.url); }},
      {"mysql", [](const auto& at, const auto&) { return connect_mysql(at.url); }},
      {"sqlserver",
       [](const auto& at, const auto&) {
         return connect_odbc(sqlserver_connection_string(at.url), at.url);
       }},
      {"sybase",
       [](const auto& at, const auto&) {
         return connect_odbc(sybase_connection_string(at.url), at.url);
       }},
      {"odbc", [](const auto& at, const auto&) { return connect_odbc(at.address, at.url); }},
      {"spark", [](const auto& at, const auto&) { return connect_spark(at.url); }},
      {"sqlite", [](const auto& at, const auto&) { return open_sqlite(at.address); }},
      {"duckdb", [](const auto& at,
                    const auto& options) { return open_duckdb(at.address, options.resources); }},
      {"tap",
       [](const auto& at, const auto& options) {
         return connect_tap(at.address, options.tap, options.cancellation,
                            options.confined ? Redirects::WithinService : Redirects::Anywhere);
       }},
      {"node",
       [](const auto& at, const auto& options) -> std::unique_ptr<Engine> {
         return std::make_unique<RemoteNode>(at.address, options.cancellation);
       }},
  };
  return table;
}

/// With a bare `@`, `/` or `?` in a password, part of it would be taken for a host, and shown.
void check_user_part(const std::string& url) {
  const std::size_t at = url.rfind('@');
  if (at != std::string::npos && url.find_first_of("@/?", url.find("://") + 3) != at) {
    throw Error("bad-url"_code, "the database URL has an @ that does not end the user's part",
                "in a password or a parameter, write @ as %40, / as %2F and ? as %3F");
  }
}

}  // namespace

void require_driver(const Endpoint& endpoint) {
  if (endpoint.driver.empty() || endpoint.address.empty()) {
    throw Error("bad-url"_code,
                fmt::format("'{}' is not a database URL", without_password(endpoint.url)),
                "start it with one of " + driver_schemes());
  }
}

std::unique_ptr<Engine> connect_to(const Endpoint& endpoint, const ConnectOptions& options) {
  options.cancellation.check();
  require_driver(endpoint);
  if (!endpoint.is_local() && !endpoint.is_connection_string()) check_user_part(endpoint.url);
  return drivers().at(endpoint.driver)(endpoint, options);
}

std::unique_ptr<Engine> connect(const std::string& url, const Cancellation& cancellation) {
  return connect_to(Endpoint(url), {cancellation});
}

}  // namespace adql
