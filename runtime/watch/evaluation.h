#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "runtime/watch/stream_view.h"

namespace adql::watch {

/// Finds the new rows of a cohort, and stores them as events. Its calls throw Error.
class Evaluation {
 public:
  /// There must be a view of each stream that the cohort reads.
  Evaluation(StateTables& state, PollContext& poll, std::map<Stream, StreamView>& views,
             const Cohort& cohort);

  bool has_work() const;
  /// By stream.
  const std::map<Stream, Advance>& advances() const { return advances_; }

  /// Stores the new events of some or all of the members, or nothing if it fails. It gives the
  /// reason, if there is one, why the publishers may lack rows.
  std::string find_events(std::span<const Member> members);
  /// Records that the members of `cohort`, which is ours or a part of it, have caught up.
  void finish(Cohort cohort, double now);

 private:
  /// Where the table of the queries' constants is: in the user's own database; in an embedded one,
  /// from which the planner may upload it; or in an embedded one to which all rows must be fetched.
  enum class Place { WithOwnTables, Apart, ApartAndNeverSent };

  Place best_place(std::size_t members) const;
  std::string find_events_at(Place place, std::span<const Member> members);
  ExecPlan plan(const std::string& statement, const Federation& federation, Place place);
  void store(const Member& member, const Row& event);

  StateTables& state_;
  PollContext& poll_;
  std::map<Stream, StreamView>& views_;
  const Cohort& cohort_;
  const GroupShape& shape_;
  std::map<Stream, Advance> advances_;
  std::vector<CursorRange> ranges_;  ///< These two are by use.
  Row horizons_;
};

}  // namespace adql::watch
