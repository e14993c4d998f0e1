#include "plan/endpoint.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "base/text.h"

namespace adql {
namespace {

struct Scheme {
  std::string_view prefix;
  Endpoint::Kind kind;
  std::string_view driver;  ///< Its row in runtime/engines/registry/drivers.cpp.
  std::string_view dialect;
};

// This table is apart from the drivers' code because planning links no database client.
constexpr auto schemes = std::to_array<Scheme>({
    {"postgresql://", Endpoint::Kind::DatabaseServer, "postgres", "postgres"},
    {"postgres://", Endpoint::Kind::DatabaseServer, "postgres", "postgres"},
    {"mysql://", Endpoint::Kind::DatabaseServer, "mysql", "mysql"},
    {"mariadb://", Endpoint::Kind::DatabaseServer, "mysql", "mysql"},
    {"sqlite:", Endpoint::Kind::DatabaseFile, "sqlite", "sqlite"},
    {"duckdb:", Endpoint::Kind::DatabaseFile, "duckdb", "duckdb"},
    {"sqlserver://", Endpoint::Kind::DatabaseServer, "sqlserver", "sqlserver"},
    {"sybase://", Endpoint::Kind::DatabaseServer, "sybase", "sybase"},
    {"odbc:", Endpoint::Kind::DatabaseServer, "odbc", unknown_dialect},
    {"spark://", Endpoint::Kind::DatabaseServer, "spark", "spark"},
    {"tap+https://", Endpoint::Kind::Service, "tap", "adql"},
    {"tap+http://", Endpoint::Kind::Service, "tap", "adql"},
    // A node compiles the ADQL itself, and names its real dialect when it is asked.
    {"node+https://", Endpoint::Kind::Node, "node", "duckdb"},
    {"node+http://", Endpoint::Kind::Node, "node", "duckdb"},
    {"https://", Endpoint::Kind::Web},
    {"http://", Endpoint::Kind::Web},
    {"file://", Endpoint::Kind::File},
    {"file:", Endpoint::Kind::File},
});

}  // namespace

Endpoint::Endpoint(std::string text) : url(std::move(text)), address(url) {
  const auto* const scheme = std::ranges::find_if(schemes, [&](const Scheme& one) {
    return equal_ignoring_case(std::string_view(url).substr(0, one.prefix.size()), one.prefix);
  });
  if (scheme == schemes.end()) {
    if (url.find("://") == std::string::npos) kind = Kind::File;
    return;
  }
  kind = scheme->kind;
  driver = scheme->driver;
  dialect = scheme->dialect;
  // With no '+', as in "postgresql://", the sum is 0.
  address.erase(0, is_local() || is_connection_string() ? scheme->prefix.size()
                                                        : scheme->prefix.find('+') + 1);
}

std::string Endpoint::url_for(const std::string& other_address) const {
  return url.substr(0, url.size() - address.size()) + other_address;
}

std::string driver_schemes() {
  std::vector<std::string> prefixes;
  std::string_view last;
  for (const Scheme& scheme : schemes) {
    if (!scheme.driver.empty() && scheme.driver != last) prefixes.emplace_back(scheme.prefix);
    last = scheme.driver;
  }
  return join(prefixes, ", ");
}

}  // namespace adql
