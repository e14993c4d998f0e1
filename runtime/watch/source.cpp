#include "runtime/watch/source.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "plan/endpoint.h"
#include "plan/passwords.h"
#include "plan/writer/adql_writer.h"
#include "runtime/executor/connection_pool.h"
#include "runtime/watch/records.h"

namespace adql::watch {
namespace {

/// Whether ADQL can write the value. PostgreSQL has the timestamps 'infinity' and '-infinity'.
bool is_finite(const Value& cursor, Type type) {
  if (const auto* real = std::get_if<double>(&cursor)) return std::isfinite(*real);
  const auto* text = std::get_if<std::string>(&cursor);
  return text == nullptr || type != Type::Timestamp ||
         (text->find('-') == 4 && !text->starts_with("0000"));
}

/// Values of two kinds are ordered by their kind, and a decimal column gives both integers and
/// doubles. So its integers become doubles, or above 2^53, where that would round, unsigned.
Value in_order_of_size(Value cursor, Type type) {
  const auto* whole = std::get_if<std::int64_t>(&cursor);
  constexpr std::int64_t most_exact = std::int64_t{1} << 53;
  if (whole == nullptr || is_integer(type) || *whole < -most_exact) return cursor;
  return *whole > most_exact ? Value(static_cast<std::uint64_t>(*whole))
                             : Value(static_cast<double>(*whole));
}

}  // namespace

ExecPlan plan_statement(const std::string& adql, const Federation& federation,
                        PlanOptions options) {
  options.allow_partial = true;
  options.compile.mode = Mode::Extended;
  Planning planning = plan(adql, federation, options);
  for (Diagnostic diagnostic : planning.diagnostics) {
    diagnostic.range = {};  // It is a place in our statement, not in the user's.
    if (diagnostic.severity == Severity::Error) throw Error(diagnostic);
  }
  return std::move(planning.plan);
}

Source::Source(PollContext& poll, Archive& archive, const Table& table, const std::string& cursor)
    : poll_(&poll),
      alone_{{archive}},
      name_(node_label(archive.node)),
      cursor_(planning::adql_name(cursor)) {
  const auto column = std::ranges::find(table.columns, cursor, &Column::name);
  if (column != table.columns.end()) {
    type_ = column->type;
    is_nullable_ = column->nullable || !is_integer(type_);  // NaN is NULL too.
  }
  is_scanned_ = table.temporary || type_ == Type::Text;
  Table named = table;
  named.archive = archive.node.archive;
  table_ = planning::adql_name(named);
  alone_.archives[0].publications.clear();

  const std::vector<std::string> replicas = archive.node.replicas;
  if (replicas.empty()) find_top();
  for (const std::string& url : replicas) {
    try {
      alone_.archives[0].node.replicas = {url};
      find_top();
      archive.node.replicas = {url};
      if (Endpoint(url).kind == Endpoint::Kind::DatabaseServer && !table.temporary &&
          !dialect_of(archive.node).storage.open_transactions.empty())
        server_ = url;
      name_ += " " + without_password(url);
      return;
    } catch (const EngineError&) {
      poll.cancellation.check();
      if (&url == &replicas.back()) throw;
    }
  }
}

void Source::find_top() {
  const std::string greatest = fmt::format("MAX({})", cursor_);
  top_ = in_order_of_size(value_of(greatest), type_);
  if (is_finite(top_, type_)) return;
  const std::string limit =
      type_ == Type::Timestamp
          ? planning::adql_literal("9999-12-31T23:59:59.999999", type_)
          : planning::adql_literal(type_ == Type::Real ? std::numeric_limits<float>::max()
                                                       : std::numeric_limits<double>::max(),
                                   Type::Double);
  top_ =
      in_order_of_size(value_of(greatest, fmt::format(" WHERE {} <= {}", cursor_, limit)), type_);
  infinite_rows_ = count_where(fmt::format("{} > {}", cursor_, limit));
  if (!is_finite(top_, type_)) top_ = {};
}

Value Source::value_of(const std::string& aggregate, const std::string& condition) {
  const ExecPlan plan = plan_statement(
      fmt::format("SELECT {} FROM {}{}", aggregate, table_, condition), alone_, poll_->options);
  return all_rows(*poll_->executor.run(plan, poll_->cancellation, poll_->report)).at(0).at(0);
}

Value Source::bottom() {
  return in_order_of_size(value_of(fmt::format("MIN({})", cursor_)), type_);
}

std::int64_t Source::count_where(const std::string& condition) {
  return Fields({value_of("COUNT(*)", " WHERE " + condition)}).integer();
}

std::int64_t Source::count(const CursorSpan& span) {
  if (span.is_empty()) return 0;
  std::string condition = fmt::format("{} {} {}", cursor_, span.includes_high ? "<=" : "<",
                                      planning::adql_literal(span.high, type_));
  if (!is_null(span.low))
    condition += fmt::format(" AND {} >= {}", cursor_, planning::adql_literal(span.low, type_));
  return count_where(condition);
}

std::int64_t Source::rows_without_cursor() {
  return infinite_rows_ + (is_nullable_ ? count_where(cursor_ + " IS NULL") : 0);
}

std::vector<std::string> Source::open_transactions() {
  if (server_.empty()) return {};
  const Cancellation deadline(&poll_->cancellation, poll_->executor.options().node_timeout);
  const std::vector<Column> columns{{"name", Type::Text}};
  std::vector<Row> rows;
  try {
    const auto connection = poll_->executor.borrow(alone_.archives[0].node, server_, deadline);
    const Dialect& dialect = dialect_of(alone_.archives[0].node);
    rows =
        all_rows(*connection->engine->query(dialect.storage.open_transactions, columns, deadline));
    connection->mark_good();
  } catch (const EngineError& error) {
    if (error.diagnostic().code != "engine-failed") throw;
    return {};  // This user may not see them, so only the lateness keeps rows open.
  }
  std::vector<std::string> names;
  names.reserve(rows.size());
  for (Row& row : rows) names.push_back(name_ + " " + Fields(std::move(row)).text());
  return names;
}

}  // namespace adql::watch
