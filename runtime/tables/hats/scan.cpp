#include "runtime/tables/hats/scan.h"

#include <utility>

#include "runtime/rows/batches.h"
#include "runtime/rows/concatenate.h"
#include "runtime/tables/common/format.h"
#include "runtime/tables/hats/partition.h"

namespace adql::hats {
namespace {

class CatalogueReader final : public BatchReader<TableReader> {
 public:
  CatalogueReader(std::shared_ptr<const Catalogue> catalogue, const Resources& resources)
      : catalogue_(std::move(catalogue)), resources_(resources), wanted_(all_columns(table())) {}

  const Table& table() const override { return catalogue_->table; }
  std::shared_ptr<const Catalogue> catalogue() const override { return catalogue_; }

  void want_only(const std::vector<std::size_t>& columns) override {
    wanted_ = columns.empty() ? std::vector{catalogue_->lon} : columns;
  }

  bool next_batch(Batch& batch) override {
    if (!rows_) rows_ = read_all({catalogue_, wanted_}, resources_, never_);
    Batch decoded;
    if (!rows_->next_batch(decoded)) return false;
    batch = {decoded.rows, std::vector<Array>(table().columns.size())};
    for (std::size_t i = 0; i < wanted_.size(); ++i) batch.columns[wanted_[i]] = decoded.columns[i];
    return true;
  }

 private:
  std::shared_ptr<const Catalogue> catalogue_;
  Resources resources_;
  std::vector<std::size_t> wanted_;
  Cancellation never_;
  std::unique_ptr<RowReader> rows_;
};

std::vector<PartitionFile> files_to_read(const Dataset& dataset, const healpix::Cell& cell,
                                         const Moc& region) {
  const Moc bounds = dataset.is_margin ? ~Moc() : Moc(std::vector{cell});
  const Moc wanted = region & bounds;
  std::vector<PartitionFile> files;
  if (wanted == Moc()) return files;
  for (std::string& location : dataset.files_of(cell))
    files.push_back({std::move(location), bounds.ranges()[0], wanted, dataset.row_check});
  dataset.row_check->expect(cell, files.size());
  return files;
}

}  // namespace

Table Scan::table() const {
  Table table;
  for (const std::size_t place : columns) table.columns.push_back(catalogue->table.columns[place]);
  return table;
}

std::optional<ParquetScan> Scan::files() const {
  const Dataset& dataset = catalogue->partitions;
  if (dataset.is_remote()) return std::nullopt;
  ParquetScan::Part part = catalogue->layout;
  part.paths.clear();
  for (const healpix::Cell& cell : dataset.cells_in(selection.region)) {
    for (const PartitionFile& file : files_to_read(dataset, cell, ~Moc())) {
      check_partition(*this, file);
      part.paths.push_back(file.location);
    }
  }
  return part.paths.empty() ? std::nullopt : std::optional(ParquetScan{{part}});
}

std::unique_ptr<RowReader> Scan::read(const Dataset& dataset, const healpix::Cell& cell,
                                      const Moc& region, const Cancellation& cancellation) const {
  const std::vector<PartitionFile> files = files_to_read(dataset, cell, region & selection.region);
  const auto open = [files, this](std::size_t i, const Cancellation& own) {
    return read_partition(*this, files[i], own);
  };
  return concatenate(table(), files.size(), open, cancellation);
}

std::unique_ptr<RowReader> read_all(const Scan& scan, const Resources& resources,
                                    const Cancellation& cancellation) {
  const Dataset& dataset = scan.catalogue->partitions;
  const std::vector<healpix::Cell> cells = dataset.cells_in(scan.selection.region);
  for (const healpix::Cell& cell : cells) dataset.files_of(cell);  // Before any row is given.
  const auto open = [shared = std::make_shared<const Scan>(scan), cells, &dataset](
                        std::size_t i, const Cancellation& own) {
    return shared->read(dataset, cells[i], ~Moc(), own);
  };
  return concatenate(scan.table(), cells.size(), open, cancellation, parts_at_once(resources),
                     bytes_ahead(resources));
}

std::unique_ptr<TableReader> open_catalogue(std::shared_ptr<const Catalogue> catalogue,
                                            const Resources& resources) {
  return std::make_unique<CatalogueReader>(std::move(catalogue), resources);
}

}  // namespace adql::hats
