#include "runtime/watch/publishers.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <map>

#include "base/text.h"
#include "plan/sources/table_names.h"
#include "plan/writer/adql_writer.h"

namespace adql::watch {
namespace {

constexpr double for_ever = std::numeric_limits<double>::infinity();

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

Publishers::Publishers(PollContext& poll, const Stream& stream, double age)
    : poll_(poll), stream_(stream) {
  choose(age);
  const auto table = table_of(stream, federated_catalog(poll.federation));
  if (!table || sources_.empty()) {
    if (missing_.empty()) throw Error("unknown-table"_code, "none of the sources has this table");
    throw EngineError("archive-unavailable"_code, "none of its publishers answers");
  }
  const auto column = std::ranges::find(table->columns, stream.cursor, &Column::name);
  if (column != table->columns.end()) cursor_type_ = column->type;
  if (are_declared_) {
    const std::string all = "SELECT COUNT(*) FROM " + planning::adql_name(*table);
    cover_stream_ = plan_statement(all, poll.federation, poll.options).partial.empty();
  }
  if (cover_stream_) missing_.clear();
}

bool Publishers::is_ours(const Publication& publication) const {
  const std::string& table = stream_.table;
  return equal_ignoring_case(publication.archive, stream_.archive) &&
         (equal_ignoring_case(publication.name, table) ||
          equal_ignoring_case(publication.name, table.substr(table.find('.') + 1)));
}

std::vector<Publishers::Candidate> Publishers::find_candidates() {
  const auto ours = [&](const Publication& one) { return is_ours(one); };
  const auto publishes = [&](const Archive& one) {
    return std::ranges::any_of(one.publications, ours);
  };
  are_declared_ = std::ranges::any_of(poll_.federation.archives, publishes);
  Archive* home = poll_.federation.find(stream_.archive);
  if (!are_declared_)
    return home ? std::vector<Candidate>{{home, nullptr, for_ever}} : std::vector<Candidate>{};
  const auto is_own_table = [&](const Publication& one) {
    return ours(one) && equal_ignoring_case(one.table, one.name);
  };
  // An archive is a complete publisher of its own table, unless it says otherwise.
  if (home != nullptr && std::ranges::none_of(home->publications, is_own_table) &&
      (home->catalog.tables.empty() || planning::find_table(home->catalog, "", stream_.table))) {
    home->publications.push_back({stream_.table, stream_.archive, stream_.table});
  }
  std::vector<Candidate> candidates;
  for (Archive& archive : poll_.federation.archives) {
    for (Publication& one : archive.publications) {
      if (!ours(one)) continue;
      candidates.push_back(
          {&archive, &one, one.retention.empty() ? for_ever : seconds_in(one.retention)});
    }
  }
  return candidates;
}

void Publishers::choose(double age) {
  std::vector<Candidate> candidates = find_candidates();
  const auto will_do_alone = [&](const Candidate& one) {
    return (one.publication == nullptr || one.publication->view.empty()) && one.retention >= age;
  };
  std::ranges::stable_sort(candidates, {}, [&](const Candidate& one) {
    return std::pair(!will_do_alone(one), one.archive->distance);
  });
  bool has_enough = false;
  for (const Candidate& candidate : candidates) {
    if (has_enough) {
      candidate.publication->view = "1 = 0";  // So the planner reads only what was counted.
      continue;
    }
    try {
      read_from(candidate);
    } catch (const EngineError&) {
      poll_.cancellation.check();
      if (!are_declared_) throw;
      if (missing_.empty()) missing_ = node_label(candidate.archive->node);
      candidate.archive->catalog.tables.clear();
      continue;
    }
    has_enough = will_do_alone(candidate);
    if (candidate.publication == nullptr) continue;
    if (candidate.retention >= age) {
      candidate.publication->retention.clear();
    } else {
      candidate.archive->distance =
          1e12 - candidate.retention;  // The longest retention is nearest.
    }
  }
}

void Publishers::read_from(const Candidate& candidate) {
  Archive& archive = *candidate.archive;
  const std::string& cursor = stream_.cursor;
  const std::string& name = table_at(candidate);
  // Our sessions are in UTC, so a time with a zone need not be converted, and its index can serve.
  change_table(archive, name, [&](Table& table) {
    for (Column& column : table.columns) {
      if (column.name == cursor && column.type == Type::Timestamp &&
          dialect_of(archive.node).storage.compares_zoned_times)
        column.needs_conversion = false;
    }
  });
  if (const auto table = planning::find_table(archive.catalog, "", name)) {
    sources_.emplace_back(poll_, archive, *table, cursor);
    chosen_.push_back(candidate);
  } else if (are_declared_) {
    throw EngineError("archive-unavailable"_code, "it does not show its table");
  }
}

const std::string& Publishers::table_at(const Candidate& candidate) const {
  return candidate.publication != nullptr ? candidate.publication->table : stream_.table;
}

bool Publishers::forget_rows() const {
  return !std::ranges::all_of(chosen_,
                              [](const Candidate& one) { return std::isinf(one.retention); });
}

std::optional<double> Publishers::gap_after(const Reading& before, double now) {
  if (cover_stream_) return std::nullopt;
  for (std::size_t i = 0; i < sources_.size(); ++i) {
    const double retention = chosen_[i].retention;
    const bool was_read = std::ranges::count(before.sources, sources_[i].name()) > 0;
    if (now - (was_read ? before.read_at : before.whole_at) > retention) return retention;
    // What was read in its place may have fallen behind.
    if (!was_read && !is_null(before.top) && now - before.risen_at > retention &&
        before.top < sources_[i].bottom()) {
      return retention;
    }
  }
  return std::nullopt;
}

void Publishers::expect_rows(Federation& federation, std::int64_t rows) const {
  for (const Candidate& one : chosen_) {
    change_table(*federation.find(one.archive->node.archive), table_at(one), [&](Table& table) {
      table.row_count = rows;
      table.sky_indexes.clear();
    });
  }
}

void Publishers::assume_complete(Federation& federation) const {
  for (Archive& archive : federation.archives) {
    for (Publication& publication : archive.publications) {
      if (is_ours(publication)) publication.view = publication.retention = "";
    }
  }
}

}  // namespace adql::watch
