#include "runtime/executor/storable.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "adql/schema/metadata.h"
#include "schema/match_metadata.h"
#include "schema/units.h"

namespace adql {
namespace {

void check_unit_kept(const Column& column, const MatchMetadata& read) {
  const auto is_among = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, column.name) > 0;
  };
  const bool is_rate = is_among({read.pm_lon, read.pm_lat, read.pm_lon_error, read.pm_lat_error});
  if (!is_rate && !is_among({read.lon, read.lat})) return;
  const char* assumed = is_rate ? "mas/yr" : "deg";
  const auto factor = is_rate ? conversion_factor(column.unit, assumed) : degrees_in(column.unit);
  if (std::abs(factor.value_or(1) - 1) < 1e-9) return;
  throw Error("unit-not-stored"_code,
              fmt::format("{} is in {}, but a database keeps no units, so it would be read as {}",
                          column.name, column.unit, assumed),
              fmt::format("select IN_UNIT({0}, '{1}') AS {0}", column.name, assumed));
}

void check_frame_kept(const Column& column, const MatchMetadata& read) {
  // A position with no frame is taken for either of these.
  const auto or_none = [](const std::string& frame) {
    return frame == "ICRS" || frame == "FK5" ? "" : frame;
  };
  if (column.name != read.lon || column.frame.empty() ||
      or_none(column.frame) == or_none(read.frame))
    return;
  throw Error("unit-not-stored"_code,
              fmt::format("{} is in the frame {}, but a database keeps no frames", column.name,
                          column.frame),
              "write a VOTable, FITS or ECSV file; or rename the coordinates with AS, and give "
              "--position and --match TABLE.frame when you read them");
}

}  // namespace

void check_storable(const std::vector<Column>& columns) {
  Table described{.columns = columns};
  Table bare;
  for (const Column& column : columns) bare.columns.push_back({column.name, column.type});
  discover_match_metadata(described);
  discover_match_metadata(bare);
  const MatchMetadata& read = bare.match;
  for (const Column& column : columns) {
    check_unit_kept(column, read);
    check_frame_kept(column, read);
  }
  if (described.match.pm_lon.empty() || !read.pm_lon.empty() || read.lon.empty()) return;
  throw Error("unit-not-stored"_code,
              fmt::format("a database keeps no UCDs, so {} would not be known as a proper motion",
                          described.match.pm_lon),
              "select the motions AS pmra and pmdec, in mas/yr, and their epoch AS ref_epoch");
}

}  // namespace adql
