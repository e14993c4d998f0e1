#include "runtime/tables/hats/writer.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <filesystem>
#include <numeric>
#include <regex>

#include "adql/schema/metadata.h"
#include "base/text.h"
#include "compiler/geometry/sphere.h"
#include "plan/tiles/tiling.h"
#include "runtime/io/draft_folder.h"
#include "runtime/io/parallel.h"
#include "runtime/rows/spool.h"
#include "runtime/tables/hats/catalogue.h"
#include "runtime/tables/hats/layout.h"
#include "runtime/tables/hats/properties.h"
#include "runtime/tables/parquet/parquet.h"
#include "runtime/tables/parquet/summary.h"
#include "schema/units.h"

namespace adql::hats {
namespace {

namespace fs = std::filesystem;
using healpix::Cell;

constexpr const char* index_name = "_healpix_29";
constexpr const char* builder = "adqlc";
constexpr double margin_arcseconds = 10;

struct PositionPlaces {
  std::size_t lon, lat;
};

/// The position that the table states, or else the first that its columns show.
PositionPlaces find_position(const Table& whole) {
  const auto is_stated = [&](const std::string& name) {
    return std::ranges::count(whole.columns, name, &Column::name) > 0;
  };
  const bool has_stated = is_stated(whole.match.lon) && is_stated(whole.match.lat);
  Table table;
  for (const Column& column : whole.columns) {
    table.columns.push_back(column);
    if (!is_numeric(column.type)) continue;
    table.match = has_stated ? whole.match : MatchMetadata();
    if (!has_stated) discover_match_metadata(table);
    const auto lon = std::ranges::find(table.columns, table.match.lon, &Column::name);
    const auto lat = std::ranges::find(table.columns, table.match.lat, &Column::name);
    if (lon == table.columns.end() || lat == table.columns.end()) continue;
    const std::string& frame = table.match.frame;
    const auto is_in_degrees = [](const Column& angle) {
      return angle.unit.empty() || degrees_in(angle.unit) == 1.0;
    };
    if ((frame.empty() || frame == "ICRS" || frame == "FK5") &&
        table.match.equinox.value_or(2000) == 2000 && is_in_degrees(*lon) && is_in_degrees(*lat)) {
      return {static_cast<std::size_t>(lon - table.columns.begin()),
              static_cast<std::size_t>(lat - table.columns.begin())};
    }
    lon->type = lat->type = Type::Text;  // So that a later pair is found.
  }
  throw Error("cannot-write-hats"_code, "the result has no equatorial position in degrees",
              "select one AS ra and AS dec");
}

bool is_replaceable(const std::string& folder) {
  static const std::regex own(
      R"(((collection|hats)\.)?properties|partition_info\.csv|_(common_)?metadata|)"
      R"(dataset|margin|Norder=\d+|Dir=\d+|Npix=\d+\.parquet)");
  if (!fs::is_directory(folder)) return !fs::exists(folder);
  if (fs::is_empty(folder)) return true;
  return read_properties(folder + "/hats.properties").value_or(Properties())["hats_builder"] ==
             builder &&
         std::ranges::all_of(fs::recursive_directory_iterator(folder),
                             [](const fs::directory_entry& entry) {
                               return std::regex_match(entry.path().filename().string(), own);
                             });
}

/// The rows of a spool, in the order of its last column.
void write_sorted(const Spool& spool, TableWriter& writer) {
  const std::unique_ptr<RowReader> reader = spool.read();
  BatchBuilder builder(reader->table().columns);
  std::vector<std::uint32_t> rows;
  for (Batch batch; reader->next_batch(batch);) {
    rows.resize(batch.rows);
    std::iota(rows.begin(), rows.end(), 0);
    builder.add(batch, rows);
  }
  const Batch all = builder.finish();
  std::vector<std::pair<std::int64_t, std::uint32_t>> order(all.rows);
  for (std::uint32_t i = 0; i < all.rows; ++i)
    order[i] = {all.columns.back().cells<std::int64_t>()[i], i};
  std::ranges::sort(order);
  for (std::size_t first = 0; first < all.rows; first += rows.size()) {
    rows.resize(std::min<std::size_t>(all.rows - first, 8192));
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = order[first + i].second;
    writer.write_batch(rows_at(all, rows));
  }
  writer.finish();
}

class CatalogueWriter final : public TableWriter {
 public:
  CatalogueWriter(const std::string& folder, const Table& table, const Resources& resources)
      : folder_(folder),
        resources_(resources),
        position_(find_position(table)),
        pending_(table.columns),
        table_(table),
        draft_(folder) {
    // An input's own index would be of its position, which need not be this one.
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
      if (!to_lower(table.columns[i].name).starts_with(index_name)) kept_.push_back(i);
    }
    table_.columns.clear();
    for (const std::size_t i : kept_) table_.columns.push_back(table.columns[i]);
    for (std::size_t* place : {&position_.lon, &position_.lat})
      *place = static_cast<std::size_t>(std::ranges::find(kept_, *place) - kept_.begin());
    table_.columns.push_back({.name = index_name, .type = Type::BigInt, .ucd = "pos.healpix"});
    name_columns(table_.columns);
    rows_.emplace(table_, std::min<std::uint64_t>(resources.memory_limit() / 8, 256U << 20U));
  }

