#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "adql/runtime/run.h"

namespace adql::watch {

/// What all the queries of one poll share.
struct PollContext {
  Executor& executor;
  const Cancellation& cancellation;
  PlanOptions options;
  Federation federation;  ///< The executor's, narrowed to the publishers that this poll reads.
  Report report;
};

/// Where the publishers may lack rows, the plan says so and is made all the same. Throws Error.
ExecPlan plan_statement(const std::string& adql, const Federation& federation, PlanOptions options);

/// The rows whose cursor lies from `low`, or from the start if that is NULL, up to `high`.
struct CursorSpan {
  Value low;
  Value high;
  bool includes_high = false;

  bool is_empty() const { return is_null(high) || (includes_high ? high < low : high <= low); }
  bool operator<(const CursorSpan& other) const {
    return std::tie(low, high, includes_high) <
           std::tie(other.low, other.high, other.includes_high);
  }
};

/// One stored table that holds some or all of a stream's rows.
class Source {
 public:
  /// Finds the top at the first replica that answers. Since another might be behind, it leaves
  /// `archive` with only that one. Throws EngineError if none does.
  Source(PollContext& poll, Archive& archive, const Table& table, const std::string& cursor);

  const std::string& name() const { return name_; }
  /// The greatest finite cursor; NULL if there is no row.
  const Value& top() const { return top_; }
  Value bottom();
  std::int64_t count(const CursorSpan& span);
  /// The rows whose cursor is NULL or infinite, which no poll can read.
  std::int64_t rows_without_cursor();
  /// No index serves a condition on the cursor: the table is a file, or the cursor is text.
  bool is_scanned() const { return is_scanned_; }
  /// Names for those that might still commit rows, as far as the server shows them.
  std::vector<std::string> open_transactions();

 private:
  void find_top();
  std::int64_t count_where(const std::string& condition);
  Value value_of(const std::string& aggregate, const std::string& condition = {});

  PollContext* poll_;
  Federation alone_;    ///< Just this table's archive, so that no other publisher is read.
  std::string server_;  ///< Its URL, if the table is in a server that can list its transactions.
  std::string name_;
  std::string table_;  ///< These two are in ADQL.
  std::string cursor_;
  Type type_ = Type::Unknown;
  bool is_nullable_ = true;
  bool is_scanned_ = false;
  Value top_;
  std::int64_t infinite_rows_ = 0;
};

}  // namespace adql::watch
