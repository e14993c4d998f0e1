#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <initializer_list>

#include "adql/base/diagnostic.h"
#include "base/text.h"
#include "schema/match_metadata.h"
#include "schema/ucd.h"
#include "schema/units.h"

namespace adql {
namespace {

constexpr const char* by_ucd = "UCD";
constexpr const char* by_name = "column name";
constexpr const char* by_column = "column's frame";

using NamePairs = std::initializer_list<std::array<std::string_view, 2>>;

/// "RA_ICRS" and "ra (icrs)" are both "raicrs".
std::string name_letters(std::string_view name) {
  std::string letters = to_lower(name);
  std::erase_if(letters, [](unsigned char c) { return std::isalnum(c) == 0; });
  return letters;
}

bool holds_numbers(const Column& column) {
  return is_numeric(column.type) || column.type == Type::Unknown;
}

bool is_angle(const Column& column) {
  return degrees_in(column.unit).has_value();
}
bool may_be_angle(const Column& column) {
  return column.unit.empty() || is_angle(column);
}
bool is_motion(const Column& column) {
  return degrees_per_year_in(column.unit).has_value();
}
/// Gaia's CSV files state no units. Its pmra and pmdec are in mas/yr.
bool may_be_motion(const Column& column) {
  return column.unit.empty() || is_motion(column);
}
bool is_unitless(const Column& column) {
  return column.unit.empty();
}
bool is_in_years(const Column& column) {
  return column.unit.find("Julian Years") != std::string::npos ||
         conversion_factor(column.unit, "yr") == 1.0;
}
bool is_anything(const Column& /*column*/) {
  return true;
}

struct SkyAxes {
  const char* lon;
  const char* lat;
  const char* frame;
};

constexpr std::array<SkyAxes, 3> sky_axes{{{"pos.eq.ra", "pos.eq.dec", "ICRS"},
                                           {"pos.galactic.lon", "pos.galactic.lat", "GALACTIC"},
                                           {"pos.ecliptic.lon", "pos.ecliptic.lat", "ECLIPTIC"}}};

/// The usual names of coordinates that are not equatorial, as name_letters() gives them.
constexpr auto other_axes_by_name = std::to_array<SkyAxes>({
    {"l", "b", "GALACTIC"},
    {"lii", "bii", "GALACTIC"},
    {"gl", "gb", "GALACTIC"},
    {"glon", "glat", "GALACTIC"},
    {"glong", "glat", "GALACTIC"},
    {"gall", "galb", "GALACTIC"},
    {"lgal", "bgal", "GALACTIC"},
    {"gallon", "gallat", "GALACTIC"},
    {"gallong", "gallat", "GALACTIC"},
    {"ldeg", "bdeg", "GALACTIC"},
    {"glondeg", "glatdeg", "GALACTIC"},
    {"galacticl", "galacticb", "GALACTIC"},
    {"galacticlon", "galacticlat", "GALACTIC"},
    {"galacticlongitude", "galacticlatitude", "GALACTIC"},
    {"elon", "elat", "ECLIPTIC"},
    {"elong", "elat", "ECLIPTIC"},
    {"ecllon", "ecllat", "ECLIPTIC"},
    {"ecllong", "ecllat", "ECLIPTIC"},
    {"eclipticlon", "eclipticlat", "ECLIPTIC"},
    {"eclipticlongitude", "eclipticlatitude", "ECLIPTIC"},
});

class MatchDiscovery {
 public:
  explicit MatchDiscovery(Table& table) : table_(table), match_(table.match) {}

  void run() {
    forget_discoveries();
    if (match_.lon.empty() && match_.x.empty()) find_position();
    if (match_.lon.empty() && match_.x.empty()) return;
    if (match_.frame.empty()) find_frame();
    if (!match_.sigma && match_.error_columns.empty()) find_errors();
    if (match_.pm_lon.empty() && !match_.origins.contains("motion")) find_motion();
    if (!match_.pm_lon.empty() && !match_.origins.contains("motion_error")) find_motion_errors();
    if (!match_.epoch && match_.epoch_column.empty()) find_epoch();
  }

