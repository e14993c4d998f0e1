#include "runtime/engines/odbc/bulk_insert.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "base/text.h"
#include "runtime/engines/cells.h"

namespace adql::odbc {
namespace {

constexpr std::size_t rows_in_a_block = 1000;
/// Each cell of an array takes as much room as its longest.
constexpr std::size_t letters_in_a_block = 2'000'000;

/// One column of a block, as ODBC takes it.
class ParameterArray {
 public:
  ParameterArray(const std::vector<Row>& rows, std::size_t place, Type type)
      : lengths_(rows.size(), SQL_NULL_DATA) {
    if (is_integer(type) && !may_be_huge(type)) {
      fill_numbers<std::int64_t>(rows, place, SQL_C_SBIGINT, SQL_BIGINT);
    } else if (is_floating(type) && !may_be_huge(type)) {
      fill_numbers<double>(rows, place, SQL_C_DOUBLE, SQL_DOUBLE);
    } else {
      fill_text(rows, place, type);
    }
  }

  void bind(const Statement& statement, std::size_t place) {
    statement.check(SQLBindParameter(statement.get(), static_cast<SQLUSMALLINT>(place + 1),
                                     SQL_PARAM_INPUT, c_type_, sql_type_, letters_, 0,
                                     cells_.data(), static_cast<SQLLEN>(width_), lengths_.data()));
  }

 private:
  template <typename Number>
  void fill_numbers(const std::vector<Row>& rows, std::size_t place, SQLSMALLINT c_type,
                    SQLSMALLINT sql_type) {
    c_type_ = c_type;
    sql_type_ = sql_type;
    width_ = sizeof(Number);
    cells_.resize(rows.size() * width_);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (const auto* number = std::get_if<Number>(&rows[i][place])) put(i, number, width_);
    }
  }

  /// The engine reads timestamps and long numbers from their text.
  void fill_text(const std::vector<Row>& rows, std::size_t place, Type type) {
    std::vector<WideText> texts(rows.size());
    letters_ = 1;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const Value& cell = rows[i][place];
      if (is_null(cell)) continue;
      const auto* given = std::get_if<std::string>(&cell);
      std::string text = given != nullptr ? *given : "";
      if (given == nullptr) append_number(text, cell);
      if (type == Type::Timestamp) std::ranges::replace(text, 'T', ' ');
      texts[i] = widened(text);
      letters_ = std::max(letters_, texts[i].size() - 1);
    }
    sql_type_ = letters_ > longest_short_text ? SQL_WLONGVARCHAR : SQL_WVARCHAR;
    width_ = (letters_ + 1) * sizeof(SQLWCHAR);
    cells_.resize(rows.size() * width_);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (!texts[i].empty()) put(i, texts[i].data(), (texts[i].size() - 1) * sizeof(SQLWCHAR));
    }
  }

  void put(std::size_t row, const void* bytes, std::size_t size) {
    std::memcpy(&cells_[row * width_], bytes, size);
    lengths_[row] = static_cast<SQLLEN>(size);
  }

  SQLSMALLINT c_type_ = SQL_C_WCHAR;
  SQLSMALLINT sql_type_ = SQL_WVARCHAR;
  std::size_t letters_ = 0;
  std::size_t width_ = 0;
  std::vector<char> cells_;
  std::vector<SQLLEN> lengths_;
};

void send_block(const Statement& statement, const std::string& sql, const Table& table,
                const std::vector<Row>& rows) {
  std::vector<SQLUSMALLINT> statuses(rows.size(), SQL_PARAM_SUCCESS);
  statement.set(SQL_ATTR_PARAMSET_SIZE, as_attribute(rows.size()));
  statement.set(SQL_ATTR_PARAM_STATUS_PTR, statuses.data());
  std::vector<ParameterArray> arrays;
  arrays.reserve(table.columns.size());
  for (std::size_t i = 0; i < table.columns.size(); ++i)
    arrays.emplace_back(rows, i, table.columns[i].type).bind(statement, i);
  statement.execute(sql);
  // A row that fails leaves the call itself with only a warning.
  if (std::ranges::count(statuses, SQL_PARAM_ERROR) > 0) statement.check(SQL_ERROR);
  statement.finish();
}

/// Makes the cells values of their columns' types, and gives the length of the longest text.
std::size_t make_storable(Row& row, const Table& table, bool stores_infinity) {
  std::size_t longest = 0;
  for (std::size_t i = 0; i < row.size(); ++i) {
    const Column& column = table.columns[i];
    conform(row[i], column.type == Type::Number ? Column{column.name, Type::Double} : column);
    if (const auto* text = std::get_if<std::string>(&row[i]))
      longest = std::max(longest, text->size());
    const auto* number = std::get_if<double>(&row[i]);
    if (number != nullptr && std::isinf(*number) && !stores_infinity) {
      throw Error(
          "bad-stored-value"_code,
          fmt::format("column {} holds an infinity, which the database cannot store", column.name));
    }
  }
  return longest;
}

}  // namespace

void bulk_insert(const NewStatement& new_statement, const std::string& name, const Table& table,
                 RowReader& rows, bool stores_infinity) {
  const std::string sql =
      fmt::format("INSERT INTO {} VALUES ({})", name,
                  join(std::vector<std::string>(table.columns.size(), "?"), ", "));
  std::vector<Row> block;
  std::size_t longest = 0;
  for (Row row; rows.next(row);) {
    const std::size_t length = make_storable(row, table, stores_infinity);
    longest = std::max(longest, length);
    if (block.size() == rows_in_a_block || longest * block.size() > letters_in_a_block) {
      send_block(*new_statement(), sql, table, std::exchange(block, {}));
      longest = length;
    }
    block.push_back(row);
  }
  if (!block.empty()) send_block(*new_statement(), sql, table, block);
}

}  // namespace adql::odbc
