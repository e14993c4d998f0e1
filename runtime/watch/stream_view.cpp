// A stream is read in a window from a floor, below which no row can still arrive, to its top. A
// poll reads beyond the last top. It also counts the last window again: if a row has come late, or
// the publishers have changed, the whole window is read again, and known events are passed over.

#include "runtime/watch/stream_view.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <ctime>
#include <limits>

#include "base/text.h"
#include "plan/event_columns.h"
#include "plan/sources/table_names.h"
#include "plan/writer/adql_writer.h"

namespace adql::watch {
namespace {

constexpr double usual_lateness = 60;
constexpr double for_ever = std::numeric_limits<double>::infinity();
constexpr std::size_t most_marks = 128;

/// Of an xs:duration such as "P7D". A month is 28 days, so that none is overstated.
double seconds_in(std::string_view duration) {
  constexpr double day = 86400;
  const std::map<char, double> of_date{{'Y', 365 * day}, {'M', 28 * day}, {'D', day}};
  const std::map<char, double> of_time{{'H', 3600}, {'M', 60}, {'S', 1}};
  const auto* units = &of_date;
  double seconds = 0;
  for (const char *at = duration.data(), *end = at + duration.size(); at < end; ++at) {
    double count = 0;
    at = std::from_chars(at, end, count, std::chars_format::fixed).ptr;
    if (at < end && *at == 'T') units = &of_time;
    if (at < end && units->contains(*at)) seconds += count * units->at(*at);
  }
  return seconds;
}

double time_of(const std::string& timestamp) {
  std::tm parts{};
  return strptime(timestamp.c_str(), "%Y-%m-%dT%H:%M:%S", &parts) != nullptr
             ? static_cast<double>(timegm(&parts))
             : for_ever;
}

template <typename Change>
void change_table(Archive& archive, const std::string& name, const Change& change) {
  auto& tables = archive.catalog.tables;
  const auto place = std::ranges::find(tables, planning::find_table(archive.catalog, "", name));
  if (place == tables.end()) return;
  Table changed = **place;
  change(changed);
  *place = std::make_shared<const Table>(std::move(changed));
}

}  // namespace

StreamView::StreamView(Runner& runner, StreamState& state, double age, double now)
    : runner_(runner), state_(state), now_(now) {
  choose_publishers(age);
  const auto table = table_of(state.stream, federated_catalog(runner.federation));
  if (!table || chosen_.empty()) {
    if (missing_.empty()) throw Error("unknown-table"_code, "none of the sources has this table");
    throw EngineError("archive-unavailable"_code, "none of its publishers answers");
  }
  const auto column = std::ranges::find(table->columns, state.stream.cursor, &Column::name);
  if (column != table->columns.end()) type_ = column->type;
  is_table_of_events_ = std::ranges::any_of(table->columns, is_event_column, &Column::name);
  if (has_publishers_) {
    const std::string all = "SELECT COUNT(*) FROM " + planning::adql_name(*table);
    is_whole_ = runner.plan(all, runner.federation).partial.empty();
  }
  if (is_whole_) missing_.clear();

  const auto [least, greatest] = std::ranges::minmax_element(
      chosen_, {}, [](const Chosen& one) -> const Value& { return one.source.top(); });
  top_ = greatest->source.top();
  // Unless the user says how far one publisher may trail another, each is waited for.
  reach_ = state.lateness ? top_ : least->source.top();
  if (state.top < top_ || is_null(state.top)) {
    state.top = top_;
    const auto* text = type_ == Type::Timestamp ? std::get_if<std::string>(&top_) : nullptr;
    state.risen_at = text != nullptr ? std::min(now, time_of(*text)) : now;
  }
  if (missing_.empty()) raise_floor();
}

bool StreamView::is_ours(const Publication& publication) const {
  const std::string& table = state_.stream.table;
  return equal_ignoring_case(publication.archive, state_.stream.archive) &&
         (equal_ignoring_case(publication.name, table) ||
          equal_ignoring_case(publication.name, table.substr(table.find('.') + 1)));
}

std::vector<StreamView::Publisher> StreamView::find_publishers() {
  const Stream& stream = state_.stream;
  const auto ours = [&](const Publication& one) { return is_ours(one); };
  const auto publishes = [&](const Archive& one) {
    return std::ranges::any_of(one.publications, ours);
  };
  has_publishers_ = std::ranges::any_of(runner_.federation.archives, publishes);
  Archive* home = runner_.federation.find(stream.archive);
  if (!has_publishers_)
    return home ? std::vector<Publisher>{{home, nullptr, for_ever}} : std::vector<Publisher>{};
  const auto is_own_table = [&](const Publication& one) {
    return ours(one) && equal_ignoring_case(one.table, one.name);
  };
  // An archive is a complete publisher of its own table, unless it says otherwise.
  if (home != nullptr && std::ranges::none_of(home->publications, is_own_table) &&
      (home->catalog.tables.empty() || planning::find_table(home->catalog, "", stream.table))) {
    home->publications.push_back({stream.table, stream.archive, stream.table});
  }
  std::vector<Publisher> publishers;
  for (Archive& archive : runner_.federation.archives) {
    for (Publication& one : archive.publications) {
      if (!ours(one)) continue;
      publishers.push_back(
          {&archive, &one, one.retention.empty() ? for_ever : seconds_in(one.retention)});
    }
  }
  return publishers;
}

void StreamView::choose_publishers(double age) {
  std::vector<Publisher> publishers = find_publishers();
  const auto will_do_alone = [&](const Publisher& one) {
    return (one.publication == nullptr || one.publication->view.empty()) && one.keeps >= age;
  };
  std::ranges::stable_sort(publishers, {}, [&](const Publisher& one) {
    return std::pair(!will_do_alone(one), one.archive->distance);
  });
  bool has_enough = false;
  for (const Publisher& publisher : publishers) {
    if (has_enough) {
      publisher.publication->view = "1 = 0";  // The planner must read what was counted.
      continue;
    }
    try {
      read_from(publisher);
    } catch (const EngineError&) {
      runner_.cancellation.check();
      if (!has_publishers_) throw;
      if (missing_.empty()) missing_ = node_label(publisher.archive->node);
      publisher.archive->catalog.tables.clear();
      continue;
    }
    has_enough = will_do_alone(publisher);
    if (publisher.publication == nullptr) continue;
    if (publisher.keeps >= age) {
      publisher.publication->retention.clear();
    } else {
      publisher.archive->distance = 1e12 - publisher.keeps;  // The longest memory comes first.
    }
  }
}

void StreamView::read_from(const Publisher& publisher) {
  Archive& archive = *publisher.archive;
  const std::string& cursor = state_.stream.cursor;
  const std::string& name =
      publisher.publication ? publisher.publication->table : state_.stream.table;
  // Our sessions are in UTC, so a timestamptz serves as it is, and then its index does too.
  change_table(archive, name, [&](Table& table) {
    for (Column& column : table.columns) {
      if (archive.node.dialect == "postgres" && column.name == cursor &&
          column.type == Type::Timestamp)
        column.needs_conversion = false;
    }
  });
  if (const auto table = planning::find_table(archive.catalog, "", name)) {
    chosen_.push_back(
        {Source(runner_, archive, *table, cursor), archive.node.archive, name, publisher.keeps});
  } else if (has_publishers_) {
    throw EngineError("archive-unavailable"_code, "it does not show its table");
  }
}

void StreamView::raise_floor() {
  // Whatever may still commit below the top began before the top was read, so it is among these.
  Writers all{.are_all_shown = !has_publishers_};
  for (Chosen& one : chosen_) {
    const Writers writers = one.source.writers();
    all.transactions.insert(all.transactions.end(), writers.transactions.begin(),
                            writers.transactions.end());
    all.are_all_shown &= writers.are_all_shown;
    all.are_nameless |= writers.are_nameless;
  }
  std::vector<Mark>& marks = state_.marks;
  if ((marks.empty() ? state_.floor : marks.back().top) < reach_)
    marks.push_back({reach_, now_, all.transactions});

  // A time, or a number that is passed on from upstream, is older than its transaction.
  const bool is_drawn_here =
      is_integer(type_) && (!is_table_of_events_ || state_.stream.cursor == "watch_row");
  const double lateness =
      state_.lateness.value_or(all.are_all_shown && is_drawn_here ? 0 : usual_lateness);
  for (const Mark& mark : marks) {
    const bool has_ended =
        !all.are_nameless &&
        std::ranges::find_first_of(mark.transactions, all.transactions) == mark.transactions.end();
    // A republisher that has not reached the mark may still be behind below it.
    if (has_ended && now_ - mark.time >= lateness && mark.top <= reach_) state_.floor = mark.top;
  }
  std::erase_if(marks, [&](const Mark& mark) { return mark.top <= state_.floor; });
  // With fewer marks the floor only rises in larger steps.
  if (marks.size() <= most_marks) return;
  for (std::size_t i = 1; i + 1 < marks.size(); ++i)
    marks.erase(marks.begin() + static_cast<std::ptrdiff_t>(i));
}

bool StreamView::forgets_rows() const {
  return std::ranges::any_of(chosen_, [](const Chosen& one) { return !std::isinf(one.keeps); });
}

bool StreamView::went_back() const {
  return !has_publishers_ && !is_null(top_) && top_ < state_.floor;
}

/// Each publisher is counted by itself, since the planner may take a row from any that has it.
std::int64_t StreamView::rows_between(const Value& low, const Value& high) {
  const std::pair window(low, high);
  if (const auto known = counts_.find(window); known != counts_.end()) return known->second;
  std::int64_t rows = 0;
  for (Chosen& one : chosen_) rows += one.source.rows_between(low, high);
  return counts_[window] = rows;
}

std::int64_t StreamView::estimate_rows(const CursorRange& range) {
  constexpr double longest_guess = 1e6;
  if (!range.has_new_rows()) return 0;
  const auto* low = std::get_if<std::int64_t>(&range.old_end);
  const auto* high = std::get_if<std::int64_t>(&range.end);
  // A count only for this would cost much of what the statement does.
  if (low && high && static_cast<double>(*high) - static_cast<double>(*low) < longest_guess)
    return *high - *low + 1;
  return rows_between(range.old_end, range.end);
}

std::optional<double> StreamView::gap_after(const Reading& before) {
  if (is_whole_) return std::nullopt;
  for (Chosen& one : chosen_) {
    const bool was_read = std::ranges::count(before.sources, one.source.name()) > 0;
    if (now_ - (was_read ? before.read_at : before.whole_at) > one.keeps) return one.keeps;
    // What was read in its place may have fallen behind.
    if (!was_read && !is_null(before.top) && now_ - before.risen_at > one.keeps &&
        before.top < one.source.bottom()) {
      return one.keeps;
    }
  }
  return std::nullopt;
}

Advance StreamView::advance(const Reading& before) {
  Reading after = before;
  after.top = std::max(top_, before.top);
  after.read_at = now_;
  if (missing_.empty()) {
    after.floor = std::max(before.floor, std::min(state_.floor, reach_));
    after.whole_at = now_;
    after.risen_at = state_.risen_at;
  }
  after.sources.clear();
  for (const Chosen& one : chosen_) after.sources.push_back(one.source.name());
  after.rows = rows_between(after.floor, after.top);

  // Where rows are forgotten, one that goes can hide one that comes.
  const bool is_unchanged =
      is_null(before.top) || (!forgets_rows() && before.sources == after.sources &&
                              rows_between(before.floor, before.top) == before.rows);
  const CursorRange range{type_, is_unchanged ? before.top : before.floor, !is_unchanged,
                          after.top};
  return {after, range, is_null(before.top) ? 0 : estimate_rows(range), gap_after(before)};
}

void StreamView::expect_rows(Federation& federation, std::int64_t rows) const {
  for (const Chosen& one : chosen_) {
    change_table(*federation.find(one.archive), one.table, [&](Table& table) {
      table.row_count = rows;
      table.sky_indexes.clear();
    });
  }
}

void StreamView::assume_complete(Federation& federation) const {
  for (Archive& archive : federation.archives) {
    for (Publication& publication : archive.publications) {
      if (is_ours(publication)) publication.view = publication.retention = "";
    }
  }
}

}  // namespace adql::watch
