#include "compiler/bound/sql_template.h"

#include <algorithm>
#include <charconv>
#include <unordered_map>
#include <utility>

#include "base/text.h"

namespace adql::bound {
namespace {

constexpr std::size_t usual_arguments = 2;

/// The position of the first `wanted` that is not between quotes.
std::size_t find_unquoted(std::string_view sql, std::string_view wanted) {
  for (std::size_t at = 0; at < sql.size(); ++at) {
    if (sql[at] == wanted.front() && sql.substr(at).starts_with(wanted)) return at;
    if (sql[at] == '\'' || sql[at] == '"') at = std::min(sql.find(sql[at], at + 1), sql.size());
  }
  return std::string_view::npos;
}

/// "f({*, })" becomes "f({0}, {1})".
std::string with_all_arguments(std::string sql, std::size_t count) {
  for (std::size_t open = 0; (open = find_unquoted(sql, "{*")) != std::string::npos;) {
    const std::size_t close = sql.find('}', open);
    if (close == std::string::npos) break;
    std::string slots;
    for (std::size_t i = 0; i < count; ++i) {
      if (i > 0) slots.append(sql, open + 2, close - open - 2);
      slots += "{" + std::to_string(i) + "}";
    }
    sql.replace(open, close + 1 - open, slots);
  }
  return sql;
}

}  // namespace

SqlTemplate::SqlTemplate(std::string source)
    : source_(std::move(source)),
      takes_distinct_(source_.find("{distinct}") != std::string::npos),
      takes_all_(source_.find("{*") != std::string::npos),
      usual_(parse(usual_arguments, false)) {}

const SqlTemplate& SqlTemplate::cached(const std::string& source) {
  constexpr std::size_t most_kept = 256;
  thread_local std::unordered_map<std::string, SqlTemplate> known;
  if (const auto found = known.find(source); found != known.end()) return found->second;
  if (known.size() == most_kept) known.clear();
  return known.try_emplace(source, source).first->second;
}

void SqlTemplate::malformed(const std::string& what, SourceRange range) const {
  throw Error("bad-template"_code, range, "the template \"" + source_ + "\" has " + what);
}

SqlTemplate::Steps SqlTemplate::parse(std::size_t arguments, bool distinct) const {
  std::string whole = takes_all_ ? with_all_arguments(source_, arguments) : source_;
  if (takes_distinct_) whole = replace_all(whole, "{distinct}", distinct ? "DISTINCT " : "");
  whole = replace_all(whole, "{over}", "");
  std::string_view sql = whole;
  Steps steps;
  for (std::size_t end = 0; (end = find_unquoted(sql, ";")) != std::string_view::npos;) {
    const std::size_t sign = sql.find(":=");
    if (sign > end) malformed("a semicolon");
    steps.push_back(parse_step(sql.substr(0, sign), sql.substr(sign + 2, end - sign - 2), steps));
    sql.remove_prefix(end + 1);
  }
  steps.push_back(parse_step({}, sql, steps));
  return steps;
}

SqlTemplate::Step SqlTemplate::parse_step(std::string_view name, std::string_view sql,
                                          const Steps& earlier) const {
  Step step{std::string(trim(name)), std::make_shared<const SqlText>(std::string(trim(sql))), {}};
  step.operands.reserve(step.text->slots.size());
  for (const SqlText::Slot& slot : step.text->slots) {
    const auto named = std::ranges::find(earlier, slot.name, &Step::name);
    Operand operand{named != earlier.end(), static_cast<std::size_t>(named - earlier.begin())};
    const char* end = slot.name.data() + slot.name.size();
    if (!operand.is_step) {
      const auto [stop, fault] = std::from_chars(slot.name.data(), end, operand.index);
      if (fault != std::errc() || stop != end) {
        malformed("{" + std::string(slot.name) + "}, which is no operand");
      }
    }
    step.operands.push_back(operand);
  }
  return step;
}

ExprPtr SqlTemplate::apply(const Expr& call) const {
  const bool is_usual = !call.distinct() && (!takes_all_ || call.args.size() == usual_arguments);
  const Steps own = is_usual ? Steps{} : parse(call.args.size(), call.distinct());
  const Steps& steps = is_usual ? usual_ : own;
  Exprs values;
  const auto operands_of = [&](const Step& step) {
    Exprs operands;
    operands.reserve(step.operands.size());
    for (const auto [is_step, index] : step.operands) {
      if (!is_step && index >= call.args.size()) {
        malformed("{" + std::to_string(index) + "}, which is no operand", call.range);
      }
      operands.push_back(is_step ? values[index] : call.args[index]);
    }
    return operands;
  };
  for (std::size_t i = 0; i + 1 < steps.size(); ++i) {
    values.push_back(make(Expr{.op = Op::Sql,
                               .args = operands_of(steps[i]),
                               .detail = Sql{steps[i].text},
                               .range = call.range}));
  }
  const bool keeps_op = call.op == Op::Aggregate || call.op == Op::Random;
  return make(Expr{.op = keeps_op ? call.op : Op::Sql,
                   .type = call.type,
                   .args = operands_of(steps.back()),
                   .detail = Sql{steps.back().text, call.function(), call.draw()},
                   .range = call.range});
}

}  // namespace adql::bound
