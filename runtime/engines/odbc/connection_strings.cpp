#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/text.h"
#include "runtime/engines/odbc/handles.h"
#include "runtime/engines/odbc/odbc.h"
#include "runtime/engines/server_url.h"

namespace adql {
namespace {

std::vector<std::string> installed_drivers() {
  const odbc::Handle environment(SQL_HANDLE_ENV);
  std::vector<std::string> names;
  std::array<SQLCHAR, 256> name{};
  for (SQLUSMALLINT direction = SQL_FETCH_FIRST; SQL_SUCCEEDED(SQLDrivers(
           environment.get(), direction, name.data(), name.size(), nullptr, nullptr, 0, nullptr));
       direction = SQL_FETCH_NEXT) {
    names.emplace_back(reinterpret_cast<const char*>(name.data()));
  }
  return names;
}

/// The last in the alphabet, and so the newest, whose name has these words; empty if none has.
std::string driver_with(std::string_view words) {
  std::string best;
  for (const std::string& name : installed_drivers()) {
    if (name.find(words) != std::string::npos) best = std::max(best, name);
  }
  return best;
}

std::string free_tds() {
  std::string driver = driver_with("FreeTDS");
  if (!driver.empty()) return driver;
  throw Error("no-odbc-driver"_code, "no ODBC driver for SQL Server or Sybase is installed",
              "install FreeTDS's, which is Debian's package tdsodbc");
}

/// A closing brace is left outside braces, as drivers disagree on whether it is doubled in them.
std::string attribute(std::string_view name, const std::string& value) {
  if (value.empty()) return "";
  if (value.find('}') == std::string::npos) return fmt::format("{}={{{}}};", name, value);
  if (value.find_first_of("{;") == std::string::npos) return fmt::format("{}={};", name, value);
  throw Error("bad-url"_code, fmt::format("the URL's {} has a }} together with a {{ or a ;", name),
              "connect by odbc:CONNECTION, and quote it as your driver asks");
}

struct TdsAddress : ServerUrl {
  SslMode ssl_mode = SslMode::Required;
};

TdsAddress read_tds_url(const std::string& url, unsigned usual_port, SslMode usual_mode) {
  constexpr std::string_view form =
      "write SCHEME://user@host:port/database, with no parameter but ssl-mode";
  TdsAddress address{parse_server_url(url, form), usual_mode};
  if (address.host.empty()) throw_bad_url(url, "no host", form);
  if (address.port == 0) address.port = usual_port;
  for (const auto& [name, value] : address.parameters) {
    if (name != "ssl-mode") throw_bad_url(url, "an unknown parameter", form);
    address.ssl_mode = read_ssl_mode(url, value);
  }
  return address;
}

std::string login_of(const TdsAddress& address) {
  return attribute("UID", address.user) + attribute("PWD", address.password) +
         attribute("DATABASE", address.database) + "APP=adqlc;";
}

std::string by_free_tds(const TdsAddress& address, std::string_view protocol) {
  constexpr std::array encryption{"off", "request", "require"};
  return attribute("DRIVER", free_tds()) + attribute("SERVER", address.host) + login_of(address) +
         fmt::format("PORT={};TDS_Version={};ClientCharset=UTF-8;Encryption={}", address.port,
                     protocol, encryption.at(static_cast<std::size_t>(address.ssl_mode)));
}

}  // namespace

std::string sqlserver_connection_string(const std::string& url) {
  TdsAddress address = read_tds_url(url, 1433, SslMode::Required);
  if (const char* password = std::getenv("SQLCMDPASSWORD"); password && address.password.empty())
    address.password = password;
  const bool verifies = address.ssl_mode >= SslMode::VerifyCa;
  if (const std::string driver = driver_with("for SQL Server"); !driver.empty()) {
    return attribute("DRIVER", driver) +
           attribute("SERVER", fmt::format("tcp:{},{}", address.host, address.port)) +
           login_of(address) +
           fmt::format("Encrypt={};TrustServerCertificate={}",
                       address.ssl_mode >= SslMode::Required ? "yes" : "no",
                       verifies ? "no" : "yes");
  }
  if (!verifies) return by_free_tds(address, "7.4");
  throw Error(
      "no-odbc-driver"_code, "only Microsoft's ODBC driver can be told to verify the server",
      "install its package msodbcsql18; or give FreeTDS a `ca file` in freetds.conf, and use "
      "ssl-mode=REQUIRED");
}

std::string sybase_connection_string(const std::string& url) {
  const TdsAddress address = read_tds_url(url, 5000, SslMode::Preferred);
  if (address.ssl_mode < SslMode::Required) return by_free_tds(address, "5.0");
  throw_bad_url(url, "an ssl-mode that FreeTDS cannot promise for Sybase",
                "for TLS, connect by odbc:CONNECTION with SAP's own driver");
}

}  // namespace adql
