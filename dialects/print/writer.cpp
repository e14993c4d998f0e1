#include "dialects/print/writer.h"

#include <algorithm>
#include <utility>

#include "adql/base/diagnostic.h"

namespace adql {
namespace {

constexpr std::size_t largest_statement = std::size_t{32} << 20U;
constexpr std::size_t deepest_indent = 24;
constexpr std::size_t fold_after = 72;  ///< Characters past the indentation.

/// Where a reader expects a line to be folded: after a comma, or before a loose operator.
std::size_t fold_point(std::string_view sql, bool desperate) {
  const std::string_view code = sql.substr(0, sql.find_first_of("'\"`["));
  std::size_t first = code.find(", ");
  if (first != std::string_view::npos) ++first;
  for (const char* mark : {" + ", " - ", " || ", " AND ", " OR ", " WHEN ", " THEN ", " ELSE "}) {
    first = std::min(first, code.find(mark));
  }
  return desperate ? std::min({first, code.find(" * "), code.find(" / ")}) : first;
}

}  // namespace

SqlWriter& SqlWriter::operator<<(std::string_view text) {
  if (text_.size() > largest_statement) {
    throw Error("sql-too-large"_code, "the SQL for this query would be larger than 32 MB",
                "split the query into steps with SELECT ... INTO #name");
  }
  // After a template's own operator, a minus sign could start a comment or a longer operator.
  if (text.starts_with('-') && !text_.empty() &&
      std::string_view("-=<>!").find(text_.back()) != std::string_view::npos) {
    text_ += ' ';
  }
  text_ += text;
  return *this;
}

void SqlWriter::flow(std::string_view sql) {
  const std::size_t width = text_.size() - line_start_;
  const std::size_t fold =
      width > fold_after ? fold_point(sql, width > fold_after + 20) : std::string_view::npos;
  if (fold == std::string_view::npos) {
    *this << sql;
    return;
  }
  *this << sql.substr(0, fold);
  const Indent continued(*this);
  new_line();
  *this << sql.substr(fold + 1);
}

void SqlWriter::new_line() {
  text_ += '\n';
  text_.append(2 * std::min(depth_, deepest_indent), ' ');
  line_start_ = text_.size();
}

std::string SqlWriter::take() {
  line_start_ = 0;
  return std::exchange(text_, {});
}

}  // namespace adql
