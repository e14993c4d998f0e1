#include "runtime/tables/hats/catalogue.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "adql/schema/metadata.h"
#include "base/text.h"
#include "plan/endpoint.h"
#include "runtime/io/bytes.h"
#include "runtime/tables/common/cells.h"
#include "runtime/tables/common/locations.h"
#include "runtime/tables/csv/csv.h"
#include "runtime/tables/hats/properties.h"
#include "runtime/tables/parquet/parquet.h"

namespace adql::hats {
namespace {

using healpix::Cell;

[[noreturn]] void refuse_catalogue(const std::string& location, const std::string& fault,
                                   const std::string& hint = {}) {
  throw Error::in_file("bad-catalogue"_code, displayed_location(location), 0, fault, hint);
}

std::string property(const Properties& properties, const std::string& key) {
  const auto found = properties.find(key);
  return found == properties.end() ? "" : found->second;
}

/// Older catalogues have only the second name. So may a folder that is no catalogue at all.
std::optional<Properties> catalogue_properties(const std::string& location) {
  if (std::optional<Properties> properties = read_properties(location + "/hats.properties")) {
    if (properties->contains("hats_nrows")) return properties;
    // Some servers give the same table for any path below its own.
    const auto is_of_hats = [](const auto& entry) { return entry.first.starts_with("hats_"); };
    if (Endpoint(location).kind == Endpoint::Kind::Web &&
        std::ranges::none_of(*properties, is_of_hats))
      return std::nullopt;
    refuse_catalogue(location + "/hats.properties", "it lacks hats_nrows");
  }
  const std::optional<Properties> properties = read_properties(location + "/properties");
  return properties && properties->contains("hats_nrows") ? properties : std::nullopt;
}

/// Where a collection's member is. One on the web cannot name a path of this machine.
std::string member_location(const std::string& collection, std::string member) {
  while (member.ends_with('/')) member.pop_back();
  if (member == ".") return collection;
  const bool is_whole = Endpoint(member).kind == Endpoint::Kind::Web ||
                        (member.starts_with('/') && Endpoint(collection).is_local());
  return is_whole ? member : collection + "/" + member;
}

std::optional<std::size_t> find_column(const Table& table, const std::string& name) {
  auto found = std::ranges::find(table.columns, name, &Column::name);
  if (found == table.columns.end()) {
    found = std::ranges::find_if(table.columns, [&](const Column& column) {
      return equal_ignoring_case(column.name, name);
    });
  }
  if (found == table.columns.end()) return std::nullopt;
  return static_cast<std::size_t>(found - table.columns.begin());
}

bool is_cell(std::int64_t order, std::int64_t number) {
  return order >= 0 && order <= healpix::deepest_order && number >= 0 &&
         number < std::int64_t{12} << (2 * order);
}

std::vector<Cell> read_cells(const std::string& location) {
  const TableBytes list{open_source(location), displayed_location(location)};
  const std::unique_ptr<TableReader> rows = read_csv(*list.as_file(), list);
  const std::optional<std::size_t> orders = find_column(rows->table(), "Norder");
  const std::optional<std::size_t> numbers = find_column(rows->table(), "Npix");
  if (!orders || !numbers) refuse_catalogue(location, "it needs the columns Norder and Npix");
  std::vector<Cell> cells;
  for (Row row; rows->next(row);) {
    const auto* order = std::get_if<std::int64_t>(&row[*orders]);
    const auto* number = std::get_if<std::int64_t>(&row[*numbers]);
    if (order == nullptr || number == nullptr || !is_cell(*order, *number))
      refuse_catalogue(location, fmt::format("row {} is no HEALPix cell", cells.size() + 1));
    cells.push_back({static_cast<int>(*order), *number});
  }
  std::ranges::sort(cells, {}, &Cell::first);
  const auto overlap = std::ranges::adjacent_find(
      cells, [](const Cell& a, const Cell& b) { return a.end() > b.first(); });
  if (overlap == cells.end()) return cells;
  refuse_catalogue(location, fmt::format("the partitions {}/{} and {}/{} overlap", overlap[0].order,
                                         overlap[0].index, overlap[1].order, overlap[1].index));
}

/// A list that was cut short would otherwise lose rows in silence.
void refuse_unlisted_partitions(const Dataset& dataset) {
  namespace fs = std::filesystem;
  std::error_code failure;
  for (fs::recursive_directory_iterator entry(
           dataset.location + "/dataset", fs::directory_options::follow_directory_symlink, failure);
       !failure && entry != fs::end(entry); entry.increment(failure)) {
    if (entry.depth() < 2) continue;
    entry.disable_recursion_pending();
    const auto number_in = [](const fs::path& path) {
      const std::string name = path.stem();
      return parse_integer(name.substr(name.find('=') + 1)).value_or(-1);
    };
    const std::int64_t order = number_in(entry->path().parent_path().parent_path());
    const Cell cell{static_cast<int>(order), number_in(entry->path())};
    if (!is_cell(order, cell.index) || dataset.has(cell) ||
        !(entry->path().string() + (dataset.suffix == "/" ? "/" : ""))
             .ends_with(dataset.name_of(cell)))
      continue;
    refuse_catalogue(entry->path(), "this partition is not in partition_info.csv",
                     "copy that list again, or remove the partition");
  }
}

Dataset read_dataset(const std::string& location, const Properties& properties) {
  Dataset dataset{.location = location, .cells = read_cells(location + "/partition_info.csv")};
  if (properties.contains("hats_npix_suffix")) dataset.suffix = properties.at("hats_npix_suffix");
  if (dataset.suffix == "/" && dataset.is_remote()) {
    refuse_catalogue(location, "its partitions are folders, which a web server cannot list",
                     "copy it to disk");
  }
  if (!dataset.is_remote()) refuse_unlisted_partitions(dataset);
  dataset.row_check =
      std::make_shared<RowCheck>(location, dataset.cells.size(),
                                 parse_integer(property(properties, "hats_nrows")).value_or(0));
  return dataset;
}

void read_columns(Catalogue& catalogue, const ReadOptions& options) {
  const std::string folder = catalogue.partitions.location + "/dataset/";
  for (const char* name : {"_common_metadata", "_metadata"}) {
    std::unique_ptr<ByteSource> bytes = open_source_if_any(folder + name);
    if (!bytes) continue;
    const auto schema =
        read_parquet({std::move(bytes), displayed_location(folder + name), {.warn = options.warn}});
    catalogue.table = schema->table();
    catalogue.layout = schema->parquet_scan()->parts.at(0);
    return;
  }
  refuse_catalogue(folder + "_common_metadata", "the file that lists the columns is missing");
}

void find_positions(Catalogue& catalogue, const Properties& properties) {
  Table& table = catalogue.table;
  const auto number_column = [&](const char* key) {
    const std::optional<std::size_t> place = find_column(table, property(properties, key));
    if (place && is_numeric(table.columns[*place].type)) return *place;
    refuse_catalogue(
        catalogue.partitions.location,
        fmt::format("its {}, '{}', is no column of numbers", key, property(properties, key)));
  };
  catalogue.lon = number_column("hats_col_ra");
  catalogue.lat = number_column("hats_col_dec");
  const std::string& lon = table.columns[catalogue.lon].name;
  const std::string& lat = table.columns[catalogue.lat].name;
  if (table.match.lon != lon || table.match.lat != lat) {
    table.match = {.lon = lon, .lat = lat, .origins = {{"position", "HATS properties"}}};
    discover_match_metadata(table);
  }
  const bool is_named = property(properties, "hats_col_healpix_order") == "29";
  const std::optional<std::size_t> index =
      find_column(table, is_named ? property(properties, "hats_col_healpix") : "_healpix_29");
  if (index && is_integer(table.columns[*index].type)) catalogue.index = index;
}

/// A URL that names a table file or has a query is not asked for the files of a catalogue.
bool may_be_catalogue(const std::string& location) {
  std::error_code ignored;
  if (Endpoint(location).kind != Endpoint::Kind::Web)
    return std::filesystem::is_directory(location, ignored);
  return location.find('?') == std::string::npos &&
         format_of_path(location).value_or(TableFormat::Hats) == TableFormat::Hats;
}

}  // namespace

bool Dataset::is_remote() const {
  return Endpoint(location).kind == Endpoint::Kind::Web;
}

std::vector<Cell> Dataset::cells_in(const Moc& region) const {
  std::vector<Cell> found;
  auto next = cells.begin();
  for (const auto& [first, end] : region.ranges()) {
    next = std::ranges::upper_bound(next, cells.end(), first, {}, &Cell::end);
    for (; next != cells.end() && next->first() < end; ++next) found.push_back(*next);
  }
  return found;
}

bool Dataset::has(const Cell& cell) const {
  const auto found = std::ranges::lower_bound(cells, cell.first(), {}, &Cell::first);
  return found != cells.end() && found->order == cell.order && found->index == cell.index;
}

std::string Dataset::name_of(const Cell& cell) const {
  return fmt::format("Norder={}/Dir={}/Npix={}{}", cell.order, cell.index / 10'000 * 10'000,
                     cell.index, suffix);
}

std::vector<std::string> Dataset::files_of(const Cell& cell) const {
  const std::string path = location + "/dataset/" + name_of(cell);
  if (is_remote()) return {path};
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored))
    refuse_catalogue(path, "this partition is in partition_info.csv, but is missing");
  return list_table_files(path);
}

