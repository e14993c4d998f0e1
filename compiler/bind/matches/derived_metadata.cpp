// Carries match metadata through subqueries, WITH queries and temporary tables.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <tuple>

#include "base/text.h"
#include "compiler/bind/matches/sky_source.h"
#include "schema/match_metadata.h"
#include "schema/units.h"

namespace adql::binding {
namespace {

/// A cache: without it, a chain of WITH queries takes exponential time to describe.
struct Descriptions {
  const Binder& binder;
  pool::map<const Source*, Table> known;

  const Table& of(const Source& source);
};

const Source* source_providing(const Binder& binder, ColumnId id) {
  const auto found = std::ranges::find_if(binder.sources, [&](const Source& source) {
    return source.relation && std::ranges::count(source.relation->columns, id) > 0;
  });
  return found == binder.sources.end() || found->is_join() ? nullptr : &*found;
}

/// The column that an item passes along, perhaps as a wider number.
ColumnId passed_column(const ExprPtr& item) {
  return item->op == Op::Cast && item->type == Type::Double ? item->args[0]->column()
                                                            : item->column();
}

bool had_motion(const MatchMetadata& match) {
  return !match.pm_lon.empty() || match.origins.contains(unselected_motion) ||
         match.origins.contains(unfit_motion);
}

bool had_epoch(const MatchMetadata& match) {
  return match.epoch || !match.epoch_column.empty() || match.origins.contains(unselected_epoch);
}

class DerivedTable {
 public:
  /// `names` are those of the whole query, of which `select` may be one operand.
  DerivedTable(Descriptions& sources, const bound::Query& select,
               const std::vector<std::string>& names)
      : sources_(sources),
        binder_(sources.binder),
        items_(std::span(select.items).first(names.size())) {
    for (std::size_t i = 0; i < items_.size(); ++i) {
      table_.columns.push_back(describe(binder_, items_[i]));
      table_.columns.back().name = names[i];
    }
    discover_match_metadata(table_);
    inherit();
    take_computed_sigma();
  }

  Table take() { return std::move(table_); }

 private:
  const Source* origin_of(std::size_t item) const {
    const ColumnId id = passed_column(items_[item].expr);
    return id == ColumnId::None ? nullptr : source_providing(binder_, id);
  }

  /// Our name for a column of an inner source; empty if it is not selected.
  std::string renamed(const Source& inner, const Table& described, const std::string& name) const {
    const auto stored = std::ranges::find(described.columns, name, &Column::name);
    const auto field = stored != described.columns.end()
                           ? inner.fields.begin() + (stored - described.columns.begin())
                           : std::ranges::find_if(inner.fields, [&](const Field& f) {
                               return equal_ignoring_case(f.name, name);
                             });
    if (name.empty() || field == inner.fields.end() || field->id == ColumnId::None) return {};
    for (std::size_t i = 0; i < items_.size(); ++i) {
      if (passed_column(items_[i].expr) == field->id) return table_.columns[i].name;
    }
    return {};
  }

  /// A position that is computed here stands; one that is passed along is its table's.
  void inherit() {
    std::vector<const Source*> candidates;
    bool computed = false;
    for (std::size_t i = 0; i < items_.size(); ++i) {
      const std::string& name = table_.columns[i].name;
      if (name != table_.match.lon && name != table_.match.lat) continue;
      computed |= origin_of(i) == nullptr;
      candidates.push_back(origin_of(i));
    }
    for (std::size_t i = 0; i < items_.size() && !computed; ++i) candidates.push_back(origin_of(i));
    pool::set<const Source*> tried{nullptr};
    for (const Source* inner : candidates) {
      if (tried.insert(inner).second && inherit_from(*inner, computed)) return;
    }
    if (computed) note_unmoved_position();
  }

  /// The source whose position alone gives `item`, as in AVG(ra) or ROUND(ra, 7); or null.
  const Source* position_behind(const ExprPtr& item) const {
    if (item->op == Op::Aggregate) {
      return item->args.empty() ? nullptr : source_providing(binder_, passed_column(item->args[0]));
    }
    const bound::ColumnSet columns = bound::free_columns(item);
    const Source* inner = columns.empty() ? nullptr : source_providing(binder_, *columns.begin());
    const auto is_coordinate = [&](ColumnId id) {
      const MatchMetadata& match = sources_.of(*inner).match;
      const std::string& name = binder_.program.info(id).column.name;
      return source_providing(binder_, id) == inner && (name == match.lon || name == match.lat);
    };
    return inner != nullptr && std::ranges::all_of(columns, is_coordinate) ? inner : nullptr;
  }

  /// Such a position is still at its table's epoch, and still needs its table's motion.
  void note_unmoved_position() {
    const auto lon = std::ranges::find(table_.columns, table_.match.lon, &Column::name);
    const Source* inner =
        position_behind(items_[static_cast<std::size_t>(lon - table_.columns.begin())].expr);
    if (inner == nullptr) return;
    const MatchMetadata& theirs = sources_.of(*inner).match;
    MatchMetadata& ours = table_.match;
    if (ours.epoch_column.empty()) ours.epoch = theirs.epoch;
    if (had_epoch(theirs)) ours.origins[unselected_epoch] = inner->name;
    if (had_motion(theirs)) ours.origins[unselected_motion] = inner->name;
  }