  void write(const Row& row) override {
    pending_.add(row);
    if (pending_.is_full()) keep(pending_.finish());
  }

  void write_batch(const Batch& batch) override {
    keep(pending_.finish());
    keep(batch);
  }

  void finish() override {
    keep(pending_.finish());
    const std::vector<Cell> cells = layout_.cells(most_rows());
    std::vector<Spool> spools = sort_rows(cells);
    std::string name = fs::path(folder_ + "/").parent_path().filename();
    Properties shared{
        {"obs_collection", name},
        {"hats_builder", builder},
        {"hats_version", "v1.0"},
        {"hats_creation_date", fmt::format("{:%FT%H:%M}UTC", fmt::gmtime(std::time(nullptr)))}};
    write_dataset("", cells, std::span(spools).first(cells.size()), shared,
                  {{"dataproduct_type", "object"}});
    write_dataset("margin/", cells, std::span(spools).last(cells.size()), shared,
                  {{"dataproduct_type", "margin"},
                   {"obs_collection", name + "_margin"},
                   {"hats_primary_table_url", ".."},
                   {"hats_margin_threshold", fmt::format("{}", margin_arcseconds)}});
    shared.insert(
        {{"hats_primary_table_url", "."}, {"all_margins", "margin"}, {"default_margin", "margin"}});
    write_file("collection.properties", spell_properties(shared));
    check_writable(folder_, table_);
    draft_.finish();
  }

 private:
  /// Adds each row's cell to it.
  void keep(const Batch& given) {
    if (given.rows == 0) return;
    Batch batch{given.rows};
    for (const std::size_t i : kept_) batch.columns.push_back(given.columns[i]);
    const std::vector<double> lons = numbers_of(batch.columns[position_.lon], batch.rows);
    const std::vector<double> lats = numbers_of(batch.columns[position_.lat], batch.rows);
    ArrayBuilder cells(Type::BigInt);
    for (std::size_t i = 0; i < batch.rows; ++i) {
      if (!geometry::is_sky_position(lons[i], lats[i])) refuse_row(i);
      const std::int64_t cell = healpix::cell_at({lons[i], lats[i]}, healpix::deepest_order).index;
      cells.add_number(cell);
      layout_.count(cell);
    }
    batch.columns.push_back(cells.finish());
    bytes_ += size_in_bytes(batch);
    rows_->add(std::move(batch));
  }

  [[noreturn]] void refuse_row(std::size_t row) const {
    const std::string& lat = table_.columns[position_.lat].name;
    throw Error("cannot-write-hats"_code,
                fmt::format("row {} has no position in {} and {}, and so belongs to no partition",
                            static_cast<std::size_t>(rows_->size()) + row + 1,
                            table_.columns[position_.lon].name, lat),
                "leave such rows out with WHERE, or write Parquet");
  }

  /// Each thread sorts a partition in memory.
  std::int64_t most_rows() const {
    if (resources_.partition_rows > 0) return resources_.partition_rows;
    const std::uint64_t room = std::min<std::uint64_t>(
        resources_.memory_limit() / resources_.thread_count() / 4, 512U << 20U);
    const std::uint64_t row_bytes = bytes_ / static_cast<std::uint64_t>(rows_->size() + 1) + 16;
    return static_cast<std::int64_t>(std::min<std::uint64_t>(room / row_bytes + 1, 1'000'000));
  }

