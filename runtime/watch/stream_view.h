#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>

#include "plan/signature/query_group.h"
#include "runtime/watch/publishers.h"
#include "runtime/watch/state.h"

namespace adql::watch {

/// What the queries that are due need of one stream.
struct Demand {
  double age = 0;  ///< In seconds, of the oldest row that one of them needs.
  /// When their closed rows were last counted: the earliest such time.
  double counted_at = std::numeric_limits<double>::infinity();
  Reading latest;  ///< The most recent reading by any query, due or not.
  /// A last line with no line end was read. It may yet grow, so the next poll reads it again.
  bool is_provisional = false;
};

/// What some queries must read of a stream to catch up.
struct Advance {
  Reading after;
  CursorRange range;
  std::int64_t new_rows = 0;  ///< An estimate.
  /// The seconds for which a publisher keeps rows, if it may have dropped some that are unread.
  std::optional<double> gap;
  std::int64_t late_rows = 0;            ///< Those that have newly arrived below the horizon.
  std::int64_t rows_without_cursor = 0;  ///< New ones whose cursor is NULL or infinite.
  bool went_back = false;                ///< The whole table is now below the horizon.
};

/// Finds, by counting rows, which part of a stream a poll has to read. Its calls throw Error.
class StreamView {
 public:
  /// Starts a poll: it finds the greatest cursor, and brings the watermarks in `state` up to date.
  StreamView(PollContext& poll, StreamState& state, Demand demand, double now);

  Advance advance(const Reading& before);

  const Publishers& publishers() const { return publishers_; }
  const StreamState& state() const { return state_; }

 private:
  bool is_recount_due(bool has_grown) const;
  /// Fills in `advance.after.closed`. True if rows may have arrived between horizon and floor.
  bool count_closed_rows(const Reading& before, Advance& advance);
  std::int64_t estimate_rows(const CursorRange& range);

  std::int64_t count(const CursorSpan& span);
  /// A count for the next poll to compare with.
  std::int64_t count_to_keep(const CursorSpan& span);
  /// A count that is no older than any that will be kept. Otherwise a row could arrive between the
  /// two, and be taken as read when it was not.
  std::int64_t count_to_compare(const CursorSpan& span);

  StreamState& state_;
  Demand demand_;
  double now_;
  Publishers publishers_;
  Value top_;
  std::int64_t rows_without_cursor_ = 0;
  bool recounts_ = false;
  std::map<CursorSpan, std::int64_t> kept_counts_;
  std::map<CursorSpan, std::int64_t> latest_counts_;
};

}  // namespace adql::watch