std::size_t Catalogue::place_of(const std::string& column) const {
  if (const std::optional<std::size_t> place = find_column(table, column)) return *place;
  refuse_catalogue(partitions.location, "it has no column " + column);
}

std::optional<Dataset> Catalogue::margin_for(double width) const {
  std::map<double, std::pair<std::string, Properties>> by_width;
  for (const std::string& location : margins) {
    // People copy a catalogue without its margins, and the neighbours then serve.
    const Properties stated = catalogue_properties(location).value_or(Properties());
    if (const auto arcseconds = parse_double(property(stated, "hats_margin_threshold")))
      by_width[*arcseconds / 3600] = {location, stated};
  }
  const auto found = by_width.lower_bound(width);
  if (found == by_width.end()) return std::nullopt;
  Dataset margin = read_dataset(found->second.first, found->second.second);
  margin.is_margin = true;
  return margin;
}

std::shared_ptr<const Catalogue> find_catalogue(const std::string& given,
                                                const ReadOptions& options) {
  std::string location = given;
  while (location.size() > 1 && location.ends_with('/')) location.pop_back();
  if (!may_be_catalogue(location)) return nullptr;
  const auto catalogue = std::make_shared<Catalogue>();
  const Properties collection =
      read_properties(location + "/collection.properties").value_or(Properties());
  std::istringstream margins(
      replace_all(replace_all(property(collection, "all_margins"), ",", " "), ";", " "));
  for (std::string name; margins >> name;)
    catalogue->margins.push_back(member_location(location, name));
  const std::string main = property(collection, "hats_primary_table_url");
  if (!main.empty()) location = member_location(location, main);

  const std::optional<Properties> properties = catalogue_properties(location);
  if (!properties && main.empty()) return nullptr;
  if (!properties) refuse_catalogue(location, "the collection's main catalogue is not here");
  const std::string kind = to_lower(property(*properties, "dataproduct_type"));
  if (kind == "margin" || kind == "index" || kind == "association") {
    refuse_catalogue(location, fmt::format("this is the {} of a catalogue", kind),
                     "name the catalogue itself, or its collection");
  }
  catalogue->partitions = read_dataset(location, *properties);
  catalogue->properties = spell_properties(*properties);
  read_columns(*catalogue, options);
  catalogue->table.row_count = parse_integer(property(*properties, "hats_nrows"));
  if (catalogue->table.description.empty())
    catalogue->table.description = property(*properties, "obs_title");
  find_positions(*catalogue, *properties);
  return catalogue;
}

}  // namespace adql::hats
