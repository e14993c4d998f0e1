#pragma once

#include <sql.h>
#include <sqlext.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

// ODBC's C interface, wrapped. Text crosses it as UTF-16, the one encoding that all drivers agree
// on.

namespace adql::odbc {

using WideText = std::vector<SQLWCHAR>;

/// The most that an NVARCHAR(n) holds. Drivers pass longer text by another route.
constexpr std::size_t longest_short_text = 4000;

/// It ends with a zero, which is no part of the text. Throws Error unless `utf8` is valid.
WideText widened(std::string_view utf8);
std::string narrowed(const SQLWCHAR* text, std::size_t units);

/// ODBC passes integers in place of pointers.
SQLPOINTER as_attribute(std::size_t value);

struct Complaint {
  std::string sqlstate;
  std::string message;
};

/// An environment, a connection or a statement.
class Handle {
 public:
  /// An environment has no parent.
  explicit Handle(SQLSMALLINT kind, const Handle* parent = nullptr);
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { SQLFreeHandle(kind_, handle_); }

  SQLHANDLE get() const { return handle_; }
  /// The first error of the last call, with the driver's names for itself taken off.
  Complaint complaint() const;

 private:
  SQLSMALLINT kind_;
  SQLHANDLE handle_ = SQL_NULL_HANDLE;
};

/// A statement, whose failures are thrown in the name of its engine.
class Statement : public Handle {
 public:
  Statement(const Handle& connection, std::string_view engine);

  /// Throws unless the call succeeded or found no data. Gives whether it found any.
  bool check(SQLRETURN result) const;
  void set(SQLINTEGER attribute, SQLPOINTER value) const;
  void execute(const std::string& sql) const;
  /// A later part of a batch may have failed, which shows only when its result is reached.
  void finish() const;

 private:
  std::string_view engine_;
};

using NewStatement = std::function<std::shared_ptr<Statement>()>;

}  // namespace adql::odbc
