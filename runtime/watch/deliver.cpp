// Events are stored before they are sent and confirmed after, so a crash can only repeat a batch.
// A table takes each sequence number only once, so it never shows even that repeat.

#include <algorithm>
#include <set>
#include <tuple>

#include "adql/runtime/watch/watch.h"
#include "plan/passwords.h"
#include "runtime/watch/event_tables.h"
#include "runtime/watch/outcome.h"

namespace adql::watch {
namespace {

constexpr std::int64_t events_in_batch = 1000;

void print_events(StateTables& state, const Destination& own, const Printer& print,
                  const Cancellation& cancellation) {
  for (;;) {
    cancellation.check();
    const std::vector<Event> events = state.unconfirmed(own, 0, events_in_batch);
    if (events.empty()) return;
    print(events);
    state.confirm(own, events.back().sequence);
  }
}

/// Sends events to their tables. A table or a database that fails holds up no other.
class TableDelivery {
 public:
  TableDelivery(StateTables& state, const Executor& executor, const Destination& fallback,
                Outcome& outcome, const Cancellation& cancellation)
      : state_(state),
        executor_(executor),
        fallback_(fallback),
        outcome_(outcome),
        cancellation_(cancellation) {}

  /// Bars each table that another copy of the state has written to. This must come before any
  /// insertion, since afterwards a table rightly holds the new numbers.
  void check_tables() {
    std::set<UrlAndTable> seen;
    std::vector<std::int64_t> passed;
    for (const Unchecked& query : state_.unchecked()) {
      const UrlAndTable place = place_of(query.into, query.name);
      if (place.first.empty()) continue;
      const auto check = [&](EventTables& tables) {
        tables.require_none_after(place.second, query.issued);
      };
      if (seen.insert(place).second && !attempt_in(place.first, check)) barred_.insert(place);
      if (!barred_.contains(place)) passed.push_back(query.watch);
    }
    state_.mark_checked(passed);
  }

  /// Once a table has refused an event, its later events of that group wait too, to keep the order.
  void insert_events(const Destination& own) {
    using PlaceAndGroup = std::pair<UrlAndTable, std::int64_t>;
    std::set<PlaceAndGroup> refused;
    for (std::int64_t last = 0; !is_down(place_of(own, "").first);) {
      cancellation_.check();
      const std::vector<Event> events = state_.unconfirmed(own, last, events_in_batch);
      if (events.empty()) return;
      last = events.back().sequence;
      std::map<PlaceAndGroup, std::vector<const Event*>> parts;
      for (const Event& event : events)
        parts[{place_of(own, event.name), event.group}].push_back(&event);
      std::vector<const Event*> sent;
      for (const auto& part : parts) {
        const UrlAndTable& place = part.first.first;
        if (barred_.contains(place) || refused.contains(part.first)) continue;
        const auto insert = [&](EventTables& tables) {
          tables.insert(place.second, state_.shape(part.first.second), part.second);
        };
        if (attempt_in(place.first, insert)) {
          sent.insert(sent.end(), part.second.begin(), part.second.end());
        } else {
          refused.insert(part.first);
        }
      }
      state_.confirm(sent);
    }
  }

 private:
  using UrlAndTable = std::pair<std::string, std::string>;

  UrlAndTable place_of(const Destination& own, const std::string& name) const {
    const Destination& target = own.url.empty() ? fallback_ : own;
    return {target.url == bare_fallback_url_ ? fallback_.url : target.url,
            target.table.empty() ? name : target.table};
  }

  bool is_down(const std::string& url) const {
    return tried_.contains(url) && !databases_.contains(url);
  }

  /// Gives whether the work was done.
  bool attempt_in(const std::string& url, const std::function<void(EventTables&)>& work) {
    if (is_down(url)) return false;
    tried_.insert(url);
    bool done = false;
    const auto connect_and_work = [&] {
      work(databases_.try_emplace(url, executor_, url, source_, cancellation_).first->second);
      done = true;
    };
    attempt(outcome_, cancellation_, connect_and_work, [&] { return without_password(url); });
    return done;
  }

  StateTables& state_;
  const Executor& executor_;
  const Destination& fallback_;
  Outcome& outcome_;
  const Cancellation& cancellation_;
  std::string bare_fallback_url_ = without_password(fallback_.url);
  std::int64_t source_ = state_.identity();
  std::map<std::string, EventTables> databases_;
  std::set<std::string> tried_;
  std::set<UrlAndTable> barred_;
};

}  // namespace

Outcome deliver(State& state, const Executor& executor, const Destination& fallback,
                const Printer& print, const Cancellation& cancellation) {
  Outcome outcome;
  TableDelivery tables(state.tables(), executor, fallback, outcome, cancellation);
  tables.check_tables();
  for (const Destination& own : state.tables().destinations()) {
    if (own.url.empty() && fallback.url.empty()) {
      print_events(state.tables(), own, print, cancellation);
    } else {
      tables.insert_events(own);
    }
  }
  return outcome;
}

Diagnostics make_tables(State& state, const Executor& executor, const std::vector<Watch>& watches,
                        const Cancellation& cancellation) {
  Diagnostics warnings;
  std::map<std::string, EventTables> databases;
  std::set<std::tuple<std::string, std::string, std::int64_t>> made;
  try {
    for (const Watch& watch : watches) {
      const auto& [url, table] = watch.into;
      if (url.empty() || !made.emplace(url, table, watch.group).second) continue;
      EventTables& tables =
          databases.try_emplace(url, executor, url, state.tables().identity(), cancellation)
              .first->second;
      // The columns of a file that has no rows yet have no types.
      const GroupShape& shape = state.tables().shape(watch.group);
      if (std::ranges::count(shape.columns, Type::Unknown, &Column::type) == 0)
        tables.insert(table, shape, {});
    }
  } catch (const EngineError& error) {
    if (error.diagnostic().code != "cannot-connect") throw;
    warnings.warning("cannot-connect"_code, {}, error.what(),
                     "its events will wait until it answers");
  }
  return warnings;
}

}  // namespace adql::watch
