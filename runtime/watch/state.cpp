#include "runtime/watch/state.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/watch/records.h"

namespace adql::watch {
namespace {

constexpr const char* state_tables = R"(
CREATE TABLE identity AS SELECT RANDOM() & 9007199254740991 AS number;
CREATE TABLE streams (archive TEXT, name TEXT, state TEXT, PRIMARY KEY (archive, name));
CREATE TABLE shapes (id INTEGER PRIMARY KEY AUTOINCREMENT, shape TEXT UNIQUE, types TEXT);
CREATE TABLE cohorts (id INTEGER PRIMARY KEY AUTOINCREMENT, shape INTEGER, every REAL,
                      progress TEXT, evaluated_at REAL);
CREATE INDEX cohorts_by_shape ON cohorts (shape);
CREATE TABLE watches (id INTEGER PRIMARY KEY AUTOINCREMENT, cohort INTEGER, constants TEXT,
                      name TEXT UNIQUE, into_url TEXT, into_table TEXT, expires REAL, query TEXT);
CREATE INDEX watches_by_cohort ON watches (cohort, id, constants);
CREATE INDEX watches_by_expiry ON watches (expires) WHERE expires > 0;
CREATE TABLE events (sequence INTEGER PRIMARY KEY AUTOINCREMENT, watch INTEGER, name TEXT,
                     shape INTEGER, row TEXT, into_url TEXT, into_table TEXT);
CREATE INDEX events_by_destination ON events (into_url, into_table);
CREATE TABLE unchecked (watch INTEGER PRIMARY KEY, name TEXT, into_url TEXT, into_table TEXT,
                        issued INTEGER);
CREATE TABLE remembered (watch INTEGER, use INTEGER, cursor, sequence INTEGER, row TEXT,
                         PRIMARY KEY (watch, use, cursor, sequence)) WITHOUT ROWID;
CREATE TRIGGER forget AFTER DELETE ON watches BEGIN DELETE FROM remembered WHERE watch = old.id; END;
)";

constexpr const char* tables_since_version_2 =
    "CREATE TABLE unfinished_files (name TEXT PRIMARY KEY, size INTEGER, since REAL);";

}  // namespace

StateTables::StateTables(const std::string& folder, Access access, const Cancellation* cancellation)
    : store_(folder, access, cancellation) {
  const std::int64_t version = integer("PRAGMA user_version");
  if (version == state_version) return;
  if (version == 1) {
    // Without the lock, only the list of queries is read, and that has not changed.
    if (access != Access::Read) atomically([&] { migrate_from_version_1(); });
    return;
  }
  if (version != 0) {
    store_.fail(fmt::format("this state has version {}, and this adqlc reads versions up to {}",
                            version, state_version));
  }
  if (access != Access::Create) store_.fail_as_empty();
  atomically([&] {
    store_.run_script(fmt::format("{} {} PRAGMA user_version = {}", state_tables,
                                  tables_since_version_2, state_version));
  });
}

void StateTables::migrate_from_version_1() {
  for (Row& row : store_.run("SELECT state FROM streams"))
    save(decode_stream_state(Fields(std::move(row)).text(), 1));
  for (Row& row : store_.run("SELECT progress, id FROM cohorts")) {
    row[0] = encode_progress(decode_progress(Fields(row).text(), 1));
    store_.run("UPDATE cohorts SET progress = ? WHERE id = ?", row);
  }
  store_.run_script(
      fmt::format("{} PRAGMA user_version = {}", tables_since_version_2, state_version));
}

std::int64_t StateTables::integer(const std::string& sql, const Row& values) {
  std::vector<Row> rows = store_.run(sql, values);
  return Fields(rows.empty() ? Row{} : std::move(rows[0])).integer();
}

std::int64_t StateTables::identity() {
  return integer("SELECT number FROM identity");
}

std::vector<StreamState> StateTables::streams() {
  std::vector<StreamState> streams;
  for (Row& row : store_.run("SELECT state FROM streams"))
    streams.push_back(decode_stream_state(Fields(std::move(row)).text()));
  return streams;
}