 private:
  using Test = bool (*)(const Column&);
  struct Found {
    std::string first, second;
    const char* origin;
  };

  /// They may belong to a position that has since been replaced.
  void forget_discoveries() {
    const auto forget = [&](const char* key, auto&... values) {
      const auto origin = match_.origins.find(key);
      if (origin == match_.origins.end() || !is_discovered(origin->second)) return;
      match_.origins.erase(origin);
      (values.clear(), ...);
    };
    match_.origins.erase(unfit_motion);
    forget("position", match_.lon, match_.lat, match_.x, match_.y, match_.z);
    forget("frame", match_.frame);
    forget("sigma", match_.error_columns, match_.error_angle);
    forget("epoch", match_.epoch_column);
    forget("motion", match_.pm_lon, match_.pm_lat);
    forget("motion_error", match_.pm_lon_error, match_.pm_lat_error);
  }

  /// The column whose UCD says this and no more; the main one, if there are several.
  std::string with_ucd(const UcdWords& wanted, Test fits) const {
    std::string first;
    for (const Column& column : table_.columns) {
      if (column.ucd.empty() || !holds_numbers(column)) continue;
      UcdWords words = ucd_words_of(column);
      const bool main = words.erase("meta.main") > 0;
      for (const char* aside : {"meta.ref", "obs", "src", "stat.mean"}) words.erase(aside);
      if (words != wanted || !fits(column)) continue;
      if (main) return column.name;
      if (first.empty()) first = column.name;
    }
    return first;
  }

  std::string with_name(std::string_view letters, Test fits) const {
    for (const Column& column : table_.columns) {
      if (holds_numbers(column) && name_letters(column.name) == letters && fits(column)) {
        return column.name;
      }
    }
    return {};
  }

  std::optional<Found> pair_with_ucds(const SkyAxes& axes, const UcdWords& kind, Test fits) const {
    UcdWords lon = kind;
    UcdWords lat = kind;
    lon.insert(axes.lon);
    lat.insert(axes.lat);
    Found found{with_ucd(lon, fits), with_ucd(lat, fits), by_ucd};
    if (found.first.empty() || found.second.empty()) return std::nullopt;
    return found;
  }

  std::optional<Found> pair_with_names(NamePairs names, Test fits) const {
    for (const auto& [first, second] : names) {
      Found found{with_name(first, fits), with_name(second, fits), by_name};
      if (!found.first.empty() && !found.second.empty()) return found;
    }
    return std::nullopt;
  }

  void take(const char* key, const std::optional<Found>& found, std::string& first,
            std::string& second) {
    if (!found) return;
    first = found->first;
    second = found->second;
    match_.origins[key] = found->origin;
  }

  const Column* column_named(const std::string& name) const {
    const auto found = std::ranges::find(table_.columns, name, &Column::name);
    return found == table_.columns.end() ? nullptr : &*found;
  }

  bool is_main(const std::string& name) const {
    return ucd_words_of(*column_named(name)).contains("meta.main");
  }

  void find_position() {
    std::optional<Found> found;
    for (const SkyAxes& axes : sky_axes) {
      const auto pair = pair_with_ucds(axes, {}, may_be_angle);
      if (!found && pair && is_main(pair->first)) found = pair;
    }
    if (!found) found = pair_with_ucds(sky_axes[0], {}, may_be_angle);
    if (!found) {
      found = pair_with_names({{"ra", "dec"},
                               {"ra", "de"},
                               {"ra", "decl"},
                               {"raicrs", "deicrs"},
                               {"raicrs", "decicrs"},
                               {"raj2000", "dej2000"},
                               {"raj2000", "decj2000"},
                               {"ra2000", "de2000"},
                               {"ra2000", "dec2000"},
                               {"radeg", "dedeg"},
                               {"radeg", "decdeg"},
                               {"sra", "sdec"},
                               {"ramean", "decmean"},
                               {"coordra", "coorddec"},
                               {"alphaj2000", "deltaj2000"},
                               {"rightascension", "declination"},
                               {"rab1950", "deb1950"},
                               {"rab1950", "decb1950"},
                               {"ra1950", "de1950"},
                               {"ra1950", "dec1950"}},
                              may_be_angle);
    }
    if (!found) found = pair_with_ucds(sky_axes[1], {}, may_be_angle);
    if (!found) found = pair_with_ucds(sky_axes[2], {}, may_be_angle);
    if (!found) found = pair_with_names({{"glon", "glat"}, {"elon", "elat"}}, may_be_angle);
    take("position", found, match_.lon, match_.lat);
    if (!found) find_unit_vector();
  }

