#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "adql/plan/exec_plan.h"
#include "plan/signature/query_group.h"
#include "runtime/watch/store.h"

// What a folder of standing queries holds. Times are seconds since 1970.
//
// Two watermarks divide a stream by its cursor. Either is NULL until it has a place.
//
//   ---- forgotten ---- horizon ---- remembered ---- floor ---- open ---- top
//
// Open rows are counted on every poll, and the closed ones below the floor less often. The events
// of rows above the horizon are remembered, so those rows can be read again without repeating any.

namespace adql::watch {

/// The top of a stream at some moment, and the transactions that were then open, which might still
/// commit rows below it.
struct Checkpoint {
  Value top;
  double time = 0;
  std::vector<std::string> transactions;
};

struct StreamState {
  Stream stream;
  std::optional<double> lateness;  ///< If it was stated.
  Value floor;
  Value top;            ///< The greatest cursor yet seen.
  double risen_at = 0;  ///< When it was first seen.
  Value horizon;
  Value
      next_horizon;  ///< An earlier floor, which becomes the horizon when it is far enough behind.
  std::int64_t rows_below_next_horizon = 0;
  std::vector<Checkpoint> checkpoints;  ///< Those that may become the floor.
};

/// How many rows below the floor some queries have read.
struct ClosedRows {
  Value horizon;
  std::int64_t rows = 0;
  std::int64_t forgotten = 0;  ///< Those of them that are below the horizon.
  double counted_at = 0;       ///< When all were last counted.
  bool is_exact = false;       ///< A later count of the same sources can be compared with these.
};

/// How far some queries have read a stream.
struct Reading {
  Value floor;
  Value top;
  std::int64_t rows = 0;  ///< From `floor` to `top`. A change shows that a row came late.
  std::vector<std::string> sources;  ///< The copies that were read; a change may hide a late row.
  double read_at = 0;
  double whole_at = 0;  ///< When it was last read with no publisher missing.
  double risen_at = 0;  ///< When the top of that reading had first been seen.
  ClosedRows closed;
  std::int64_t rows_without_cursor = 0;
};

using Progress = std::map<Stream, Reading>;

/// Queries of one group that have read equally far and are due together. One statement serves them.
struct Cohort {
  std::int64_t id = 0;
  std::int64_t group = 0;
  double every = 0;
  Progress progress;        ///< Empty until it is first evaluated.
  double evaluated_at = 0;  ///< Until then, when it was made.
};

/// One query of a cohort.
struct Member {
  std::int64_t watch = 0;
  Row constants;
};

/// A query with new events, whose table has not yet been checked for events with the same numbers.
/// Those would come from another copy of this state.
struct Unchecked {
  std::int64_t watch = 0;
  std::string name;
  Destination into;
  std::int64_t issued = 0;  ///< The last number given before the poll that found the first of them.
};

/// Reads and writes the tables behind a State.
class StateTables {
 public:
  StateTables(const std::string& folder, Access access, const Cancellation* cancellation = nullptr);

  void atomically(const std::function<void()>& work) { store_.atomically(work); }
  /// Tells this folder's events from another's.
  std::int64_t identity();

  std::vector<StreamState> streams();
  void save(const StreamState& state);

  /// Those that have not expired, in the order in which they were added.
  std::vector<Watch> watches(double now);
  bool has_watch(const std::string& name);
  std::string name_of(const Member& member);
  /// Gives its group.
  std::int64_t add(const Watch& watch, const StandingQuery& standing, double now);
  /// Moves a query to the group of another shape.
  void regroup(const Watch& watch, const StandingQuery& standing);
  /// With its unconfirmed events, which an expired query leaves to be sent.
  void remove(const std::string& name);
  /// The ids of the queries that await only their last evaluation, by cohort.
  std::map<std::int64_t, std::vector<std::int64_t>> expired(double now);
  /// Removes those whose last evaluation took place at `now`.
  void remove_expired(double now);

  const GroupShape& shape(std::int64_t group);
  /// The types of a file's columns may become known, or wider, as it grows.
  void retype(std::int64_t group, const std::vector<Type>& types);

  std::vector<Cohort> cohorts();
  std::vector<Member> members(const Cohort& cohort);
  void save(const Cohort& cohort);
  /// Makes a cohort like this one for some of its members, and gives its id.
  std::int64_t split(const Cohort& cohort, const std::vector<std::int64_t>& watches);
  /// Merges the cohorts that have come to the same point, and drops what nothing needs.
  void tidy();

  /// Gives the event its number.
  std::int64_t add_event(std::int64_t watch, std::int64_t group, const std::string& encoded_row);
  /// Keeps an event until the horizon passes `cursor`, that of its row of this use of a stream.
  void remember(std::int64_t watch, std::size_t use, const Value& cursor, std::int64_t sequence,
                const std::string& encoded_row);
  /// The rows of a query's remembered events that statements over these ranges can give again.
  std::vector<Row> remembered(std::int64_t watch, const std::vector<CursorRange>& ranges);
  void forget(const Cohort& cohort, std::size_t use, const Value& horizon);

  /// Since when a file that ends in an unfinished line has been seen with this size.
  double seen_since(const std::string& file, std::int64_t size, double now);

  /// The last number that an event was given.
  std::int64_t issued();
  /// Notes the queries that have events with later numbers.
  void mark_unchecked(std::int64_t issued);
  /// The longest waiting first.
  std::vector<Unchecked> unchecked();
  void mark_checked(const std::vector<std::int64_t>& watches);

  /// Where unconfirmed events are to go, as the queries gave it.
  std::vector<Destination> destinations();
  std::vector<Event> unconfirmed(const Destination& destination, std::int64_t after,
                                 std::int64_t most);
  void confirm(const Destination& destination, std::int64_t last_sequence);
  void confirm(const std::vector<const Event*>& events);

 private:
  void migrate_from_version_1();
  std::int64_t integer(const std::string& sql, const Row& values = {});
  std::int64_t group_of(const GroupShape& shape);
  std::int64_t cohort_of(const Row& group_every_progress_time);

  Store store_;
  std::map<std::int64_t, GroupShape> shapes_;
};

}  // namespace adql::watch
