#include "runtime/watch/watermark.h"

#include <algorithm>
#include <cstddef>
#include <string>

namespace adql::watch {
namespace {

/// With fewer checkpoints the floor only rises in larger steps.
void thin_out(std::vector<Checkpoint>& checkpoints) {
  constexpr std::size_t most_checkpoints = 128;
  if (checkpoints.size() <= most_checkpoints) return;
  for (std::size_t i = 1; i + 1 < checkpoints.size(); ++i)
    checkpoints.erase(checkpoints.begin() + static_cast<std::ptrdiff_t>(i));
}

}  // namespace

Value common_top(const StreamState& state, const std::vector<Source>& sources) {
  const auto [least, greatest] = std::ranges::minmax_element(sources, {}, &Source::top);
  // Unless the user says how far one publisher may trail another, each is waited for.
  return (state.lateness ? greatest : least)->top();
}

void raise_floor(StreamState& state, std::vector<Source>& sources, double now) {
  constexpr double usual_lateness = 60;
  constexpr std::int64_t first_open_values = 100;
  // A floor would save nothing where each query reads the whole table anyway.
  if (!state.lateness && std::ranges::all_of(sources, &Source::is_scanned)) return;

  // The top was read first, so a transaction that is writing below it is among these.
  std::vector<std::string> open;
  for (Source& source : sources) {
    const std::vector<std::string> own = source.open_transactions();
    open.insert(open.end(), own.begin(), own.end());
  }
  const Value top = common_top(state, sources);
  std::vector<Checkpoint>& checkpoints = state.checkpoints;
  // Most rows of a table that is seen for the first time are old. Taking them so spares the polls
  // of the first minute from counting the whole table.
  const auto* number = std::get_if<std::int64_t>(&top);
  if (checkpoints.empty() && is_null(state.floor) && !state.lateness && number != nullptr &&
      *number > first_open_values) {
    checkpoints.push_back({*number - first_open_values, 0, open});
  }
  if ((checkpoints.empty() ? state.floor : checkpoints.back().top) < top)
    checkpoints.push_back({top, now, open});

  for (const Checkpoint& checkpoint : checkpoints) {
    const bool has_ended =
        std::ranges::find_first_of(checkpoint.transactions, open) == checkpoint.transactions.end();
    // A republisher that has not reached the checkpoint may still be behind below it.
    if (has_ended && now - checkpoint.time >= state.lateness.value_or(usual_lateness) &&
        checkpoint.top <= top)
      state.floor = checkpoint.top;
  }
  std::erase_if(checkpoints,
                [&](const Checkpoint& checkpoint) { return checkpoint.top <= state.floor; });
  thin_out(checkpoints);
}

void raise_horizon(StreamState& state, const Reading& latest) {
  constexpr std::int64_t rows_remembered = 1'000'000;
  if (state.lateness) {
    state.horizon = state.floor;
  } else if (latest.closed.rows - state.rows_below_next_horizon >= rows_remembered) {
    state.horizon = std::max(state.horizon, state.next_horizon);
    state.next_horizon = latest.floor;
    state.rows_below_next_horizon = latest.closed.rows;
  }
}

}  // namespace adql::watch
