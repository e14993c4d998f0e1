#include "runtime/engines/odbc/cursor.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "runtime/engines/cells.h"

namespace adql::odbc {
namespace {

constexpr std::size_t bytes_in_a_block = std::size_t{1} << 20U;

/// One column of a block.
struct Buffer {
  SQLSMALLINT c_type = SQL_C_WCHAR;
  std::size_t width = 0;  ///< Of a cell, in bytes; 0 if there is no short limit.
  bool is_real = false;
  bool is_array = false;
  std::vector<char> cells;
  std::vector<SQLLEN> lengths;
};

Buffer buffer_for(const Statement& statement, SQLUSMALLINT column, bool trusts_lengths) {
  SQLSMALLINT type = 0;
  SQLULEN length = 0;
  std::array<SQLCHAR, 256> name{};  // PostgreSQL's driver fails if it has nowhere to put this.
  statement.check(SQLDescribeCol(statement.get(), column, name.data(), name.size(), nullptr, &type,
                                 &length, nullptr, nullptr));
  // Digits go as text, since a BIGINT may be unsigned and a DECIMAL as long as a double.
  constexpr std::size_t most_digits = 400;
  SQLLEN is_unsigned = 0;
  switch (type) {
    case SQL_BIGINT:
      SQLColAttribute(statement.get(), column, SQL_DESC_UNSIGNED, nullptr, 0, nullptr,
                      &is_unsigned);
      if (is_unsigned != 0) return {SQL_C_CHAR, most_digits};
      [[fallthrough]];
    case SQL_BIT:
    case SQL_TINYINT:
    case SQL_SMALLINT:
    case SQL_INTEGER: return {SQL_C_SBIGINT, sizeof(std::int64_t)};
    // MariaDB's driver would space an array of floats as doubles, and so write past its end.
    case SQL_REAL: return {.c_type = SQL_C_DOUBLE, .width = sizeof(double), .is_real = true};
    case SQL_FLOAT:
    case SQL_DOUBLE: return {SQL_C_DOUBLE, sizeof(double)};
    case SQL_DECIMAL:
    case SQL_NUMERIC: return {SQL_C_CHAR, most_digits};
    case SQL_TYPE_DATE:
    case SQL_TYPE_TIMESTAMP: return {SQL_C_TYPE_TIMESTAMP, sizeof(SQL_TIMESTAMP_STRUCT)};
    case SQL_BINARY:
    case SQL_VARBINARY:
    case SQL_LONGVARBINARY: return {SQL_C_BINARY};
    default: break;
  }
  const bool is_short = trusts_lengths && length > 0 && length <= longest_short_text;
  // A character may take two units, and a zero follows the last.
  return {SQL_C_WCHAR, is_short ? (2 * length + 1) * sizeof(SQLWCHAR) : 0};
}

template <typename T>
T read_as(std::string_view bytes) {
  T value{};
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

void decode(const Buffer& buffer, std::string_view bytes, Value& cell) {
  switch (buffer.c_type) {
    case SQL_C_SBIGINT: cell = read_as<std::int64_t>(bytes); return;
    case SQL_C_DOUBLE: {
      const auto number = read_as<double>(bytes);
      cell = buffer.is_real ? double{static_cast<float>(number)} : number;
      return;
    }
    case SQL_C_CHAR: cell = parse_decimal(bytes); return;
    case SQL_C_BINARY: cell = spell_bytes(bytes); return;
    case SQL_C_TYPE_TIMESTAMP: {
      const auto time = read_as<SQL_TIMESTAMP_STRUCT>(bytes);
      cell = fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:06}", time.year, time.month,
                         time.day, time.hour, time.minute, time.second, time.fraction / 1000);
      return;
    }
    default: break;
  }
  const std::string text =
      narrowed(reinterpret_cast<const SQLWCHAR*>(bytes.data()), bytes.size() / sizeof(SQLWCHAR));
  cell = buffer.is_array && text.ends_with('}') ? flatten_array(text) : text;
}

/// The bytes of the zero that a driver puts after a value.
std::size_t end_mark_of(const Buffer& buffer) {
  return buffer.c_type == SQL_C_WCHAR ? sizeof(SQLWCHAR) : buffer.c_type == SQL_C_CHAR ? 1 : 0;
}

class OdbcCursor final : public Cursor {
 public:
  OdbcCursor(std::shared_ptr<Statement> statement, const std::vector<Column>& columns,
             bool trusts_lengths)
      : statement_(std::move(statement)), handle_(statement_->get()) {
    SQLSMALLINT count = 0;
    statement_->check(SQLNumResultCols(handle_, &count));
    std::size_t row_bytes = 1;
    for (std::size_t i = 0; i < static_cast<std::size_t>(count); ++i) {
      Buffer& buffer = buffers_.emplace_back(buffer_for(*statement_, number_of(i), trusts_lengths));
      buffer.is_array = i < columns.size() && columns[i].type == Type::Opaque;
      is_bound_ &= buffer.width > 0;
      row_bytes += buffer.width;
    }
    if (is_bound_) bind(std::clamp<std::size_t>(bytes_in_a_block / row_bytes, 1, 2000));
  }

