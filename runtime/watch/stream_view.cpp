// A poll reads the rows above the last top. To find rows that arrived lower down, it counts again:
// the open rows on every poll, and the closed ones as often as their number allows. A part whose
// count has changed is read again, and the events that it gave before are passed over.

#include "runtime/watch/stream_view.h"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <utility>

#include "runtime/watch/watermark.h"

namespace adql::watch {
namespace {

double time_of(const std::string& timestamp) {
  std::tm parts{};
  return strptime(timestamp.c_str(), "%Y-%m-%dT%H:%M:%S", &parts) != nullptr
             ? static_cast<double>(timegm(&parts))
             : std::numeric_limits<double>::infinity();
}

}  // namespace

StreamView::StreamView(PollContext& poll, StreamState& state, Demand demand, double now)
    : state_(state),
      demand_(std::move(demand)),
      now_(now),
      publishers_(poll, state.stream, demand_.age),
      top_(std::ranges::max_element(publishers_.sources(), {}, &Source::top)->top()) {
  const bool has_grown = state.top < top_;
  if (has_grown || is_null(state.top)) {
    state.top = top_;
    const auto* text = std::get_if<std::string>(&top_);
    const bool is_time = text != nullptr && publishers_.cursor_type() == Type::Timestamp;
    state.risen_at = is_time ? std::min(now, time_of(*text)) : now;
  }
  for (Source& source : publishers_.sources()) rows_without_cursor_ += source.rows_without_cursor();
  if (!publishers_.missing().empty()) return;
  raise_floor(state, publishers_.sources(), now);
  raise_horizon(state, demand_.latest);
  recounts_ = is_recount_due(has_grown);
}

/// Engines count some ten million rows a second, so recounting takes about 1% of the time.
bool StreamView::is_recount_due(bool has_grown) const {
  constexpr std::int64_t few_rows = 10'000;
  constexpr double rows_for_each_second = 100'000;
  constexpr double least_wait_while_growing = 60;
  const std::int64_t rows = demand_.latest.closed.rows;
  if (rows <= few_rows || std::ranges::all_of(publishers_.sources(), &Source::is_scanned))
    return true;
  if (std::isinf(demand_.counted_at)) return false;  // Only new queries are due.
  const double waited = now_ - demand_.counted_at;
  return waited < 0 || waited >= std::max(static_cast<double>(rows) / rows_for_each_second,
                                          has_grown ? least_wait_while_growing : 0);
}

/// Each publisher is counted by itself, since the planner may take a row from any that has it.
std::int64_t StreamView::count(const CursorSpan& span) {
  std::int64_t rows = 0;
  for (Source& source : publishers_.sources()) rows += source.count(span);
  return rows;
}

std::int64_t StreamView::count_to_keep(const CursorSpan& span) {
  if (span.is_empty()) return 0;
  if (const auto known = kept_counts_.find(span); known != kept_counts_.end()) return known->second;
  latest_counts_.clear();
  return kept_counts_[span] = count_to_compare(span);
}

std::int64_t StreamView::count_to_compare(const CursorSpan& span) {
  const auto known = latest_counts_.find(span);
  return known != latest_counts_.end() ? known->second : latest_counts_[span] = count(span);
}

std::int64_t StreamView::estimate_rows(const CursorRange& range) {
  constexpr double longest_guess = 1e6;
  if (!range.has_new_rows()) return 0;
  const auto* low = std::get_if<std::int64_t>(&range.old_end);
  const auto* high = std::get_if<std::int64_t>(&range.end);
  // A count only for this would cost much of what the statement does.
  if (low && high && static_cast<double>(*high) - static_cast<double>(*low) < longest_guess)
    return *high - *low + 1;
  return count_to_compare({range.old_end, range.end, true});
}

bool StreamView::count_closed_rows(const Reading& before, Advance& advance) {
  const ClosedRows& known = before.closed;
  const Reading& after = advance.after;
  ClosedRows& closed = advance.after.closed = known;
  const bool recounts = recounts_ || is_null(before.floor);
  const bool can_compare =
      is_null(before.floor) || (known.is_exact && before.sources == after.sources);
  // The horizon passes only rows that have just been counted, unless the user has set a lateness.
  if (recounts || state_.lateness)
    closed.horizon = std::max(known.horizon, std::min(state_.horizon, after.floor));
  const std::int64_t newly_forgotten = count_to_keep({known.horizon, closed.horizon});

  bool has_changed = false;
  closed.is_exact = can_compare;
  if (recounts) {
    closed.forgotten = count_to_keep({{}, known.horizon});
    const std::int64_t remembered = count_to_keep({known.horizon, before.floor});
    closed.rows = closed.forgotten + remembered;
    closed.counted_at = now_;
    // A copy that is behind would later seem to gain rows, and one with a retention drops them.
    const auto is_behind = [&](const Source& source) { return source.top() < after.floor; };
    closed.is_exact =
        !publishers_.forget_rows() && ((can_compare && !publishers_.are_declared()) ||
                                       std::ranges::none_of(publishers_.sources(), is_behind));
    if (can_compare)
      advance.late_rows = std::max<std::int64_t>(closed.forgotten - known.forgotten, 0);
    has_changed =
        known.horizon < before.floor &&
        (!can_compare || remembered != known.rows - known.forgotten || top_ < before.floor);
  }
  closed.forgotten += newly_forgotten;
  closed.rows += count_to_keep({before.floor, after.floor});
  return has_changed;
}

Advance StreamView::advance(const Reading& before) {
  Advance advance{
      .after = before,
      .gap = publishers_.gap_after(before, now_),
      .rows_without_cursor = rows_without_cursor_ - before.rows_without_cursor,
      .went_back = !publishers_.are_declared() && !is_null(top_) && top_ < before.closed.horizon};
  Reading& after = advance.after;
  after.top = std::max(top_, before.top);
  after.read_at = now_;
  after.rows_without_cursor = rows_without_cursor_;
  if (publishers_.missing().empty()) {
    after.floor =
        std::max(before.floor, std::min(state_.floor, common_top(state_, publishers_.sources())));
    after.whole_at = now_;
    after.risen_at = state_.risen_at;
  }
  after.sources.clear();
  for (const Source& source : publishers_.sources()) after.sources.push_back(source.name());

  // A new query reads everything, so it can start from the counts that another has made.
  const Reading& latest = demand_.latest;
  const bool is_new = before.sources.empty();
  const bool borrows = is_new && latest.sources == after.sources && latest.floor <= after.floor;
  const bool rereads_closed = count_closed_rows(borrows ? latest : before, advance) && !is_new;
  if (is_new) advance.late_rows = 0;
  const std::int64_t open_rows = count_to_keep({after.floor, after.top, true});
  after.rows = demand_.is_provisional ? -1 : open_rows;

  // Where rows are dropped, one that goes can hide one that comes.
  const bool rereads =
      !is_null(before.top) &&
      (rereads_closed || publishers_.forget_rows() || before.sources != after.sources ||
       top_ < before.top || count_to_compare({before.floor, before.top, true}) != before.rows);
  const Value& start = rereads_closed ? before.closed.horizon : rereads ? before.floor : before.top;
  advance.range = {publishers_.cursor_type(), start, rereads, after.top};
  if (!is_null(before.top)) advance.new_rows = estimate_rows(advance.range);
  return advance;
}

}  // namespace adql::watch