  /// Gives the rows of each cell, and then those of each cell's margin.
  std::vector<Spool> sort_rows(const std::vector<Cell>& cells) {
    std::vector<Tile> tiles;
    tiles.reserve(cells.size());
    for (const Cell& cell : cells) tiles.push_back({fmt::format("{}/{}", cell.order, cell.index)});
    const tiles::TileMap map(tiles);
    SpoolSorter sorter(table_, 2 * cells.size());
    std::vector<SpoolSorter::Route> routes;
    std::vector<std::size_t> near;
    const std::unique_ptr<RowReader> reader = std::exchange(rows_, std::nullopt)->read();
    for (Batch batch; reader->next_batch(batch); routes.clear()) {
      const std::vector<double> lons = numbers_of(batch.columns[position_.lon], batch.rows);
      const std::vector<double> lats = numbers_of(batch.columns[position_.lat], batch.rows);
      for (std::uint32_t i = 0; i < batch.rows; ++i) {
        const std::int64_t index = batch.columns.back().cells<std::int64_t>()[i];
        map.find_near({lons[i], lats[i]}, margin_arcseconds / 3600, near);
        for (const std::size_t tile : near) {
          const bool is_home = cells[tile].first() <= index && index < cells[tile].end();
          routes.push_back({is_home ? tile : cells.size() + tile, i});
        }
      }
      sorter.add(batch, routes);
    }
    std::vector<Spool> spools;
    for (std::size_t i = 0; i < 2 * cells.size(); ++i) spools.push_back(sorter.take(i));
    return spools;
  }

  void write_dataset(const std::string& prefix, const std::vector<Cell>& cells,
                     std::span<const Spool> spools, Properties shared, Properties properties) {
    const auto path_of = [&](std::size_t i) {
      return draft_.path_for(prefix + "dataset/" + Dataset().name_of(cells[i]));
    };
    for_each_in_parallel(cells.size(), resources_.thread_count(), [&](std::size_t i) {
      if (spools[i].size() > 0)
        write_sorted(spools[i], *write_parquet(open_sink(path_of(i)), table_));
    });
    const auto on_disk = [](const std::string& path) {
      return as_disk_file(*open_source(path), path);
    };
    parquet::Summary summary;
    std::string list = "Norder,Npix\n";
    std::int64_t rows = 0;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (spools[i].size() == 0) continue;
      summary.add(*on_disk(path_of(i)), Dataset().name_of(cells[i]), spools[i].size());
      list += fmt::format("{},{}\n", cells[i].order, cells[i].index);
      rows += spools[i].size();
    }
    const std::string schema = draft_.path_for(prefix + "dataset/_common_metadata");
    write_parquet(open_sink(schema), table_)->finish();
    write_file(prefix + "dataset/_metadata", summary.finish(*on_disk(schema)));
    write_file(prefix + "partition_info.csv", list);
    properties.merge(shared);
    properties.insert({{"hats_nrows", std::to_string(rows)},
                       {"hats_col_ra", table_.columns[position_.lon].name},
                       {"hats_col_dec", table_.columns[position_.lat].name},
                       {"hats_col_healpix", index_name},
                       {"hats_col_healpix_order", "29"},
                       {"hats_npix_suffix", Dataset().suffix}});
    for (const char* name : {"hats.properties", "properties"})
      write_file(prefix + name, spell_properties(properties));
  }

  void write_file(const std::string& name, std::string_view bytes) const {
    const std::unique_ptr<ByteSink> sink = open_sink(draft_.path_for(name));
    sink->write(bytes);
    sink->close();
  }

  std::string folder_;
  Resources resources_;
  PositionPlaces position_;
  BatchBuilder pending_;
  Table table_;                    ///< As it is stored.
  std::vector<std::size_t> kept_;  ///< Where the caller's rows have its columns.
  DraftFolder draft_;
  Layout layout_;
  std::optional<Spool> rows_;
  std::uint64_t bytes_ = 0;
};

}  // namespace

void check_writable(const std::string& folder, const Table& table) {
  find_position(table);
  if (folder == "-")
    throw Error("cannot-write-hats"_code, "a HATS catalogue is a folder", "name it with -o DIR");
  try {
    if (is_replaceable(folder)) return;
  } catch (const fs::filesystem_error& error) {
    throw Error("write-failed"_code,
                fmt::format("cannot write {}: {}", folder, error.code().message()));
  }
  throw Error(
      "cannot-write-hats"_code,
      fmt::format("{} is there already, and is not just a catalogue that adqlc wrote", folder),
      "remove it, or choose another name");
}

std::unique_ptr<TableWriter> write_catalogue(const std::string& folder, const Table& table,
                                             const Resources& resources) {
  return std::make_unique<CatalogueWriter>(folder, table, resources);
}

}  // namespace adql::hats
