#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "adql/base/diagnostic.h"
#include "base/text.h"
#include "schema/match_metadata.h"
#include "schema/units.h"

namespace adql {
namespace {

/// A number at the start of a text, and what follows it.
struct LeadingNumber {
  double value = 0;
  std::string_view rest;
};

std::optional<LeadingNumber> leading_number(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || !std::isfinite(value)) return std::nullopt;
  return LeadingNumber{value, trim(text.substr(static_cast<std::size_t>(end - text.data())))};
}

std::optional<double> number_in(std::string_view text) {
  const auto found = leading_number(text);
  return found && found->rest.empty() ? std::optional(found->value) : std::nullopt;
}

/// Applies one KEY=VALUE to a table.
class MatchSetter {
 public:
  MatchSetter(Table& table, const MatchSetting& setting, std::string_view value)
      : table_(table), match_(table.match), setting_(setting), value_(trim(value)) {}

  void apply() {
    const std::string_view key = setting_.key;
    if (key == "position") return set_position();
    if (key == "sigma") return set_sigma();
    if (key == "frame") return set_frame();
    if (key == "epoch") return set_epoch();
    if (key == "density") return set_density();
    if (key == "unit") return set_unit();
    if (key == "motion") return set_motions(match_.pm_lon, match_.pm_lat);
    if (key == "motion_error") return set_motions(match_.pm_lon_error, match_.pm_lat_error);
    if (key == "sigma_scale") match_.error_scale = positive(number());
    if (key == "equinox") match_.equinox = positive(year());
    if (key == "rows") table_.row_count = count();
    if (key == "coverage") set_coverage();
  }

 private:
  [[noreturn]] void fail(const std::string& problem, std::string hint = {}) const {
    if (hint.empty()) hint = fmt::format("the form is {}={}", setting_.key, setting_.form);
    throw Error("bad-match-metadata"_code,
                fmt::format("cannot set the {} of {} to '{}': {}", setting_.key, table_.name,
                            value_, problem),
                hint);
  }

  std::optional<double> number() const { return number_in(value_); }

  /// "2000", "J2015.5" or "B1950".
  std::optional<double> year() const {
    const bool prefixed = value_.starts_with('J') || value_.starts_with('B');
    return number_in(value_.substr(prefixed ? 1 : 0));
  }

  double positive(std::optional<double> value) const {
    if (!value || *value <= 0) fail("it must be a positive number");
    return *value;
  }

  std::int64_t count() const {
    const auto value = number();
    if (!value || *value < 0 || *value > 1e18) fail("it must be a count");
    return std::llround(*value);
  }

  /// Null where the table's columns are not known.
  Column* find_column(std::string_view name) const {
    auto& all = table_.columns;
    if (all.empty()) return nullptr;
    auto found = std::ranges::find(all, name, &Column::name);
    if (found == all.end()) {
      found = std::ranges::find_if(
          all, [&](const Column& column) { return equal_ignoring_case(column.name, name); });
    }
    if (found != all.end()) return &*found;
    std::vector<std::string> names;
    names.reserve(all.size());
    for (const Column& column : all) names.push_back(column.name);
    fail(fmt::format("it has no column {}", name), did_you_mean(name, names));
  }

  using UnitSize = std::optional<double> (*)(std::string_view);

  /// The stored names of the numeric columns that the value lists.
  std::vector<std::string> columns(std::size_t least, std::size_t most, UnitSize size,
                                   bool or_numbers = false) const {
    std::vector<std::string> names;
    for (std::size_t begin = 0; begin <= value_.size();) {
      const std::size_t end = std::min(value_.find(',', begin), value_.size());
      names.emplace_back(trim(value_.substr(begin, end - begin)));
      begin = end + 1;
    }
    if (names.size() < least || names.size() > most ||
        std::ranges::any_of(names, &std::string::empty)) {
      fail("that is the wrong number of columns");
    }
    for (std::string& name : names) {
      const Column* column = or_numbers && number_in(name) ? nullptr : find_column(name);
      if (column == nullptr) continue;
      name = column->name;
      if (!is_numeric(column->type) && column->type != Type::Unknown) {
        fail(fmt::format("{} holds {}, not numbers", name, to_string(column->type)));
      }
      if (size != nullptr && !column->unit.empty() && !size(column->unit)) {
        fail(fmt::format("{} is in '{}', which does not fit", name, column->unit),
             fmt::format("if that unit is wrong, first set unit={}:UNIT", name));
      }
    }
    return names;
  }

  void set_position() {
    const bool vector = std::ranges::count(value_, ',') == 2;
    const auto names = columns(2, 3, vector ? nullptr : degrees_in);
    match_.lon = vector ? "" : names[0];
    match_.lat = vector ? "" : names[1];
    match_.x = vector ? names[0] : "";
    match_.y = vector ? names[1] : "";
    match_.z = vector ? names[2] : "";
  }

  void set_sigma() {
    match_.sigma.reset();
    match_.error_columns.clear();
    match_.error_angle.clear();
    const auto constant = leading_number(value_);
    const auto degrees = constant ? degrees_in(constant->rest) : std::nullopt;
    if (constant && (constant->rest.empty() || degrees)) {
      match_.sigma = positive(constant->value) * (degrees ? *degrees * 3600 : 1);
      return;
    }
    match_.error_columns = columns(1, 3, degrees_in, std::ranges::count(value_, ',') == 2);
    if (match_.error_columns.size() < 3) return;
    match_.error_angle = match_.error_columns.back();
    match_.error_columns.pop_back();
    for (const std::string& axis : match_.error_columns) positive(number_in(axis).value_or(1));
  }

