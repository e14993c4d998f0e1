// One poll: it finds the cohorts that are due, looks at their streams once, and evaluates each.

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <set>

#include "adql/runtime/watch/watch.h"
#include "runtime/watch/evaluation.h"
#include "runtime/watch/growing_files.h"
#include "runtime/watch/outcome.h"

namespace adql::watch {
namespace {

class Poll {
 public:
  Poll(StateTables& state, Executor& executor, const PlanOptions& options,
       const GrowingFiles& files, const Cancellation& cancellation)
      : state_(state),
        poll_{executor, cancellation, options, executor.federation()},
        files_(files),
        streams_(state.streams()) {}

  Outcome run() {
    const std::int64_t issued = state_.issued();
    const std::vector<Cohort> all = state_.cohorts();
    const std::vector<Cohort> cohorts = due_cohorts();
    for (StreamState& stream : streams_) {
      if (const std::optional<Demand> demand = demand_on(stream.stream, cohorts, all))
        attempt(
            outcome_, poll_.cancellation, [&] { open(stream, *demand); },
            [&] { return stream.stream.table; });
    }
    for (const Cohort& cohort : cohorts) {
      const auto is_open = [&](const StreamUse& use) { return views_.contains(use.stream); };
      if (!std::ranges::all_of(state_.shape(cohort.group).uses, is_open)) continue;
      attempt(
          outcome_, poll_.cancellation, [&] { evaluate_cohort(cohort); },
          [&] { return names_of(state_.members(cohort)); });
    }
    state_.mark_unchecked(issued);
    state_.remove_expired(now_);
    state_.tidy();
    return std::move(outcome_);
  }

 private:
  std::string names_of(std::span<const Member> members) {
    const std::string first = state_.name_of(members.front());
    return members.size() == 1 ? first : fmt::format("{} and {} more", first, members.size() - 1);
  }

  /// Moves the queries that have expired to cohorts of their own, and gives the ids of those.
  std::set<std::int64_t> set_expired_apart() {
    std::set<std::int64_t> ids;
    const auto expired = state_.expired(now_);
    if (expired.empty()) return ids;
    for (const Cohort& cohort : state_.cohorts()) {
      if (expired.contains(cohort.id)) ids.insert(state_.split(cohort, expired.at(cohort.id)));
    }
    return ids;
  }

  /// A timer that has run half its time fires early if another of its group and period is due, so
  /// that the two cohorts merge and share a statement.
  std::vector<Cohort> due_cohorts() {
    expired_ = set_expired_apart();
    std::vector<Cohort> cohorts = state_.cohorts();
    const auto has_waited = [&](const Cohort& cohort, double share) {
      const double waited = now_ - cohort.evaluated_at;
      return waited >= share * cohort.every || waited < 0;  // The clock may have been put back.
    };
    std::set<std::pair<std::int64_t, double>> due_timers;
    for (const Cohort& cohort : cohorts) {
      if (has_waited(cohort, 1)) due_timers.emplace(cohort.group, cohort.every);
    }
    std::erase_if(cohorts, [&](const Cohort& cohort) {
      return !cohort.progress.empty() && !expired_.contains(cohort.id) &&
             !(due_timers.contains({cohort.group, cohort.every}) && has_waited(cohort, 0.5));
    });
    return cohorts;
  }

  /// Nothing if none of the cohorts that are `due` reads the stream.
  std::optional<Demand> demand_on(const Stream& stream, const std::vector<Cohort>& due,
                                  const std::vector<Cohort>& all) {
    Demand demand{.is_provisional = files_.ends_without_line_end(stream)};
    bool is_read = false;
    for (const Cohort& cohort : due) {
      const std::vector<StreamUse>& uses = state_.shape(cohort.group).uses;
      if (std::ranges::count(uses, stream, &StreamUse::stream) == 0) continue;
      is_read = true;
      const auto known = cohort.progress.find(stream);
      // Where growing tables are joined, a new row may meet any old one.
      if (uses.size() > 1 || known == cohort.progress.end())
        demand.age = std::numeric_limits<double>::infinity();
      if (known == cohort.progress.end()) continue;
      demand.age = std::max(demand.age, now_ - known->second.risen_at);
      // A query's last evaluation is its last chance to find late rows.
      const double counted_at = expired_.contains(cohort.id) ? 0 : known->second.closed.counted_at;
      demand.counted_at = std::min(demand.counted_at, counted_at);
    }
    for (const Cohort& cohort : all) {
      const auto known = cohort.progress.find(stream);
      if (known != cohort.progress.end() && known->second.read_at > demand.latest.read_at)
        demand.latest = known->second;
    }
    return is_read ? std::optional(std::move(demand)) : std::nullopt;
  }

  void open(StreamState& stream, const Demand& demand) {
    const StreamView& view =
        views_.try_emplace(stream.stream, poll_, stream, demand, now_).first->second;
    state_.save(stream);
    if (view.publishers().missing().empty()) return;
    outcome_.diagnostics.warning(
        "publisher-down"_code, {},
        fmt::format("{} does not answer, so any rows of {} that only it holds must wait",
                    view.publishers().missing(), stream.stream.table));
  }

