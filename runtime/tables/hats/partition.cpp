#include "runtime/tables/hats/partition.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.h"
#include "compiler/geometry/sphere.h"
#include "runtime/rows/batches.h"
#include "runtime/tables/common/cells.h"
#include "runtime/tables/parquet/codec.h"
#include "runtime/tables/parquet/row_groups.h"

namespace adql::hats {
namespace {

using parquet::Chunk;
using parquet::RowGroup;

class PartitionReader final : public BatchReader<> {
 public:
  PartitionReader(const Scan& scan, PartitionFile wanted, const Cancellation& cancellation)
      : scan_(scan),
        catalogue_(*scan.catalogue),
        table_(scan.table()),
        wanted_(std::move(wanted)),
        cancellation_(cancellation),
        is_filtered_(wanted_.region.overlap(wanted_.bounds) != Moc::Overlap::All),
        columns_(scan.columns) {
    if (is_filtered_ && catalogue_.index) columns_.push_back(*catalogue_.index);
    if (is_filtered_ && !catalogue_.index)
      columns_.insert(columns_.end(), {catalogue_.lon, catalogue_.lat});
  }

  const Table& table() const override { return table_; }

  bool next_batch(Batch& batch) override try {
    if (!file_) open();
    for (;;) {
      cancellation_.check();
      if (!result_ && !start_next_groups()) return false;
      if (!result_->next_batch(batch)) {
        result_.reset();
      } else if (finish(batch)) {
        return true;
      }
    }
  } catch (const Error& error) {
    const std::string& code = error.diagnostic().code;
    if (code != "engine-failed" && code != "bad-stored-value" && code != "overflow") throw;
    const bool lacks_footer =
        std::string_view(error.what()).find("/proc/self") != std::string::npos;
    refuse(!file_ && lacks_footer ? "it is cut short, or is not Parquet" : error.what());
  }

 private:
  [[noreturn]] void refuse(const std::string& fault) const {
    throw Error::in_file("bad-catalogue"_code, displayed_location(wanted_.location), 0,
                         "this partition is damaged: " + fault);
  }

  void open() {
    const auto& groups = file_.emplace(wanted_.location, connection_, cancellation_).groups();
    wanted_.row_check->count(wanted_.location,
                             groups.empty() ? 0 : groups.back().first_row + groups.back().rows);
    if (groups.empty()) return;
    std::string last;
    for (const Chunk& chunk : groups.front().chunks) {
      const std::string name = column_of(chunk.path);
      if (names_.empty() || name != last) names_.push_back(stored_name(name));
      chunk_names_.push_back(names_.back());
      last = name;
    }
    for (const std::size_t column : columns_) {
      for (const std::size_t stored : catalogue_.layout.sources[column]) {
        const std::string name = *needed_.insert(fmt::format("c{}", stored)).first;
        if (std::ranges::count(names_, name) == 0)
          refuse("it has no column " + catalogue_.layout.stored[stored].first);
      }
    }
  }

  std::optional<std::size_t> stored_place(const std::string& name) const {
    const auto& stored = catalogue_.layout.stored;
    const auto found = std::ranges::find(stored, name, [](const auto& one) { return one.first; });
    if (found == stored.end()) return std::nullopt;
    return static_cast<std::size_t>(found - stored.begin());
  }

  std::string column_of(const std::string& path) const {
    return stored_place(path) ? path : path.substr(0, path.find(", "));
  }

  /// What the catalogue's SQL calls the file's next column. Partitions may order them differently.
  std::string stored_name(const std::string& name) const {
    // DuckDB calls `B` beside `b` by the name `B_1`.
    const auto place = stored_place(name) ? stored_place(name) : stored_place(name + "_1");
    return place ? fmt::format("c{}", *place) : fmt::format("other{}", names_.size());
  }

  /// Null unless the column's values are those of one chunk.
  const Chunk* chunk_of(const RowGroup& group, std::size_t column) const {
    const std::vector<std::size_t>& stored = catalogue_.layout.sources[column];
    if (stored.size() != 1 || !is_numeric(catalogue_.table.columns[column].type)) return nullptr;
    const auto found = std::ranges::find(chunk_names_, fmt::format("c{}", stored[0]));
    const auto place = static_cast<std::size_t>(found - chunk_names_.begin());
    return place < group.chunks.size() ? &group.chunks[place] : nullptr;
  }

  /// A row that rounding has put outside its partition, or that has no position, still belongs
  /// here.
  std::int64_t within_bounds(std::int64_t cell) const {
    return std::clamp(cell, wanted_.bounds.first, wanted_.bounds.second - 1);
  }

  bool is_wanted(const RowGroup& group) const {
    for (const auto& [name, limit] : scan_.selection.limits) {
      const Chunk* chunk = chunk_of(group, catalogue_.place_of(name));
      if (chunk != nullptr && !limit.meets({parse_double(chunk->least).value_or(-HUGE_VAL),
                                            parse_double(chunk->greatest).value_or(HUGE_VAL)}))
        return false;
    }
    const Chunk* index = catalogue_.index ? chunk_of(group, *catalogue_.index) : nullptr;
    if (index == nullptr) return group.rows > 0;
    const std::int64_t least = parse_integer(index->least).value_or(0);
    const std::int64_t greatest = parse_integer(index->greatest).value_or(INT64_MAX);
    if (group.rows > 1 && (least > wanted_.bounds.second || greatest < wanted_.bounds.first))
      refuse("its rows lie in another part of the sky");
    const Moc::Range cells(within_bounds(index->nulls == 0 ? least : 0),
                           within_bounds(greatest) + 1);
    return group.rows > 0 && wanted_.region.overlap(cells) != Moc::Overlap::None;
  }