void StateTables::save(const StreamState& state) {
  store_.run("REPLACE INTO streams VALUES (?, ?, ?)",
             {state.stream.archive, state.stream.table, encode_stream_state(state)});
}

std::vector<Watch> StateTables::watches(double now) {
  std::vector<Watch> watches;
  for (Row& row :
       store_.run("SELECT name, query, every, expires, into_url, into_table, w.id, shape "
                  "FROM watches w JOIN cohorts c ON c.id = cohort "
                  "WHERE expires = 0 OR expires > ? ORDER BY w.id",
                  {now})) {
    Fields f(std::move(row));
    watches.push_back({f.text(), f.text(), f.number(), f.number(), Destination{f.text(), f.text()},
                       f.integer(), f.integer()});
  }
  return watches;
}

bool StateTables::has_watch(const std::string& name) {
  return !store_.run("SELECT 1 FROM watches WHERE name = ?", {name}).empty();
}

std::string StateTables::name_of(const Member& member) {
  return Fields(store_.run("SELECT MAX(name) FROM watches WHERE id = ?", {member.watch})[0]).text();
}

std::int64_t StateTables::group_of(const GroupShape& shape) {
  const std::string encoded = encode_shape(shape);
  const std::int64_t known =
      integer("SELECT IFNULL(MAX(id), 0) FROM shapes WHERE shape = ?", {encoded});
  if (known != 0) return known;
  return integer("INSERT INTO shapes VALUES (NULL, ?, ?) RETURNING id",
                 {encoded, encode_types(shape.columns)});
}

std::int64_t StateTables::cohort_of(const Row& group_every_progress_time) {
  const Row& key = group_every_progress_time;
  const std::int64_t known = integer(
      "SELECT IFNULL(MIN(id), 0) FROM cohorts WHERE shape = ? AND every = ? AND progress = ?",
      Row(key.begin(), key.end() - 1));
  return known != 0 ? known
                    : integer("INSERT INTO cohorts VALUES (NULL, ?, ?, ?, ?) RETURNING id", key);
}

std::int64_t StateTables::add(const Watch& watch, const StandingQuery& standing, double now) {
  const std::int64_t group = group_of(standing.shape);
  store_.run("INSERT INTO watches VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
             {cohort_of({group, watch.every, std::string(), now}), encode_row(standing.constants),
              watch.name, watch.into.url, watch.into.table, watch.expires, watch.query});
  return group;
}

void StateTables::regroup(const Watch& watch, const StandingQuery& standing) {
  const Row key = store_
                      .run(
                          "SELECT ?, every, progress, evaluated_at FROM watches w JOIN cohorts c "
                          "ON c.id = cohort "
                          "WHERE w.id = ?",
                          {group_of(standing.shape), watch.id})
                      .at(0);
  store_.run("UPDATE watches SET cohort = ?, constants = ? WHERE id = ?",
             {cohort_of(key), encode_row(standing.constants), watch.id});
}

void StateTables::remove(const std::string& name) {
  store_.run("DELETE FROM events WHERE watch = (SELECT id FROM watches WHERE name = ?)", {name});
  store_.run("DELETE FROM unchecked WHERE watch = (SELECT id FROM watches WHERE name = ?)", {name});
  store_.run("DELETE FROM watches WHERE name = ?", {name});
}

std::map<std::int64_t, std::vector<std::int64_t>> StateTables::expired(double now) {
  std::map<std::int64_t, std::vector<std::int64_t>> watches;
  for (Row& row :
       store_.run("SELECT cohort, id FROM watches WHERE expires > 0 AND expires <= ?", {now})) {
    Fields fields(std::move(row));
    const std::int64_t cohort = fields.integer();
    watches[cohort].push_back(fields.integer());
  }
  return watches;
}

void StateTables::remove_expired(double now) {
  store_.run(
      "DELETE FROM watches WHERE expires > 0 AND expires <= ?1 AND "
      "(SELECT evaluated_at FROM cohorts WHERE id = cohort) = ?1",
      {now});
}