  void find_unit_vector() {
    const auto take_vector = [&](const std::array<std::string, 3>& names, const char* origin) {
      if (std::ranges::any_of(names, &std::string::empty)) return false;
      match_.x = names[0];
      match_.y = names[1];
      match_.z = names[2];
      match_.origins["position"] = origin;
      return true;
    };
    const auto axis = [&](const char* word) { return with_ucd({word}, is_unitless); };
    const auto named = [&](const char* name) { return with_name(name, is_unitless); };
    if (!take_vector({axis("pos.cartesian.x"), axis("pos.cartesian.y"), axis("pos.cartesian.z")},
                     by_ucd)) {
      take_vector({named("cx"), named("cy"), named("cz")}, by_name);
    }
  }

  void find_frame() {
    // With no schema, the names are all that is known.
    const Column named_only{.name = match_.lon};
    const Column* lon = column_named(match_.lon);
    if (lon == nullptr) lon = &named_only;
    const auto set = [&](const std::string& frame, const char* origin) {
      if (!match_.frame.empty()) return;
      match_.frame = frame;
      match_.origins["frame"] = origin;
    };
    const std::string name = name_letters(lon->name);
    if (!lon->frame.empty()) set(lon->frame, by_column);
    // A UCD says only "equatorial", so the name is asked first.
    if (name.ends_with("1950")) set("FK4", by_name);
    for (const SkyAxes& axes : sky_axes) {
      if (ucd_words_of(*lon).contains(axes.lon)) set(axes.frame, by_ucd);
    }
    if (name.ends_with("icrs") || name.ends_with("2000")) set("ICRS", by_name);
    for (const SkyAxes& axes : other_axes_by_name) {
      if (name == axes.lon && name_letters(match_.lat) == axes.lat) set(axes.frame, by_name);
    }
    if (name == "glon") set("GALACTIC", by_name);
    if (name == "elon") set("ECLIPTIC", by_name);
  }

  /// Motions lie along the position's own axes.
  const SkyAxes& position_axes() const {
    const auto* found = std::ranges::find_if(
        sky_axes, [&](const SkyAxes& axes) { return match_.frame == axes.frame; });
    return found == sky_axes.end() ? sky_axes[0] : *found;
  }

  /// Where several columns have one UCD, the names tell which errors go with which values.
  std::optional<Found> errors_named_after(const std::string& first, const std::string& second,
                                          Test fits) const {
    const std::string a = name_letters(first);
    const std::string b = name_letters(second);
    auto found = pair_with_names(
        {{"e" + a, "e" + b}, {a + "error", b + "error"}, {a + "err", b + "err"}}, fits);
    if (found && ucd_words_of(*column_named(found->first)).contains("stat.error"))
      found->origin = by_ucd;
    return found;
  }

  /// An error is never taken without a unit: the same name is in mas here and in degrees there.
  void find_errors() {
    auto found = errors_named_after(match_.lon, match_.lat, is_angle);
    for (const SkyAxes& axes : sky_axes) {
      if (!found) found = pair_with_ucds(axes, {"stat.error"}, is_angle);
    }
    if (!found) {
      found = pair_with_names({{"raerror", "decerror"},
                               {"raerr", "decerr"},
                               {"era", "edec"},
                               {"era", "ede"},
                               {"sigra", "sigdec"},
                               {"errmaj", "errmin"},
                               {"eemaj", "eemin"}},
                              is_angle);
    }
    if (found) {
      match_.error_columns = {found->first, found->second};
      match_.origins["sigma"] = found->origin;
      return;
    }
    const auto take_one = [&](const std::string& name, const char* origin) {
      if (name.empty() || !match_.error_columns.empty()) return;
      match_.error_columns = {name};
      match_.origins["sigma"] = origin;
    };
    for (const char* word : {"pos.eq", "pos"}) {
      take_one(with_ucd({"stat.error", word}, is_angle), by_ucd);
    }
    for (const char* name : {"poserr", "poserror", "epos", "positionerror"}) {
      take_one(with_name(name, is_angle), by_name);
    }
  }