  /// Starts to decode the next run of wanted row groups. Remote ones are fetched one at a time.
  bool start_next_groups() {
    const std::vector<RowGroup>& groups = file_->groups();
    while (next_group_ < groups.size() && !is_wanted(groups[next_group_])) ++next_group_;
    if (next_group_ == groups.size()) return false;
    const RowGroup& first = groups[next_group_++];
    while (!file_->is_remote() && next_group_ < groups.size() && is_wanted(groups[next_group_]))
      ++next_group_;
    const RowGroup& last = groups[next_group_ - 1];

    std::vector<const Chunk*> chunks;
    for (std::size_t i = 0; i < std::min(first.chunks.size(), chunk_names_.size()); ++i) {
      if (needed_.contains(chunk_names_[i])) chunks.push_back(&first.chunks[i]);
    }
    file_->fetch(chunks);
    std::vector<std::string> values;
    values.reserve(columns_.size());
    for (const std::size_t column : columns_) values.push_back(catalogue_.layout.values[column]);
    std::string query =
        fmt::format("SELECT {} FROM read_parquet('{}', hive_partitioning = false) AS file({})",
                    join(values, ", "), file_->path(), join(names_, ", "));
    if (&first != &groups.front() || &last != &groups.back()) {
      query += fmt::format(" WHERE file_row_number BETWEEN {} AND {}", first.first_row,
                           last.first_row + last.rows - 1);
    }
    result_ = connection_.stream(query);
    return true;
  }

  /// Each row's cell of order 29, from the columns that follow the scan's own.
  std::vector<std::int64_t> cells_of(const Batch& batch) const {
    std::vector<std::int64_t> cells(batch.rows);
    if (catalogue_.index) {
      const Array index = converted(batch.columns.back(), batch.rows, Type::BigInt);
      for (std::size_t i = 0; index.layout == Array::Layout::Int64 && i < batch.rows; ++i)
        cells[i] = index.is_null(i) ? 0 : index.cells<std::int64_t>()[i];
      return cells;
    }
    const std::vector<double> lons = numbers_of(batch.columns.end()[-2], batch.rows);
    const std::vector<double> lats = numbers_of(batch.columns.back(), batch.rows);
    for (std::size_t i = 0; i < batch.rows; ++i) {
      if (geometry::is_sky_position(lons[i], lats[i]))
        cells[i] = healpix::cell_at({lons[i], lats[i]}, healpix::deepest_order).index;
    }
    return cells;
  }

  /// Leaves the wanted rows and columns, with the catalogue's types. False if no row is left.
  bool finish(Batch& batch) const {
    if (is_filtered_) {
      std::vector<std::uint32_t> kept;
      std::uint32_t row = 0;
      for (const std::int64_t stated : cells_of(batch)) {
        const std::int64_t cell = within_bounds(stated);
        if (wanted_.region.overlap(Moc::Range(cell, cell + 1)) != Moc::Overlap::None)
          kept.push_back(row);
        ++row;
      }
      batch.columns.resize(scan_.columns.size());
      if (kept.size() < batch.rows) batch = rows_at(batch, kept);
    }
    for (std::size_t i = 0; i < batch.columns.size(); ++i) {
      const Column& column = table_.columns[i];
      if (layout_of(column.type) == Array::Layout::Values) continue;
      batch.columns[i] = converted(batch.columns[i], batch.rows, column.type);
      if (batch.columns[i].layout == Array::Layout::Values)
        refuse(fmt::format("its column {} is not of type {}", column.name, to_string(column.type)));
    }
    return batch.rows > 0;
  }

  const Scan& scan_;
  const Catalogue& catalogue_;
  Table table_;
  PartitionFile wanted_;
  const Cancellation& cancellation_;
  bool is_filtered_;
  std::vector<std::size_t> columns_;  ///< The scan's, and then any that place the rows.
  duck::Connection connection_ = parquet::Codec::instance().connect();
  std::optional<parquet::RowGroupFile> file_;
  // These are names in the catalogue's SQL.
  std::vector<std::string> names_;        ///< For each of the file's columns.
  std::vector<std::string> chunk_names_;  ///< For each chunk of a row group.
  std::set<std::string> needed_;
  std::size_t next_group_ = 0;
  std::unique_ptr<duck::Result> result_;
};

}  // namespace

std::unique_ptr<RowReader> read_partition(const Scan& scan, PartitionFile file,
                                          const Cancellation& cancellation) {
  return std::make_unique<PartitionReader>(scan, std::move(file), cancellation);
}

void check_partition(const Scan& scan, PartitionFile file) {
  file.region = Moc();  // So each row group is looked at, and none is wanted.
  const Cancellation never;
  Batch none;
  PartitionReader(scan, std::move(file), never).next_batch(none);
}

}  // namespace adql::hats