  bool is_computed(const std::string& name) const {
    const auto column = std::ranges::find(table_.columns, name, &Column::name);
    return !name.empty() && column != table_.columns.end() &&
           origin_of(static_cast<std::size_t>(column - table_.columns.begin())) == nullptr;
  }

  /// `2016.0 AS ref_epoch` and `MAX(pmra) AS pmra` say what the source's metadata cannot.
  void keep_computed_motion(MatchMetadata& inherited) const {
    const MatchMetadata& own = table_.match;
    if (inherited.pm_lon.empty() && is_computed(own.pm_lon)) {
      std::tie(inherited.pm_lon, inherited.pm_lat) = std::tie(own.pm_lon, own.pm_lat);
      std::tie(inherited.pm_lon_error, inherited.pm_lat_error) =
          std::tie(own.pm_lon_error, own.pm_lat_error);
    }
    if (inherited.epoch_column.empty() && is_computed(own.epoch_column)) {
      inherited.epoch.reset();
      inherited.epoch_column = own.epoch_column;
    }
  }

  bool inherit_from(const Source& inner, bool own_position) {
    const Table& described = sources_.of(inner);
    MatchMetadata match = described.match;
    const auto rename = [&](auto&... names) {
      ((names = renamed(inner, described, names)), ...);
      const bool whole = (!names.empty() && ...);
      if (!whole) (names.clear(), ...);
      return whole;
    };
    const bool has_angles = rename(match.lon, match.lat);
    if (!rename(match.x, match.y, match.z) && !has_angles && !own_position) return false;
    if (own_position) std::tie(match.lon, match.lat) = std::tie(table_.match.lon, table_.match.lat);
    if (!match.pm_lon.empty() && !rename(match.pm_lon, match.pm_lat)) {
      match.origins[unselected_motion] = described.name;
    }
    rename(match.pm_lon_error, match.pm_lat_error);
    if (!match.epoch_column.empty() && !rename(match.epoch_column)) {
      match.origins[unselected_epoch] = described.name;
    }
    rename(match.density_column);
    const auto keep_error = [&](std::string& name) {
      return constant_in_ellipse(described.match, name) || rename(name);
    };
    if (!std::ranges::all_of(match.error_columns, keep_error) ||
        (!match.error_angle.empty() && !keep_error(match.error_angle))) {
      match.error_columns.clear();
      match.error_angle.clear();
    }
    keep_computed_motion(match);
    table_.match = std::move(match);
    return true;
  }

  /// `0.2 AS sigma` or `m.sigma`; a stored column of that name may be a spread of velocities.
  void take_computed_sigma() {
    for (std::size_t i = 0; i < items_.size(); ++i) {
      const Column& column = table_.columns[i];
      if (!equal_ignoring_case(column.name, "sigma")) continue;
      const ColumnId id = passed_column(items_[i].expr);
      const bool named_here = id == ColumnId::None ||
                              !equal_ignoring_case(binder_.program.info(id).column.name, "sigma");
      if (!named_here) continue;
      table_.match.sigma.reset();
      table_.match.error_columns = {column.name};
      table_.match.error_angle.clear();
      table_.match.error_scale = 1;
    }
  }