  void set_frame() {
    const std::vector<std::string> frames{"ICRS", "FK5", "FK4", "GALACTIC", "ECLIPTIC"};
    match_.frame = to_upper(value_);
    if (match_.frame == "J2000") match_.frame = "ICRS";
    if (match_.frame == "B1950") match_.frame = "FK4";
    if (std::ranges::find(frames, match_.frame) == frames.end()) fail("there is no such frame");
  }

  void set_epoch() {
    match_.epoch = year();
    if (match_.epoch > 3000) fail("a constant epoch is a year, such as 2016.0");
    match_.epoch_column = match_.epoch ? "" : columns(1, 1, nullptr)[0];
  }

  void set_motions(std::string& along_lon, std::string& along_lat) {
    const auto names =
        value_ == "none" ? std::vector<std::string>(2) : columns(2, 2, degrees_per_year_in);
    along_lon = names[0];
    along_lat = names[1];
  }

  void set_density() {
    match_.density = number() ? std::optional(positive(number())) : std::nullopt;
    match_.density_column = match_.density ? "" : columns(1, 1, nullptr)[0];
  }

  void set_unit() {
    const std::size_t colon = value_.rfind(':');
    if (colon == std::string_view::npos) fail("it names no unit");
    Column* column = find_column(trim(value_.substr(0, colon)));
    if (column == nullptr) fail("the table's columns are not known", "give --schema");
    column->unit = trim(value_.substr(colon + 1));
  }

  void set_coverage() {
    if (value_.find('/') == std::string_view::npos ||
        value_.find_first_not_of("0123456789/-, \t\r\n") != std::string_view::npos) {
      fail("it is not a MOC in ASCII form, such as '3/1-5 4/30'");
    }
    match_.coverage = value_;
  }

  Table& table_;
  MatchMetadata& match_;
  const MatchSetting& setting_;
  std::string_view value_;
};

std::string column_list(std::vector<std::string> names) {
  std::erase(names, "");
  return join(names, ",");
}

std::string number_or(std::optional<double> value, const std::string& otherwise = {}) {
  return value ? fmt::format("{}", *value) : otherwise;
}

}  // namespace

std::optional<double> constant_in_ellipse(const MatchMetadata& match, std::string_view name) {
  return match.error_angle.empty() ? std::nullopt : number_in(name);
}

const std::vector<MatchSetting>& match_settings() {
  static const std::vector<MatchSetting> settings{
      {"position", "LON,LAT or X,Y,Z", "two angles, or a unit vector"},
      {"frame", "ICRS, FK5, FK4, GALACTIC or ECLIPTIC", "the position's frame"},
      {"equinox", "YEAR", "of an FK5, FK4 or ecliptic position"},
      {"sigma", "NUMBER[UNIT], COLUMN, COLUMN,COLUMN or MAJOR,MINOR,ANGLE",
       "the error; arcseconds unless stated"},
      {"sigma_scale", "NUMBER", "turns the error into one sigma: 0.466 for a 90% radius"},
      {"epoch", "YEAR or COLUMN", "a column holds years, MJDs or Julian dates"},
      {"motion", "LON,LAT or none", "proper motion, with cos(lat); mas/yr unless stated"},
      {"motion_error", "LON,LAT or none", "the proper motion's errors"},
      {"density", "NUMBER or COLUMN", "sources in a square degree"},
      {"rows", "COUNT", "about how many rows there are"},
      {"coverage", "MOC", "the part of the sky that has rows"},
      {"unit", "COLUMN:UNIT", "the unit of a column that states none, or a wrong one"}};
  return settings;
}

void set_match_metadata(Table& table, std::string_view key, std::string_view value,
                        std::string_view origin) {
  const auto& settings = match_settings();
  const auto setting = std::ranges::find(settings, key, &MatchSetting::key);
  if (setting == settings.end()) {
    std::vector<std::string> keys;
    keys.reserve(settings.size());
    for (const MatchSetting& known : settings) keys.emplace_back(known.key);
    throw Error("bad-match-metadata"_code, fmt::format("a table has no setting '{}'", key),
                "the settings are " + join(keys, ", "));
  }
  Table changed = table;
  MatchSetter(changed, *setting, value).apply();
  changed.match.origins[std::string(key)] = origin;
  discover_match_metadata(changed);
  table = std::move(changed);
}

std::vector<MatchFact> describe_match_metadata(const Table& table) {
  const MatchMetadata& match = table.match;
  std::vector<MatchFact> facts;
  const auto add = [&](const char* key, const std::string& value) {
    if (value.empty()) return;
    const auto origin = match.origins.find(key);
    facts.push_back({key, value, origin == match.origins.end() ? "metadata" : origin->second});
  };
  std::vector<std::string> errors = match.error_columns;
  errors.push_back(match.error_angle);

  add("position", match.lon.empty() ? column_list({match.x, match.y, match.z})
                                    : column_list({match.lon, match.lat}));
  add("frame", match.frame);
  add("equinox", number_or(match.equinox));
  add("sigma", number_or(match.sigma, column_list(errors)));
  if (match.error_scale != 1) add("sigma_scale", number_or(match.error_scale));
  add("epoch", number_or(match.epoch, match.epoch_column));
  const bool motion_refused = match.pm_lon.empty() && match.origins.contains("motion");
  add("motion", motion_refused ? "none" : column_list({match.pm_lon, match.pm_lat}));
  add("motion_error", column_list({match.pm_lon_error, match.pm_lat_error}));
  add("density", number_or(match.density, match.density_column));
  if (table.row_count) add("rows", std::to_string(*table.row_count));
  add("coverage", match.coverage);
  return facts;
}

}  // namespace adql
