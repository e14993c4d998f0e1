#include "dialects/print/writer.h"

#include <algorithm>
#include <utility>

#include "adql/base/diagnostic.h"

namespace adql {
namespace {

constexpr std::size_t usual_statement = 900;
constexpr std::size_t largest_statement = std::size_t{32} << 20U;
constexpr std::size_t deepest_indent = 24;
constexpr std::size_t fold_after = 72;  ///< Characters past the indentation.

constexpr std::string_view loose_operators[] = {"+",  "-",    "||",   "AND",
                                                "OR", "WHEN", "THEN", "ELSE"};

/// Where a reader expects a line to be folded: after a comma, or before a loose operator.
std::size_t fold_point(std::string_view sql, bool desperate) {
  for (std::size_t at = 0; at < sql.size(); ++at) {
    const char c = sql[at];
    if (c == '\'' || c == '"' || c == '`' || c == '[') break;
    if (c != ' ') continue;
    if (at > 0 && sql[at - 1] == ',') return at;
    const std::size_t end = sql.find(' ', at + 1);
    if (end == std::string_view::npos) break;
    const std::string_view word = sql.substr(at + 1, end - at - 1);
    if (desperate && (word == "*" || word == "/")) return at;
    if (std::ranges::count(loose_operators, word) > 0) return at;
  }
  return std::string_view::npos;
}

[[noreturn]] void throw_too_large() {
  throw Error("sql-too-large"_code, "the SQL for this query would be larger than 32 MB",
              "split the query into steps with SELECT ... INTO #name");
}

}  // namespace

SqlWriter& SqlWriter::operator<<(std::string_view text) {
  if (text.empty()) return *this;
  if (text_.size() > largest_statement) throw_too_large();
  if (text_.empty()) text_.reserve(usual_statement);
  // After a template's own operator, a minus sign could start a comment or a longer operator.
  if (text.starts_with('-') && !text_.empty() &&
      std::string_view("-=<>!").find(text_.back()) != std::string_view::npos) {
    text_ += ' ';
  }
  text_ += text;
  return *this;
}

void SqlWriter::flow(std::string_view sql) {
  if (sql.empty()) return;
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
