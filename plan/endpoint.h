#pragma once

#include <string>
#include <string_view>

namespace adql {

/// The dialect of an ODBC connection until its engine has been asked. No Dialect has this name.
constexpr std::string_view unknown_dialect = "odbc";

/// What a URL or a path leads to. Other code asks this, and never reads a URL's scheme itself.
struct Endpoint {
  enum class Kind {
    Unknown,         ///< A URL whose scheme is not one of ours.
    File,            ///< A path, or a `file:` URL.
    Web,             ///< An http(s) URL.
    DatabaseFile,    ///< A database that this process opens itself.
    DatabaseServer,  ///< It has sessions, with temporary tables and transactions.
    Service,         ///< It takes one query at a time, with any uploads, and stores nothing.
    Node,            ///< Another copy of adqlc, which takes plans.
  };

  /// It takes any text, and never fails.
  explicit Endpoint(std::string text);

  Kind kind = Kind::Unknown;
  std::string url;  ///< As it was given, with any password.
  /// The path of a file; the http(s) URL of a service or a node; a connection string; otherwise the
  /// same as `url`.
  std::string address;
  /// The name of its driver, and of the dialect that it speaks. Both are empty if it runs no query.
  std::string_view driver;
  std::string_view dialect;

  bool is_database() const { return kind == Kind::DatabaseFile || kind == Kind::DatabaseServer; }
  bool is_local() const { return kind == Kind::File || kind == Kind::DatabaseFile; }
  bool is_connection_string() const { return dialect == unknown_dialect; }
  /// The URL with the same scheme for another address.
  std::string url_for(const std::string& other_address) const;
};

/// "postgresql://, mysql://, ...": the schemes that have a driver, for a hint.
std::string driver_schemes();

}  // namespace adql