  Descriptions& sources_;
  const Binder& binder_;
  std::span<const bound::Item> items_;
  Table table_;
};

/// Where only one of two stacked tables has a motion or an epoch, the other's values in those
/// columns serve as its own. Where they disagree, the value is marked as left out.
void stack_motions(MatchMetadata& ours, const MatchMetadata& theirs) {
  const auto motion = [](auto& match) { return std::tie(match.pm_lon, match.pm_lat); };
  const auto errors = [](auto& match) { return std::tie(match.pm_lon_error, match.pm_lat_error); };
  const bool any_motion = had_motion(ours) || had_motion(theirs);
  if (!had_motion(ours)) {
    motion(ours) = motion(theirs);
    errors(ours) = errors(theirs);
  } else if (had_motion(theirs) && motion(ours) != motion(theirs)) {
    ours.pm_lon = ours.pm_lat = ours.pm_lon_error = ours.pm_lat_error = "";
  }
  if (any_motion && ours.pm_lon.empty()) ours.origins[unselected_motion] = "UNION";

  const bool any_epoch = had_epoch(ours) || had_epoch(theirs);
  if (!had_epoch(ours)) {
    ours.epoch_column = theirs.epoch_column;
  } else if (ours.epoch != theirs.epoch ||
             (had_epoch(theirs) && ours.epoch_column != theirs.epoch_column)) {
    ours.epoch.reset();
    ours.epoch_column.clear();
  }
  if (any_epoch && !ours.epoch && ours.epoch_column.empty())
    ours.origins[unselected_epoch] = "UNION";
}

/// Stacked tables keep only what is true of them all.
void keep_common(MatchMetadata& ours, const MatchMetadata& theirs, SourceRange range) {
  geometry::Frame frame = geometry::frame_of(ours, range);
  const geometry::Frame other = geometry::frame_of(theirs, range);
  if (geometry::common_frame(frame, other, range);
      frame.is_known() && other.is_known() && frame != other) {
    throw Error("bad-member"_code, range,
                "the tables that are stacked here are in different frames");
  }
  if (ours.sigma != theirs.sigma || ours.error_columns != theirs.error_columns ||
      ours.error_angle != theirs.error_angle || ours.error_scale != theirs.error_scale) {
    ours.error_angle.clear();
    ours.sigma.reset();
    ours.error_columns.clear();
  }
  stack_motions(ours, theirs);
  if (ours.density != theirs.density) ours.density.reset();
}

void check_same_units(const Table& ours, const Table& theirs, SourceRange range) {
  const MatchMetadata& match = ours.match;
  std::vector<std::string> angles = match.error_columns;
  angles.insert(angles.end(), {match.lon, match.lat, match.error_angle});
  const std::array rates{match.pm_lon, match.pm_lat, match.pm_lon_error, match.pm_lat_error};
  const auto rate_in = [](const std::string& unit) {
    return degrees_per_year_in(unit.empty() ? "mas/yr" : unit);
  };
  for (std::size_t i = 0; i < ours.columns.size(); ++i) {
    const Column& column = ours.columns[i];
    const bool is_rate = std::ranges::count(rates, column.name) > 0;
    if (!is_rate && std::ranges::count(angles, column.name) == 0) continue;
    const std::string& other_unit = theirs.columns[i].unit;
    // A constant that stands in for a missing motion has no unit, and fits any.
    if (is_rate && theirs.match.pm_lon.empty()) continue;
    const auto size = is_rate ? rate_in(column.unit) : degrees_in(column.unit);
    const auto other = is_rate ? rate_in(other_unit) : degrees_in(other_unit);
    if (!size || !other || std::abs(*size / *other - 1) < 1e-9) continue;
    throw Error(
        "bad-member"_code, range,
        fmt::format("the tables that are stacked here have {} in different units", column.name),
        "convert it with IN_UNIT");
  }
}

Table describe_query(Descriptions& sources, const bound::Query& query,
                     const std::vector<std::string>& names, SourceRange range) {
  if (query.operands.empty()) return DerivedTable(sources, query, names).take();
  Table table = describe_query(sources, *query.operands.front(), names, range);
  for (std::size_t i = 1; i < query.operands.size() && query.set_op == bound::SetOp::Union; ++i) {
    if (bound::items_of(*query.operands[i]).size() != names.size()) continue;
    const Table other = describe_query(sources, *query.operands[i], names, range);
    keep_common(table.match, other.match, range);
    check_same_units(table, other, range);
  }
  return table;
}

/// With no schema, `SELECT *` passes along all of one table.
Table describe_wildcard(Descriptions& sources, const bound::Query& query, SourceRange range) {
  const Binder& binder = sources.binder;
  Table table;
  for (std::size_t i = 0; i < query.operands.size(); ++i) {
    const Table operand = describe_wildcard(sources, *query.operands[i], range);
    if (i == 0) table = operand;
    keep_common(table.match, operand.match, range);
  }
  for (const bound::Item& item : query.items) {
    if (item.expr->op != Op::Column || !binder.program.info(item.expr->column()).wildcard) continue;
    if (const Source* inner = source_providing(binder, item.expr->column())) {
      return sources.of(*inner);
    }
  }
  return table;
}

Table describe_stored(const Table& stored) {
  Table table = stored;
  discover_match_metadata(table);
  if (table.columns.empty() && table.match.lon.empty() && table.match.x.empty()) {
    table.match.lon = "ra";
    table.match.lat = "dec";
  }
  return table;
}

Table describe_anew(Descriptions& sources, const Source& source) {
  const bound::Relation& relation = *source.relation;
  if (relation.table) return describe_stored(*relation.table);
  const QueryPtr query = relation.query
                             ? relation.query
                             : sources.binder.program.definition(relation.definition).query;
  if (source.open) return describe_wildcard(sources, *query, source.range);

  std::vector<std::string> names;
  pool::set<std::string> taken;
  for (const Field& field : source.fields) {
    const bool first = taken.insert(field.name).second;
    names.push_back(first ? field.name : fmt::format("{} ({})", field.name, names.size() + 1));
  }
  Table table = describe_query(sources, *query, names, source.range);
  table.name = source.name;
  return table;
}

const Table& Descriptions::of(const Source& source) {
  if (const auto found = known.find(&source); found != known.end()) return found->second;
  return known.emplace(&source, describe_anew(*this, source)).first->second;
}

}  // namespace

Table describe_source(const Binder& binder, const Source& source) {
  Descriptions sources{binder};
  return describe_anew(sources, source);
}

}  // namespace adql::binding
