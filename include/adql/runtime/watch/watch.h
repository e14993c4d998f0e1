#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "adql/runtime/run.h"

// Standing queries. All of these throw Error.
//
//   State state("alerts", Access::Create);
//   declare_cursor(state, catalog, "detections", "id", std::nullopt);
//   add_watch(state, {.name = "m31", .query = "SELECT ..."}, context);
//   evaluate(state, executor, {}, cancellation);
//   deliver(state, executor, {}, print, cancellation);

namespace adql::watch {

/// Seconds since 1970.
double time_now();

struct Watch {
  std::string name;
  std::string query;
  double every = 0;    ///< The seconds between evaluations; with 0 it fires on change.
  double expires = 0;  ///< 0 is never.
  Destination into;    ///< If the URL is empty, the poll chooses.

  std::int64_t id = 0;
  std::int64_t group = 0;
};

struct Event {
  std::int64_t sequence = 0;
  std::string name;
  std::int64_t group = 0;
  Row row;  ///< The group's columns, then its cursors.
};

enum class Access { Read, Write, Create };

class GrowingFiles;
class StateTables;

/// A folder of standing queries, with how far each has read and the events not yet delivered.
class State {
 public:
  /// Except to read, it waits until no other process has the folder open.
  State(const std::string& folder, Access access, const Cancellation* cancellation = nullptr);
  ~State();

  /// All of `work` is kept, or none if it throws. It may be nested.
  void atomically(const std::function<void()>& work);
  /// Those that have not expired, in the order in which they were added.
  std::vector<Watch> watches(double now);
  const std::vector<Column>& columns(const Event& event);
  /// Makes `read` hide from one poll the last line of a file, if its writer has not finished it.
  /// Call it before making the executor that evaluate() is given.
  void hide_unfinished_lines(const Federation& federation, ReadOptions& read);

  StateTables& tables() { return *tables_; }
  const GrowingFiles& files() const { return *files_; }

 private:
  std::unique_ptr<StateTables> tables_;
  std::unique_ptr<GrowingFiles> files_;
};

/// Says that a table only gains rows, and which column grows with them. A name with no archive is
/// the user's own table if there is one, and else the table of that name in each archive.
void declare_cursor(State& state, const Catalog& catalog, const std::string& table,
                    const std::string& column, std::optional<double> lateness);

/// Gives the query back with its group and its table filled in; or nothing, and adds nothing, if
/// the context's diagnostics get an error. The state keeps no password.
std::optional<Watch> add_watch(State& state, Watch watch, Context& context);
void remove_watch(State& state, const std::string& name);
/// Binds a query afresh, so that it follows the metadata as it is now. It keeps its progress.
void regroup_watch(State& state, const Watch& watch, Context& context);

struct GroupScript {
  std::int64_t group = 0;
  std::size_t queries = 0;
  Translation translation;
};

/// For each group, a script that makes its table of constants and runs all its queries at once.
std::vector<GroupScript> translate_groups(State& state, const Dialect& dialect,
                                          const CompileOptions& options);

struct Outcome {
  Diagnostics diagnostics;       ///< A query that fails holds up no other, and loses nothing.
  bool has_failed_work = false;  ///< Some errors are more than reports of lost rows.
  bool engine_failed = false;    ///< One of the errors is an engine's.
};

/// Finds and stores the new events of the queries that are due. Rows that are lost are errors, or
/// warnings with `allow_partial`.
Outcome evaluate(State& state, Executor& executor, const PlanOptions& options,
                 const Cancellation& cancellation);

/// The events count as delivered once it returns. State::columns() describes them.
using Printer = std::function<void(const std::vector<Event>&)>;

/// Sends the stored events, a batch at a time, to their queries' tables. Those of a query with none
/// go to `fallback` or, if it has no URL, to `print`. A table with no name is named after the
/// query.
Outcome deliver(State& state, const Executor& executor, const Destination& fallback,
                const Printer& print, const Cancellation& cancellation);

/// Makes the tables of queries that add_watch() gave back, so that they can be watched in turn
/// before any event comes. A database that does not answer gives only a warning.
Diagnostics make_tables(State& state, const Executor& executor, const std::vector<Watch>& watches,
                        const Cancellation& cancellation);

}  // namespace adql::watch
