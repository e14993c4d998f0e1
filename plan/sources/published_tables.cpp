#include "plan/sources/published_tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "base/text.h"
#include "compiler/bind/types.h"
#include "compiler/bound/build.h"
#include "compiler/geometry/frames.h"
#include "plan/event_columns.h"
#include "plan/sources/identities.h"
#include "plan/sources/table_names.h"
#include "schema/match_metadata.h"
#include "schema/units.h"

namespace adql::planning {
namespace {

/// These describe one publisher's share of the rows, so publishers may differ in them.
bool describes_a_share(const std::string& key) {
  return key == "rows" || key == "coverage";
}

/// Either may be written with its schema.
bool is_one_name(const std::string& one, const std::string& other) {
  const std::string a = "." + to_lower(one);
  const std::string b = "." + to_lower(other);
  return a.ends_with(b) || b.ends_with(a);
}

/// The first publisher that answered describes the table, less what is true only of its own copy.
Table published_table(const Federation& federation, Table first, const Publication& publication) {
  // Those before it did not answer. Their settings still hold, or an outage would change results.
  for (const Archive* silent = federation.find(first.archive);
       silent != federation.archives.data();) {
    --silent;
    for (const Publication& other : silent->publications) {
      if (!equal_ignoring_case(other.archive, publication.archive) ||
          !equal_ignoring_case(other.name, publication.name)) {
        continue;
      }
      for (const TableSetting& setting : silent->settings) {
        if (!is_identity(setting) && is_one_name(setting.table, other.table)) {
          set_match_metadata(first, setting.key, setting.value, setting.origin);
        }
      }
    }
  }
  first.archive = publication.archive;
  first.schema.clear();
  first.name = publication.name;
  first.indexes.clear();
  first.sky_indexes.clear();
  first.row_count.reset();
  first.match.coverage.clear();
  std::erase_if(first.columns, [](const Column& column) { return is_event_column(column.name); });
  return first;
}

/// Makes the published table's columns able to hold another publisher's values too.
Table widened(Table published, const Table& other, bool keeps_types) {
  for (Column& column : published.columns) {
    for (const Column& theirs : other.columns) {
      if (!equal_ignoring_case(theirs.name, column.name)) continue;
      column.nullable |= theirs.nullable;
      if (keeps_types || !is_numeric(column.type) || !is_numeric(theirs.type)) continue;
      column.type = binding::common_type({bound::null(column.type), bound::null(theirs.type)});
    }
  }
  return published;
}

std::string difference(const std::string& what, const std::string& own,
                       const std::string& published) {
  return fmt::format("{} is {} there, but {} in the published table", what, own,
                     published.empty() ? "not stated" : published);
}

/// A position with no frame passes for ICRS.
bool is_same_frame(const std::string& published, const std::string& own) {
  return own.empty() ||
         geometry::find_frame(own) == geometry::find_frame(published.empty() ? "ICRS" : published);
}

}  // namespace

void add_published_tables(Catalog& catalog, const Federation& federation) {
  const Catalog stored = catalog;
  for (const Archive& archive : federation.archives) {
    if (archive.catalog.tables.empty()) continue;
    for (const Publication& publication : archive.publications) {
      const Table& own = *required_table(stored, archive, publication.table);
      const auto known = find_table(catalog, publication.archive, publication.name);
      if (!known) {
        catalog.tables.push_back(
            std::make_shared<Table>(published_table(federation, own, publication)));
        continue;
      }
      // SQL for a stored table relies on the types that its engine has.
      const bool is_stored = find_table(stored, publication.archive, publication.name) != nullptr;
      *std::ranges::find(catalog.tables, known) =
          std::make_shared<Table>(widened(*known, own, is_stored));
    }
  }
}

std::string column_conflict(const Table& table, const Column& published, const Column& own) {
  // A coordinate with no unit is read as degrees.
  const bool is_coordinate = published.name == table.match.lon || published.name == table.match.lat;
  const std::string unit = published.unit.empty() && is_coordinate ? "deg" : published.unit;
  if (!unit.empty() && !own.unit.empty() && is_known_unit(unit) && is_known_unit(own.unit) &&
      conversion_factor(own.unit, unit) != 1.0) {
    return difference("the unit of " + own.name, own.unit, published.unit);
  }
  if (!is_same_frame(published.frame, own.frame)) {
    return difference("the frame of " + own.name, own.frame, published.frame);
  }
  if (is_numeric(own.type) && !is_integer(own.type) && is_integer(published.type)) {
    return difference("the type of " + own.name, std::string(to_string(own.type)),
                      std::string(to_string(published.type)));
  }
  return {};
}

std::string position_conflict(const Table& published, const Table& own, bool in_a_match) {
  const std::vector<MatchFact> facts = describe_match_metadata(published);
  for (const MatchFact& fact : describe_match_metadata(own)) {
    const bool matters = in_a_match || fact.key == "frame" || fact.key == "equinox";
    if (!matters || describes_a_share(fact.key) || is_discovered(fact.origin)) continue;
    const auto same_key = std::ranges::find(facts, fact.key, &MatchFact::key);
    const std::string value = same_key == facts.end() ? "" : same_key->value;
    const bool agrees = fact.key == "frame" ? is_same_frame(value, fact.value)
                                            : equal_ignoring_case(value, fact.value);
    if (!agrees) return difference(fact.key, fact.value, value);
  }
  return {};
}

}  // namespace adql::planning
