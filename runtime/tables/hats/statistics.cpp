#include "runtime/tables/hats/statistics.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "base/text.h"
#include "plan/tiles/edits.h"
#include "runtime/rows/batches.h"
#include "runtime/tables/hats/scan.h"
#include "runtime/tables/parquet/codec.h"
#include "runtime/tables/parquet/summary.h"

namespace adql::hats {
namespace {

/// 0 if it is missing, which matters only if the query needs it.
double bytes_in(const Dataset& dataset, const healpix::Cell& cell) try {
  double bytes = 0;
  for (const std::string& file : dataset.files_of(cell))
    bytes += static_cast<double>(std::filesystem::file_size(file));
  return bytes;
} catch (const std::exception&) {
  return 0;
}

}  // namespace

tiles::Density density_of(const Catalogue& catalogue, const Moc& region) {
  const Dataset& dataset = catalogue.partitions;
  // Partitions are cut to have about equal rows, which is all that is known of remote ones.
  const auto weight_of = [&](const healpix::Cell& cell) {
    return dataset.is_remote() ? 1 : std::max(bytes_in(dataset, cell), 1.0);
  };
  double total = 0;
  for (const healpix::Cell& cell : dataset.cells) total += weight_of(cell);
  const auto rows = static_cast<double>(catalogue.table.row_count.value_or(0));
  std::vector<tiles::Density::Bin> bins;
  for (const healpix::Cell& cell : dataset.cells_in(region)) {
    dataset.files_of(cell);  // A missing one is found before any work is done.
    bins.push_back({cell, std::max(rows * weight_of(cell) / total, 1.0)});
  }
  return tiles::Density(std::move(bins));
}

ColumnRanges::ColumnRanges(std::shared_ptr<const Catalogue> catalogue, const Resources& resources,
                           const Cancellation& cancellation)
    : catalogue_(std::move(catalogue)), resources_(resources), cancellation_(cancellation) {}

tiles::Interval ColumnRanges::of(std::size_t column) {
  if (const std::optional<tiles::Interval> known = stated(column)) return *known;
  tiles::Interval found{HUGE_VAL, -HUGE_VAL};
  const std::unique_ptr<RowReader> rows =
      read_all({catalogue_, {column}}, resources_, cancellation_);
  for (Batch batch; rows->next_batch(batch);) include_values(found, batch.columns[0], batch.rows);
  return found;
}

/// `_metadata` has copies of all the footers, but may be stale. So it serves only on the web, where
/// each footer would take a request.
std::vector<std::string> ColumnRanges::files_of_footers() {
  const Dataset& dataset = catalogue_->partitions;
  std::vector<std::string> files;
  if (!dataset.is_remote()) {
    for (const healpix::Cell& cell : dataset.cells)
      std::ranges::copy(dataset.files_of(cell), std::back_inserter(files));
    return files;
  }
  const std::string location = dataset.location + "/dataset/_metadata";
  if (const auto bytes = footers_ ? nullptr : open_source_if_any(location))
    footers_ = as_disk_file(*bytes, location);
  if (footers_) files.push_back(footers_->path());
  return files;
}

std::optional<tiles::Interval> ColumnRanges::stated(std::size_t column) {
  const std::vector<std::size_t>& sources = catalogue_->layout.sources[column];
  const std::vector<std::string> files = files_of_footers();
  if (files.empty() || sources.empty()) return std::nullopt;
  try {
    const Row row = parquet::Codec::instance().connect().select(fmt::format(
        "SELECT min(low), max(high), "
        "sum(CASE WHEN NOT isnan(low + high) OR stats_null_count = num_values THEN num_values END)"
        "::BIGINT FROM (SELECT *, TRY_CAST(stats_min_value AS DOUBLE) AS low, "
        "TRY_CAST(stats_max_value AS DOUBLE) AS high FROM parquet_metadata({})) "
        "WHERE path_in_schema = {}",
        duck::list_in_sql(files), quoted_text(catalogue_->layout.stored[sources[0]].first)))[0];
    if (row[2] != Value(catalogue_->table.row_count.value_or(-1))) return std::nullopt;
    return tiles::Interval{nearest_double(row[0]).value_or(HUGE_VAL),
                           nearest_double(row[1]).value_or(-HUGE_VAL)};
  } catch (const EngineError&) {
    return std::nullopt;  // It is damaged, but the rows can do without it.
  }
}

void include_values(tiles::Interval& interval, const Array& cells, std::size_t rows) {
  for (const double number : numbers_of(cells, rows))
    interval = {std::fmin(interval.low, number), std::fmax(interval.high, number)};
}

std::string fingerprint_of(const Catalogue& catalogue) {
  const Dataset& dataset = catalogue.partitions;
  std::string hashes = catalogue.properties;
  for (const healpix::Cell& cell : dataset.cells) {
    hashes += dataset.name_of(cell);
    if (dataset.is_remote()) continue;
    for (const std::string& file : dataset.files_of(cell))
      hashes += std::to_string(
          tiles::stable_hash(parquet::ending_of(*as_disk_file(*open_source(file), file))));
  }
  return fmt::format("{:016x}", tiles::stable_hash(hashes));
}

}  // namespace adql::hats
