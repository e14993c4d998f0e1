#include "runtime/engines/odbc/handles.h"

#include <utf8proc.h>

#include <array>
#include <bit>

#include "runtime/engines/database.h"

namespace adql::odbc {
namespace {

constexpr utf8proc_int32_t first_high = 0xd800;
constexpr utf8proc_int32_t first_low = 0xdc00;
constexpr utf8proc_int32_t first_paired = 0x10000;
constexpr utf8proc_int32_t in_a_half = 0x400;

}  // namespace

WideText widened(std::string_view utf8) {
  WideText wide;
  wide.reserve(utf8.size() + 1);
  while (!utf8.empty()) {
    utf8proc_int32_t letter = 0;
    const utf8proc_ssize_t size =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(utf8.data()),
                         static_cast<utf8proc_ssize_t>(utf8.size()), &letter);
    if (size < 0) throw Error("bad-stored-value"_code, "text that is not UTF-8 cannot be sent");
    if (letter >= first_paired) {
      wide.push_back(static_cast<SQLWCHAR>(first_high + (letter - first_paired) / in_a_half));
      letter = first_low + letter % in_a_half;
    }
    wide.push_back(static_cast<SQLWCHAR>(letter));
    utf8.remove_prefix(static_cast<std::size_t>(size));
  }
  wide.push_back(0);
  return wide;
}

std::string narrowed(const SQLWCHAR* text, std::size_t units) {
  const auto is_half = [](utf8proc_int32_t unit, utf8proc_int32_t first) {
    return unit >= first && unit < first + in_a_half;
  };
  std::string utf8;
  for (std::size_t i = 0; i < units; ++i) {
    utf8proc_int32_t letter = text[i];
    if (is_half(letter, first_high) && i + 1 < units && is_half(text[i + 1], first_low))
      letter = first_paired + (letter - first_high) * in_a_half + (text[++i] - first_low);
    if (!utf8proc_codepoint_valid(letter)) letter = 0xfffd;  // SUBSTRING can cut a pair in two.
    std::array<utf8proc_uint8_t, 4> bytes{};
    utf8.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(letter, bytes.data()));
  }
  return utf8;
}

SQLPOINTER as_attribute(std::size_t value) {
  return std::bit_cast<SQLPOINTER>(value);
}

Handle::Handle(SQLSMALLINT kind, const Handle* parent) : kind_(kind) {
  if (!SQL_SUCCEEDED(SQLAllocHandle(kind, parent != nullptr ? parent->get() : nullptr, &handle_))) {
    throw EngineError(
        "engine-failed"_code,
        "ODBC: " + (parent != nullptr ? parent->complaint().message : "cannot start"));
  }
  if (kind == SQL_HANDLE_ENV)
    SQLSetEnvAttr(handle_, SQL_ATTR_ODBC_VERSION, as_attribute(SQL_OV_ODBC3), 0);
}

Complaint Handle::complaint() const {
  Complaint found{"", "it gave no reason"};
  std::array<SQLCHAR, 6> state{};
  std::array<SQLCHAR, 2048> text{};
  SQLINTEGER number = 0;
  SQLSMALLINT length = 0;
  // Warnings, whose states start with 01, may come before the error.
  for (SQLSMALLINT record = 1;
       (found.sqlstate.empty() || found.sqlstate.starts_with("01")) &&
       SQL_SUCCEEDED(SQLGetDiagRec(kind_, handle_, record, state.data(), &number, text.data(),
                                   text.size(), &length));
       ++record) {
    std::string_view message(reinterpret_cast<const char*>(text.data()));
    while (message.starts_with('['))
      message.remove_prefix(std::min(message.find(']'), message.size() - 1) + 1);
    found = {reinterpret_cast<const char*>(state.data()),
             std::string(message.substr(0, message.find('\n')))};
  }
  return found;
}

Statement::Statement(const Handle& connection, std::string_view engine)
    : Handle(SQL_HANDLE_STMT, &connection), engine_(engine) {
  // Otherwise braces in a statement are taken for ODBC's own escapes.
  SQLSetStmtAttr(get(), SQL_ATTR_NOSCAN, as_attribute(SQL_NOSCAN_ON), 0);
}

bool Statement::check(SQLRETURN result) const {
  if (SQL_SUCCEEDED(result) || result == SQL_NO_DATA) return result != SQL_NO_DATA;
  const Complaint fault = complaint();
  throw_engine_failure(engine_, fault.sqlstate, fault.message);
}

void Statement::set(SQLINTEGER attribute, SQLPOINTER value) const {
  check(SQLSetStmtAttr(get(), attribute, value, 0));
}

void Statement::execute(const std::string& sql) const {
  WideText wide = widened(sql);
  check(SQLExecDirectW(get(), wide.data(), SQL_NTS));
}

void Statement::finish() const {
  while (check(SQLMoreResults(get()))) continue;
}

}  // namespace adql::odbc