  /// A time in days is taken only where its name says which day it counts from.
  void find_epoch() {
    const auto take_epoch = [&](const std::string& name, const char* origin) {
      if (name.empty() || !match_.epoch_column.empty() || may_be_only_observed(name)) return;
      match_.epoch_column = name;
      match_.origins["epoch"] = origin;
    };
    const auto is_julian_date = [](const Column& column) {
      const std::string name = name_letters(column.name);
      return name == "jd" || name == "jdate" || name == "mjd";
    };
    take_epoch(with_ucd({"time.epoch"}, is_in_years), by_ucd);
    take_epoch(with_ucd({"time.epoch"}, is_julian_date), by_ucd);
    take_epoch(with_name("refepoch", is_anything), by_name);
    take_epoch(with_name("epoch", is_in_years), by_name);
  }

  /// A catalogue of motions often moves its positions to J2000, and lists when it observed them.
  bool may_be_only_observed(const std::string& epoch) const {
    const UcdWords words = ucd_words_of(*column_named(epoch));
    const std::string name = name_letters(epoch);
    if (match_.pm_lon.empty() || words.contains("meta.ref") || name == "refepoch") return false;
    const bool plain = name == "epoch" || name == "ep" || name.starts_with("pos");
    return !plain || words.size() > 1 || name_letters(match_.lon).ends_with("2000");
  }

  std::optional<Found> equatorial_motion(Test fits) const {
    return pair_with_names({{"pmra", "pmdec"}, {"pmra", "pmde"}, {"pmracosdec", "pmdec"}}, fits);
  }

  void find_motion() {
    auto found = pair_with_ucds(position_axes(), {"pos.pm"}, is_motion);
    if (!found && &position_axes() == sky_axes.data()) found = equatorial_motion(may_be_motion);
    take("motion", found, match_.pm_lon, match_.pm_lat);
    if (found) return;
    found = pair_with_ucds(sky_axes[0], {"pos.pm"}, is_anything);
    if (!found) found = equatorial_motion(is_anything);
    if (found) match_.origins[unfit_motion] = found->first;
  }

  /// Errors with no unit are taken only beside motions with none, which share their unit.
  void find_motion_errors() {
    const Column* motion = column_named(match_.pm_lon);
    const Test fits = motion != nullptr && is_unitless(*motion) ? may_be_motion : is_motion;
    auto found = errors_named_after(match_.pm_lon, match_.pm_lat, fits);
    if (!found) found = pair_with_ucds(position_axes(), {"stat.error", "pos.pm"}, is_motion);
    take("motion_error", found, match_.pm_lon_error, match_.pm_lat_error);
  }

  Table& table_;
  MatchMetadata& match_;
};

}  // namespace

void discover_match_metadata(Table& table) {
  MatchDiscovery(table).run();
}

std::string_view implied_frame(const Table& table, const Column& column) {
  if (!holds_numbers(column) || !may_be_angle(column)) return {};
  if (!column.ucd.empty()) {
    UcdWords words = ucd_words_of(column);
    words.erase("meta.main");
    for (const SkyAxes& axes : {sky_axes[1], sky_axes[2]}) {
      if (words == UcdWords{axes.lon} || words == UcdWords{axes.lat}) return axes.frame;
    }
    return {};
  }
  // A latitude's name, such as `b`, says too little; and a position takes its longitude's frame.
  const std::string name = name_letters(column.name);
  for (const SkyAxes& axes : other_axes_by_name) {
    const auto is_latitude = [&](const Column& other) {
      return name_letters(other.name) == axes.lat;
    };
    if (name == axes.lon && std::ranges::any_of(table.columns, is_latitude)) return axes.frame;
  }
  return {};
}

bool is_discovered(std::string_view origin) {
  return origin == by_ucd || origin == by_name || origin == by_column;
}

}  // namespace adql
