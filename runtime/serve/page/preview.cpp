#include "runtime/serve/page/preview.h"

#include <algorithm>
#include <array>

#include "compiler/geometry/sphere.h"
#include "runtime/rows/batches.h"
#include "runtime/rows/reservoir.h"
#include "runtime/tables/common/cells.h"
#include "schema/match_metadata.h"
#include "schema/units.h"

namespace adql::serve {
namespace {

constexpr std::size_t most_shown_rows = 500;
constexpr std::size_t most_counted_rows = 1'000'000;
constexpr std::size_t most_drawn_rows = 5000;

/// A uniform random sample of a result's positions, in degrees.
class SkySample {
 public:
  explicit SkySample(Table table) {
    discover_match_metadata(table);
    for (const std::string& name : {table.match.lon, table.match.lat}) {
      const auto column = std::ranges::find(table.columns, name, &Column::name);
      if (column == table.columns.end()) continue;
      const std::string unit = column->unit.empty() ? "deg" : column->unit;
      if (const std::optional<double> degrees = degrees_in(unit))
        axes_.push_back(
            {static_cast<std::size_t>(column - table.columns.begin()), name, unit, *degrees});
    }
  }

  void add(const Batch& batch) {
    if (axes_.size() < 2) return;
    const std::vector<double> lons = numbers_of(batch.columns[axes_[0].place], batch.rows);
    const std::vector<double> lats = numbers_of(batch.columns[axes_[1].place], batch.rows);
    for (std::size_t i = 0; i < batch.rows; ++i) {
      const std::array point{lons[i] * axes_[0].degrees, lats[i] * axes_[1].degrees};
      if (geometry::is_sky_position(point[0], point[1])) points_.add(point);
    }
  }

  Json json() const {
    if (points_.seen() == 0) return nullptr;
    Json axes;
    for (const Axis& axis : axes_)
      axes.push_back({{"name", axis.name}, {"unit", axis.unit}, {"degrees", axis.degrees}});
    return {{"axes", axes}, {"count", points_.seen()}, {"points", points_.items()}};
  }

 private:
  struct Axis {
    std::size_t place;
    std::string name, unit;
    double degrees;  ///< In one of its unit.
  };

  std::vector<Axis> axes_;
  Reservoir<std::array<double, 2>> points_{most_drawn_rows};
};

/// Cells are text, since JavaScript would round a 64-bit integer.
Json cells_as_text(const Row& row, const std::vector<Column>& columns) {
  Json cells = Json::array();
  for (std::size_t i = 0; i < row.size(); ++i) {
    std::string text;
    append_cell(text, row[i], columns[i].type);
    cells.push_back(is_null(row[i]) ? Json() : Json(text));
  }
  return cells;
}

}  // namespace

Json preview_of(RowReader& rows) {
  Json shown = Json::array();
  SkySample sky(rows.table());
  std::size_t count = 0;
  bool has_more = false;
  Row row;
  for (Batch batch; !has_more && rows.next_batch(batch); count += batch.rows) {
    has_more = count + batch.rows > most_counted_rows;
    if (has_more) batch.rows = most_counted_rows - count;
    for (std::size_t i = 0; i < batch.rows && shown.size() < most_shown_rows; ++i) {
      batch.get(i, row);
      shown.push_back(cells_as_text(row, rows.table().columns));
    }
    sky.add(batch);
  }
  return {{"rows", shown}, {"count", count}, {"more", has_more}, {"sky", sky.json()}};
}

}  // namespace adql::serve