  /// This also has the driver stop the query, or read past the rest of it.
  ~OdbcCursor() override { SQLFreeStmt(handle_, SQL_CLOSE); }

  bool fetch(Row& row) override {
    if (++at_ >= fetched_ && !fetch_block()) return false;
    for (std::size_t i = 0; i < std::min(row.size(), buffers_.size()); ++i) {
      const std::optional<std::string_view> bytes = is_bound_ ? bound_cell(i) : whole_cell(i);
      if (bytes) {
        decode(buffers_[i], *bytes, row[i]);
      } else {
        row[i] = {};
      }
    }
    return true;
  }

 private:
  static SQLUSMALLINT number_of(std::size_t column) {
    return static_cast<SQLUSMALLINT>(column + 1);
  }

  void bind(std::size_t rows) {
    statement_->set(SQL_ATTR_ROW_ARRAY_SIZE, as_attribute(rows));
    statement_->set(SQL_ATTR_ROWS_FETCHED_PTR, &fetched_);
    statuses_.resize(rows);
    statement_->set(SQL_ATTR_ROW_STATUS_PTR, statuses_.data());
    for (std::size_t i = 0; i < buffers_.size(); ++i) {
      Buffer& buffer = buffers_[i];
      buffer.cells.resize(rows * buffer.width);
      buffer.lengths.resize(rows);
      statement_->check(SQLBindCol(handle_, number_of(i), buffer.c_type, buffer.cells.data(),
                                   static_cast<SQLLEN>(buffer.width), buffer.lengths.data()));
    }
  }

  bool fetch_block() {
    at_ = 0;
    fetched_ = 1;
    const SQLRETURN result = SQLFetch(handle_);
    // An error among a block's rows leaves the call itself with only a warning.
    const bool has_failed = std::ranges::count(statuses_, SQL_ROW_ERROR) > 0;
    if (statement_->check(has_failed ? SQLRETURN{SQL_ERROR} : result)) return true;
    statement_->finish();
    return false;
  }

  std::optional<std::string_view> bound_cell(std::size_t column) const {
    const Buffer& buffer = buffers_[column];
    if (buffer.lengths[at_] == SQL_NULL_DATA) return std::nullopt;
    const std::size_t mark = end_mark_of(buffer);
    const std::size_t size =
        mark == 0 ? buffer.width : static_cast<std::size_t>(buffer.lengths[at_]);
    if (size > buffer.width - mark)
      throw EngineError("engine-failed"_code, "ODBC: a value is longer than the driver said");
    return std::string_view(&buffer.cells[at_ * buffer.width], size);
  }

  /// A long value comes in pieces.
  std::optional<std::string_view> whole_cell(std::size_t column) {
    Buffer& buffer = buffers_[column];
    const std::size_t mark = end_mark_of(buffer);
    const bool is_fixed = mark == 0 && buffer.width > 0;
    for (std::size_t size = 0;;) {
      if (buffer.cells.size() < 2 * size + 512) buffer.cells.resize(2 * size + 512);
      const std::size_t room = buffer.cells.size() - size;
      SQLLEN left = 0;
      if (!statement_->check(SQLGetData(handle_, number_of(column), buffer.c_type,
                                        &buffer.cells[size], static_cast<SQLLEN>(room), &left))) {
        left = 0;
      }
      if (left == SQL_NULL_DATA) return std::nullopt;
      if (is_fixed) return std::string_view(buffer.cells.data(), buffer.width);
      if (left != SQL_NO_TOTAL && static_cast<std::size_t>(left) <= room - mark)
        return std::string_view(buffer.cells.data(), size + static_cast<std::size_t>(left));
      size += room - mark;
    }
  }

  std::shared_ptr<Statement> statement_;
  SQLHANDLE handle_;
  std::vector<Buffer> buffers_;
  std::vector<SQLUSMALLINT> statuses_;
  bool is_bound_ = true;
  SQLULEN fetched_ = 0;  ///< Rows in the block.
  std::size_t at_ = 0;
};

}  // namespace

std::unique_ptr<Cursor> cursor_of(std::shared_ptr<Statement> statement,
                                  const std::vector<Column>& columns, bool trusts_lengths) {
  return std::make_unique<OdbcCursor>(std::move(statement), columns, trusts_lengths);
}

}  // namespace adql::odbc