const GroupShape& StateTables::shape(std::int64_t group) {
  if (const auto known = shapes_.find(group); known != shapes_.end()) return known->second;
  Fields found(store_.run("SELECT MAX(shape), MAX(types) FROM shapes WHERE id = ?", {group})[0]);
  const std::string text = found.text();
  return shapes_.emplace(group, decode_shape(text, found.text())).first->second;
}

void StateTables::retype(std::int64_t group, const std::vector<Type>& types) {
  if (std::ranges::equal(shape(group).columns, types, {}, &Column::type)) return;
  std::vector<Column>& columns = shapes_[group].columns;
  for (std::size_t i = 0; i < columns.size(); ++i) columns[i].type = types.at(i);
  store_.run("UPDATE shapes SET types = ? WHERE id = ?", {encode_types(columns), group});
}

std::vector<Cohort> StateTables::cohorts() {
  std::vector<Cohort> cohorts;
  for (Row& row : store_.run(
           "SELECT * FROM cohorts c WHERE EXISTS (SELECT 1 FROM watches WHERE cohort = c.id)")) {
    Fields f(std::move(row));
    cohorts.push_back(
        {f.integer(), f.integer(), f.number(), decode_progress(f.text()), f.number()});
  }
  return cohorts;
}

std::vector<Member> StateTables::members(const Cohort& cohort) {
  std::vector<Member> members;
  for (Row& row :
       store_.run("SELECT id, constants FROM watches WHERE cohort = ? ORDER BY id", {cohort.id})) {
    Fields fields(std::move(row));
    members.push_back({fields.integer(), decode_row(fields.text())});
    if (members.back().constants.size() != shape(cohort.group).parameters.size())
      store_.fail("the constants of a query are damaged");
  }
  return members;
}

void StateTables::save(const Cohort& cohort) {
  store_.run("UPDATE cohorts SET progress = ?, evaluated_at = ? WHERE id = ?",
             {encode_progress(cohort.progress), cohort.evaluated_at, cohort.id});
}

std::int64_t StateTables::split(const Cohort& cohort, const std::vector<std::int64_t>& watches) {
  const std::int64_t id =
      integer("INSERT INTO cohorts VALUES (NULL, ?, ?, ?, ?) RETURNING id",
              {cohort.group, cohort.every, encode_progress(cohort.progress), cohort.evaluated_at});
  for (const std::int64_t watch : watches)
    store_.run("UPDATE watches SET cohort = ? WHERE id = ?", {id, watch});
  return id;
}

void StateTables::tidy() {
  for (const Row& move :
       store_.run("SELECT * FROM (SELECT MIN(id) OVER (PARTITION BY shape, every, progress) AS "
                  "oldest, id FROM cohorts) WHERE id <> oldest")) {
    store_.run("UPDATE watches SET cohort = ? WHERE cohort = ?", move);
  }
  store_.run(
      "DELETE FROM cohorts WHERE NOT EXISTS (SELECT 1 FROM watches WHERE cohort = cohorts.id)");
  store_.run(
      "DELETE FROM shapes WHERE id NOT IN (SELECT shape FROM cohorts) "
      "AND id NOT IN (SELECT shape FROM events)");
}

std::int64_t StateTables::add_event(std::int64_t watch, std::int64_t group,
                                    const std::string& encoded_row) {
  store_.run(
      "INSERT INTO events SELECT NULL, id, name, ?, ?, into_url, into_table FROM watches "
      "WHERE id = ?",
      {group, encoded_row, watch});
  return store_.last_id();
}

void StateTables::remember(std::int64_t watch, std::size_t use, const Value& cursor,
                           std::int64_t sequence, const std::string& encoded_row) {
  store_.run("INSERT INTO remembered VALUES (?, ?, ?, ?, ?)",
             {watch, static_cast<std::int64_t>(use), cursor, sequence, encoded_row});
}

