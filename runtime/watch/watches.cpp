// Adding, removing and regrouping standing queries.

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <set>

#include "adql/compiler/syntax/parse.h"
#include "adql/compiler/syntax/search.h"
#include "adql/runtime/watch/watch.h"
#include "base/text.h"
#include "plan/endpoint.h"
#include "plan/passwords.h"
#include "plan/signature/query_group.h"
#include "runtime/watch/state.h"
#include "schema/overrides.h"

namespace adql::watch {
namespace {

std::vector<std::shared_ptr<const Table>> tables_meant(const Catalog& catalog,
                                                       const std::string& name,
                                                       const std::string& column) {
  auto tables = tables_called(catalog, name);
  const auto narrow_to = [&](const auto& is_meant) {
    if (std::ranges::any_of(tables, is_meant)) std::erase_if(tables, std::not_fn(is_meant));
  };
  narrow_to([](const auto& table) { return table->archive.empty(); });
  narrow_to([](const auto& table) { return table->in_default_schema || table->schema.empty(); });
  narrow_to([&](const auto& table) {
    return std::ranges::any_of(
        table->columns, [&](const Column& one) { return equal_ignoring_case(one.name, column); });
  });
  return tables;
}

const Column& cursor_column(const Table& table, const std::string& name) {
  std::vector<std::string> names;
  for (const Column& column : table.columns) names.push_back(column.name);
  auto found = std::ranges::find(names, name);
  if (found == names.end()) found = std::ranges::find(names, to_lower(name), to_lower);
  if (found == names.end()) {
    throw Error("bad-cursor"_code, fmt::format("{} has no column {}", table.name, name),
                did_you_mean(name, names));
  }
  const Column& column = table.columns[static_cast<std::size_t>(found - names.begin())];
  if (is_geometry(column.type) || column.type == Type::Opaque || column.type == Type::Boolean) {
    throw Error("bad-cursor"_code,
                fmt::format("the cursor {} must be a number, a timestamp or text", name));
  }
  return column;
}

bool is_read(StateTables& state, const Stream& stream) {
  return std::ranges::any_of(state.cohorts(), [&](const Cohort& cohort) {
    return std::ranges::count(state.shape(cohort.group).uses, stream, &StreamUse::stream) > 0;
  });
}

/// By its text, since the sources at hand may lack the query's other tables.
bool names_table(const std::string& query, const Catalog& catalog, const Table& table) {
  const Parsed parsed = parse(query);
  if (!parsed.tree) return false;
  return std::ranges::any_of(find_all(*parsed.tree, Kind::Table), [&](const Node* node) {
    const Node* archive = node->child(Kind::Archive);
    const std::string name = (archive != nullptr ? archive->text + ":" : "") + dotted_name(*node);
    return is_called(table, name) &&
           std::ranges::any_of(tables_meant(catalog, name, ""),
                               [&](const auto& meant) { return meant.get() == &table; });
  });
}

/// A query that was added before a table had a cursor would never see that table's new rows.
void require_no_reader(StateTables& state, const Catalog& catalog, const Table& table) {
  constexpr std::size_t most_named = 10;
  std::map<std::int64_t, bool> group_reads;
  std::vector<std::string> names;
  for (const Watch& watch : state.watches(time_now())) {
    const auto [reads, is_new] = group_reads.try_emplace(watch.group);
    if (is_new) reads->second = names_table(watch.query, catalog, table);
    if (reads->second) names.push_back(watch.name);
  }
  if (names.empty()) return;
  const std::size_t count = names.size();
  names.resize(std::min(count, most_named));
  if (count > most_named) names.push_back(fmt::format("and {} more", count - most_named));
  throw Error("bad-cursor"_code,
              fmt::format("these queries take {} to be unchanging, and would miss its new rows: {}",
                          table.name, join(names, ", ")),
              "remove them and add them again with this cursor, or use another --state");
}

void declare_table(StateTables& state, const Catalog& catalog, const Table& table,
                   const std::string& column, std::optional<double> lateness) {
  StreamState declared{{table.archive, watched_name(table), cursor_column(table, column).name}};
  bool is_known = false;
  for (const StreamState& known : state.streams()) {
    if (table_of(known.stream, catalog).get() != &table) continue;
    if (known.stream.cursor != declared.stream.cursor) {
      if (!is_read(state, known.stream)) continue;
      throw Error("bad-cursor"_code,
                  fmt::format("the cursor of {} is already {}", table.name, known.stream.cursor),
                  "remove the queries that read it, or use another --state");
    }
    declared = known;
    is_known = true;
  }
  if (!is_known) require_no_reader(state, catalog, table);
  if (lateness) declared.lateness = lateness;
  state.save(declared);
}

/// A poll may be run from another folder.
std::string url_to_keep(const std::string& url) {
  const Endpoint into(url);
  return into.kind == Endpoint::Kind::DatabaseFile && !into.address.empty()
             ? into.url_for(std::filesystem::absolute(into.address))
             : without_password(url);
}

}  // namespace

double time_now() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

void declare_cursor(State& state, const Catalog& catalog, const std::string& table,
                    const std::string& column, std::optional<double> lateness) {
  for (const auto& meant : tables_meant(catalog, table, column))
    declare_table(state.tables(), catalog, *meant, column, lateness);
}

std::optional<Watch> add_watch(State& state, Watch watch, Context& context) {
  const double now = time_now();
  if (watch.name.empty()) throw Error("bad-watch-name"_code, "a standing query needs a name");
  if (state.tables().has_watch(watch.name)) {
    throw Error("bad-watch-name"_code,
                fmt::format("there is already a standing query {}", watch.name),
                "remove that one first; one that has expired goes at the next poll");
  }
  std::vector<Stream> streams;
  for (StreamState& known : state.tables().streams()) streams.push_back(std::move(known.stream));
  const std::optional<StandingQuery> standing = prepare_standing(watch.query, streams, context);
  if (!standing) return std::nullopt;
  if (!watch.into.url.empty() && watch.into.table.empty()) watch.into.table = watch.name;
  Watch stored = watch;
  stored.into.url = url_to_keep(watch.into.url);
  watch.group = state.tables().add(stored, *standing, now);
  return watch;
}

void remove_watch(State& state, const std::string& name) {
  if (!state.tables().has_watch(name))
    throw Error("bad-watch-name"_code, fmt::format("there is no standing query {}", name));
  state.tables().atomically([&] { state.tables().remove(name); });
}

void regroup_watch(State& state, const Watch& watch, Context& context) {
  const GroupShape& old = state.tables().shape(watch.group);
  std::vector<Stream> streams;
  for (const StreamUse& use : old.uses) streams.push_back(use.stream);
  const std::optional<StandingQuery> standing = prepare_standing(watch.query, streams, context);
  if (!standing) return;
  // Events are known again by their values, so they must keep their form.
  if (!std::ranges::equal(old.columns, standing->shape.columns, {}, &Column::name, &Column::name) ||
      !std::ranges::equal(old.uses, standing->shape.uses, {}, &StreamUse::stream,
                          &StreamUse::stream)) {
    throw Error("not-incremental"_code,
                fmt::format("the columns or tables of {} would change", watch.name),
                "remove it and add it again");
  }
  state.tables().regroup(watch, *standing);
}

std::vector<GroupScript> translate_groups(State& state, const Dialect& dialect,
                                          const CompileOptions& options) {
  std::map<std::int64_t, std::map<std::int64_t, Row>> groups;
  for (const Cohort& cohort : state.tables().cohorts()) {
    for (Member& member : state.tables().members(cohort))
      groups[cohort.group][member.watch] = std::move(member.constants);
  }
  std::set<std::int64_t> current;
  for (const Watch& watch : state.tables().watches(time_now())) current.insert(watch.id);
  std::vector<GroupScript> scripts;
  for (auto& [group, members] : groups) {
    std::erase_if(members, [&](const auto& member) { return !current.contains(member.first); });
    if (members.empty()) continue;
    std::vector<Row> constants;
    for (auto& [watch, row] : members) constants.push_back(std::move(row));
    scripts.push_back({group, members.size(),
                       QueryGroup(state.tables().shape(group), std::move(constants))
                           .translate(dialect, options)});
  }
  return scripts;
}

}  // namespace adql::watch