  void evaluate_cohort(const Cohort& cohort) {
    Evaluation evaluation(state_, poll_, views_, cohort);
    for (const auto& [stream, advance] : evaluation.advances())
      report_losses(cohort, stream, advance);
    if (!evaluation.has_work()) return evaluation.finish(cohort, now_);
    evaluate_members(evaluation, cohort, state_.members(cohort), true);
  }

  /// Rows that give no events are an error, unless the user has accepted that.
  void report_loss(Code code, std::span<const Member> members, const std::string& message,
                   std::string hint, bool is_accepted = false) {
    outcome_.diagnostics.add(
        {is_accepted || poll_.options.allow_partial ? Severity::Warning : Severity::Error,
         std::string(code.name), names_of(members) + ": " + message, std::move(hint)});
  }

  void report_losses(const Cohort& cohort, const Stream& stream, const Advance& advance) {
    const StreamView& view = views_.at(stream);
    const bool is_lateness_stated = view.state().lateness.has_value();
    if (advance.gap) {
      const std::string& missing = view.publishers().missing();
      report_loss(
          "retention-gap"_code, state_.members(cohort),
          fmt::format("there may be a gap in {}, as a publisher keeps rows for only {:g} seconds, "
                      "and older ones were not read",
                      stream.table, *advance.gap),
          missing.empty() ? "" : fmt::format("it is filled if {} comes back with them", missing));
    }
    if (advance.late_rows > 0) {
      report_loss("bad-cursor"_code, state_.members(cohort),
                  fmt::format("{} rows of {} arrived too far below the greatest {} to be told from "
                              "the old rows, and give no events",
                              advance.late_rows, stream.table, stream.cursor),
                  "to get them, add the query again in a new --state, with a cursor that grows as "
                  "rows arrive or a greater --lateness",
                  is_lateness_stated);
    } else if (advance.went_back) {
      report_loss("bad-cursor"_code, state_.members(cohort),
                  fmt::format("{}.{} has gone back, and rows give no events until it has caught up",
                              stream.table, stream.cursor),
                  "if the table was made anew, use a new --state", is_lateness_stated);
    }
    if (advance.rows_without_cursor > 0) {
      report_loss("bad-cursor"_code, state_.members(cohort),
                  fmt::format("{} rows of {} give no events, as their {} is NULL or infinite",
                              advance.after.rows_without_cursor, stream.table, stream.cursor),
                  "they are read once they are given a cursor");
    }
  }

  /// One query's constants can make a whole statement fail, and must not hold up the others.
  void evaluate_members(Evaluation& evaluation, Cohort cohort, std::span<const Member> members,
                        bool are_all) {
    try {
      report_incomplete(evaluation, members, evaluation.find_events(members));
    } catch (const Error& error) {
      const std::string& code = error.diagnostic().code;
      const bool lies_in_values =
          code == "overflow" || code == "bad-stored-value" || code == "subquery-rows";
      if (members.size() == 1 || !lies_in_values) throw;
      const std::size_t middle = members.size() / 2;
      for (const std::span<const Member> half : {members.first(middle), members.subspan(middle)}) {
        attempt(
            outcome_, poll_.cancellation,
            [&] { evaluate_members(evaluation, cohort, half, false); },
            [&] { return names_of(half); });
      }
      return;
    }
    if (!are_all) {
      std::vector<std::int64_t> watches(members.size());
      std::ranges::transform(members, watches.begin(), &Member::watch);
      cohort.id = state_.split(cohort, watches);
    }
    evaluation.finish(cohort, now_);
  }

  /// Reports that the publishers' views leave rows out, unless an outage or a retention is why.
  void report_incomplete(const Evaluation& evaluation, std::span<const Member> members,
                         const std::string& why_incomplete) {
    const bool is_explained = std::ranges::any_of(evaluation.advances(), [&](const auto& entry) {
      const Publishers& publishers = views_.at(entry.first).publishers();
      return !publishers.missing().empty() || publishers.forget_rows();
    });
    if (why_incomplete.empty() || is_explained) return;
    report_loss("incomplete-answer"_code, members, why_incomplete,
                "give --allow-partial to accept that");
  }

  StateTables& state_;
  PollContext poll_;
  const GrowingFiles& files_;
  std::set<std::int64_t> expired_;  ///< The cohorts whose last evaluation this is.
  double now_ = time_now();
  std::vector<StreamState> streams_;
  std::map<Stream, StreamView> views_;
  Outcome outcome_;
};

}  // namespace

void attempt(Outcome& outcome, const Cancellation& cancellation, const std::function<void()>& work,
             const std::function<std::string()>& subject) {
  try {
    work();
  } catch (const Error& error) {
    cancellation.check();
    // After a failure of its own, SQLite may have undone the whole poll.
    if (error.diagnostic().code == "bad-watch-state") throw;
    outcome.has_failed_work = true;
    outcome.engine_failed |= dynamic_cast<const EngineError*>(&error) != nullptr;
    Diagnostic diagnostic = error.diagnostic();
    diagnostic.message = subject() + ": " + diagnostic.message;
    outcome.diagnostics.add(std::move(diagnostic));
  }
}

Outcome evaluate(State& state, Executor& executor, const PlanOptions& options,
                 const Cancellation& cancellation) {
  Outcome outcome;
  state.atomically([&] {
    outcome = Poll(state.tables(), executor, options, state.files(), cancellation).run();
  });
  outcome.diagnostics.add(state.files().warnings());
  return outcome;
}

}  // namespace adql::watch