std::vector<Row> StateTables::remembered(std::int64_t watch,
                                         const std::vector<CursorRange>& ranges) {
  std::map<Value, Row> by_sequence;
  for (std::size_t use = 0; use < ranges.size(); ++use) {
    if (!ranges[use].rereads_old_end) continue;
    // In SQLite every number and every text is at least minus infinity.
    for (Row& row : store_.run("SELECT sequence, row FROM remembered "
                               "WHERE watch = ? AND use = ? AND cursor >= IFNULL(?, -9e999)",
                               {watch, static_cast<std::int64_t>(use), ranges[use].old_end})) {
      Fields fields(std::move(row));
      Row& event = by_sequence[fields.value()];
      event = decode_row(fields.text());
    }
  }
  std::vector<Row> rows;
  rows.reserve(by_sequence.size());
  for (auto& [sequence, row] : by_sequence) rows.push_back(std::move(row));
  return rows;
}

void StateTables::forget(const Cohort& cohort, std::size_t use, const Value& horizon) {
  store_.run(
      "DELETE FROM remembered WHERE watch IN (SELECT id FROM watches WHERE cohort = ?) "
      "AND use = ? AND cursor < ?",
      {cohort.id, static_cast<std::int64_t>(use), horizon});
}

double StateTables::seen_since(const std::string& file, std::int64_t size, double now) {
  store_.run("DELETE FROM unfinished_files WHERE name = ? AND size <> ?", {file, size});
  store_.run("INSERT OR IGNORE INTO unfinished_files VALUES (?, ?, ?)", {file, size, now});
  return Fields(store_.run("SELECT since FROM unfinished_files WHERE name = ?", {file}).at(0))
      .number();
}

std::int64_t StateTables::issued() {
  return integer("SELECT IFNULL(MAX(seq), 0) FROM sqlite_sequence WHERE name = 'events'");
}

void StateTables::mark_unchecked(std::int64_t issued) {
  store_.run(
      "INSERT OR IGNORE INTO unchecked SELECT watch, name, into_url, into_table, ?1 FROM events "
      "WHERE sequence > ?1",
      {issued});
}

std::vector<Unchecked> StateTables::unchecked() {
  std::vector<Unchecked> queries;
  for (Row& row : store_.run("SELECT * FROM unchecked ORDER BY issued")) {
    Fields f(std::move(row));
    queries.push_back({f.integer(), f.text(), Destination{f.text(), f.text()}, f.integer()});
  }
  return queries;
}

void StateTables::mark_checked(const std::vector<std::int64_t>& watches) {
  atomically([&] {
    for (const std::int64_t watch : watches)
      store_.run("DELETE FROM unchecked WHERE watch = ?", {watch});
  });
}

std::vector<Destination> StateTables::destinations() {
  std::vector<Destination> destinations;
  for (Row& row : store_.run("SELECT DISTINCT into_url, into_table FROM events")) {
    Fields fields(std::move(row));
    destinations.push_back({fields.text(), fields.text()});
  }
  return destinations;
}

std::vector<Event> StateTables::unconfirmed(const Destination& destination, std::int64_t after,
                                            std::int64_t most) {
  std::vector<Event> events;
  for (Row& row : store_.run("SELECT sequence, name, shape, row FROM events "
                             "WHERE into_url = ? AND into_table = ? AND sequence > ? "
                             "ORDER BY sequence LIMIT ?",
                             {destination.url, destination.table, after, most})) {
    Fields f(std::move(row));
    events.push_back({f.integer(), f.text(), f.integer(), decode_row(f.text())});
    if (events.back().row.size() < shape(events.back().group).columns.size())
      store_.fail("an event is damaged");
  }
  return events;
}

void StateTables::confirm(const Destination& destination, std::int64_t last_sequence) {
  atomically([&] {
    store_.run("DELETE FROM events WHERE into_url = ? AND into_table = ? AND sequence <= ?",
               {destination.url, destination.table, last_sequence});
    store_.run("DELETE FROM unchecked WHERE into_url = ? AND into_table = ?",
               {destination.url, destination.table});
  });
}

void StateTables::confirm(const std::vector<const Event*>& events) {
  atomically([&] {
    for (const Event* event : events)
      store_.run("DELETE FROM events WHERE sequence = ?", {event->sequence});
  });
}

}  // namespace adql::watch
