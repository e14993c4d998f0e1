#include "runtime/watch/evaluation.h"

#include <algorithm>

#include "adql/runtime/run.h"
#include "runtime/executor/file_pool.h"
#include "runtime/tables/memory/listed_rows.h"
#include "runtime/watch/known_events.h"
#include "runtime/watch/records.h"

namespace adql::watch {
namespace {

constexpr const char* constants_archive = "adql_constants";

void add_constants(const QueryGroup& group, Archive& archive, Executor& executor) {
  constexpr const char* location = "(constants)";
  const Table table = group.table();
  executor.files().provide(
      location, [table, rows = std::make_shared<const std::vector<Row>>(group.table_rows())] {
        return std::make_unique<ListedRows>(table, rows);
      });
  archive.node.files.push_back({table.name, location});
  archive.catalog.tables.push_back(std::make_shared<const Table>(table));
  archive.catalog.complete = true;
}

}  // namespace

Evaluation::Evaluation(StateTables& state, PollContext& poll, std::map<Stream, StreamView>& views,
                       const Cohort& cohort)
    : state_(state),
      poll_(poll),
      views_(views),
      cohort_(cohort),
      shape_(state.shape(cohort.group)) {
  for (const StreamUse& use : shape_.uses) {
    if (!advances_.contains(use.stream)) {
      const auto known = cohort.progress.find(use.stream);
      const Reading unread{.whole_at = cohort.evaluated_at};
      advances_[use.stream] =
          views.at(use.stream).advance(known == cohort.progress.end() ? unread : known->second);
    }
    ranges_.push_back(advances_[use.stream].range);
    horizons_.push_back(advances_[use.stream].after.closed.horizon);
  }
}

bool Evaluation::has_work() const {
  return cohort_.progress.empty() || std::ranges::any_of(ranges_, &CursorRange::has_new_rows);
}

/// Fetching a few new rows is quicker than uploading the constants of many queries. The planner can
/// choose that only if the constants are in an archive of their own.
Evaluation::Place Evaluation::best_place(std::size_t members) const {
  const Archive* own = poll_.federation.find("");
  const std::int64_t rows = advances_.begin()->second.new_rows;
  const bool are_few = rows > 0 && static_cast<std::size_t>(rows) < 2 * members;
  return are_few && own != nullptr && !own->node.replicas.empty() &&
                 QueryGroup::is_selection(shape_)
             ? Place::Apart
             : Place::WithOwnTables;
}

std::string Evaluation::find_events(std::span<const Member> members) {
  std::string why_incomplete;
  try {
    state_.atomically(
        [&] { why_incomplete = find_events_at(best_place(members.size()), members); });
  } catch (const Error& error) {
    // A standby, or a user who may only read, cannot be sent the table of constants.
    const bool may_help = error.diagnostic().code == "upload-limit" ||
                          (dynamic_cast<const EngineError*>(&error) != nullptr &&
                           error.diagnostic().code != "timeout");
    if (members.size() == 1 || !may_help) throw;
    state_.atomically([&] { why_incomplete = find_events_at(Place::ApartAndNeverSent, members); });
  }
  return why_incomplete;
}

std::string Evaluation::find_events_at(Place place, std::span<const Member> members) {
  std::vector<Row> constants(members.size());
  std::ranges::transform(members, constants.begin(), &Member::constants);
  const QueryGroup group(shape_, std::move(constants),
                         place != Place::WithOwnTables ? constants_archive : "");
  Federation federation = poll_.federation;
  if (group.has_table()) {
    Archive& archive =
        place != Place::WithOwnTables
            ? federation.archives.emplace_back(Archive{{.archive = constants_archive}})
            : own_archive(federation);
    add_constants(group, archive, poll_.executor);
  }

  const bool rereads = std::ranges::any_of(ranges_, &CursorRange::rereads_old_end);
  std::map<const Member*, KnownEvents> known;
  std::vector<std::pair<const Member*, Row>> unmatched;
  // The first value of a row says which member's query it answers.
  const auto route = [&](Row& row) {
    const Member& member = members[static_cast<std::size_t>(std::get<std::int64_t>(row.front()))];
    row.erase(row.begin());
    if (!rereads) return store(member, row);
    if (!known.contains(&member))
      known.try_emplace(&member, state_.remembered(member.watch, ranges_), ranges_.size());
    if (!known.at(&member).take_same(row)) unmatched.emplace_back(&member, row);
  };

  std::string why_incomplete;
  const auto run = [&](const std::string& statement, const Federation& over) {
    const ExecPlan planned = plan(statement, over, place);
    if (!planned.partial.empty()) why_incomplete = planned.partial.front();
    const auto rows = poll_.executor.run(planned, poll_.cancellation, poll_.report);
    for (Row row; rows->next(row);) route(row);
  };
  if (cohort_.progress.empty()) run(group.first_statement(ranges_), federation);
  for (std::size_t use = 0; !cohort_.progress.empty() && use < ranges_.size(); ++use) {
    if (!ranges_[use].has_new_rows()) continue;
    const Stream& stream = shape_.uses[use].stream;
    const std::int64_t rows = advances_.at(stream).new_rows;
    Federation sized = federation;
    if (rows > 0 && std::ranges::count(shape_.uses, stream, &StreamUse::stream) == 1)
      views_.at(stream).publishers().expect_rows(sized, rows);
    run(group.delta_statement(ranges_, use), sized);
  }
  for (const auto& [member, row] : unmatched) {
    if (!known.at(member).take_similar(row)) store(*member, row);
  }
  return why_incomplete;
}

ExecPlan Evaluation::plan(const std::string& statement, const Federation& federation, Place place) {
  PlanOptions options = poll_.options;
  if (place == Place::ApartAndNeverSent) options.strategy = Strategy::Fetch;
  ExecPlan planned = plan_statement(statement, federation, options);
  // A stream's missing rows are read later, but those of any other table would be lost.
  if (!planned.partial.empty()) {
    Federation complete = federation;
    for (const auto& [stream, view] : views_) view.publishers().assume_complete(complete);
    const std::vector<std::string> reasons =
        plan_statement(statement, complete, poll_.options).partial;
    if (!reasons.empty()) throw EngineError("incomplete-answer"_code, reasons.front());
  }
  std::vector<Type> types;
  for (std::size_t i = 0; i < shape_.columns.size(); ++i)
    types.push_back(planned.columns.at(i + 1).type);
  state_.retype(cohort_.group, types);
  return planned;
}

void Evaluation::store(const Member& member, const Row& event) {
  const std::string encoded = encode_row(event);
  const std::int64_t sequence = state_.add_event(member.watch, cohort_.group, encoded);
  for (std::size_t use = 0; use < horizons_.size(); ++use) {
    const Value& cursor = event[shape_.columns.size() + use];
    if (!is_null(cursor) && horizons_[use] <= cursor)
      state_.remember(member.watch, use, cursor, sequence, encoded);
  }
}

void Evaluation::finish(Cohort cohort, double now) {
  for (std::size_t use = 0; use < horizons_.size(); ++use) {
    const auto before = cohort.progress.find(shape_.uses[use].stream);
    if (before != cohort.progress.end() && before->second.closed.horizon < horizons_[use])
      state_.forget(cohort, use, horizons_[use]);
  }
  for (const auto& [stream, advance] : advances_) cohort.progress[stream] = advance.after;
  cohort.evaluated_at = now;
  state_.save(cohort);
}

}  // namespace adql::watch
