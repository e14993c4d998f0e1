#include "runtime/executor/resident_table.h"

#include <algorithm>

#include "compiler/geometry/sphere.h"
#include "runtime/tables/common/cells.h"

namespace adql {
namespace {

constexpr int index_order = 12;  ///< Cells of under an arcminute, whose numbers take 28 bits.
constexpr unsigned row_bits = 36;

std::uint64_t index_entry(std::int64_t cell, std::uint64_t row) {
  return static_cast<std::uint64_t>(cell) << row_bits | row;
}

bool holds_valid_text(const Batch& batch) {
  return std::ranges::all_of(batch.columns, [&](const Array& cells) {
    for (std::size_t row = 0; cells.layout == Array::Layout::Text && row < batch.rows; ++row) {
      if (!cells.is_null(row) && !is_valid_text(cells.text(row))) return false;
    }
    return true;
  });
}

}  // namespace

class ResidentTable::Reader final : public BatchReader<TableReader> {
 public:
  Reader(std::shared_ptr<const ResidentTable> source, std::vector<std::size_t> columns, Choice rows)
      : source_(std::move(source)), columns_(std::move(columns)), choice_(std::move(rows)) {
    for (const std::size_t i : columns_) table_.columns.push_back(source_->table_.columns[i]);
    table_.row_count = choice_ ? std::ssize(*choice_) : source_->rows_.size();
  }

  const Table& table() const override { return table_; }
  void want_only(const std::vector<std::size_t>& /*columns*/) override {}

  bool next_batch(Batch& batch) override {
    if (next_ == (choice_ ? choice_->size() : source_->rows_.batch_count())) return false;
    batch = choice_ ? gather() : columns_of(next_++);
    return true;
  }

 private:
  Batch columns_of(std::size_t number) const {
    const Batch whole = source_->rows_.batch(number);
    Batch batch{whole.rows};
    for (const std::size_t i : columns_) batch.columns.push_back(whole.columns[i]);
    return batch;
  }

  Batch gather() {
    const std::vector<std::uint64_t>& ends = source_->batch_ends_;
    const std::vector<std::uint64_t>& chosen = *choice_;
    BatchBuilder gathered(table_.columns);
    while (next_ < chosen.size() && !gathered.is_full()) {
      const auto end = std::ranges::upper_bound(ends, chosen[next_]);
      const Batch batch = columns_of(static_cast<std::size_t>(end - ends.begin()));
      std::vector<std::uint32_t> rows;
      for (; next_ < chosen.size() && chosen[next_] < *end; ++next_)
        rows.push_back(static_cast<std::uint32_t>(chosen[next_] - (*end - batch.rows)));
      gathered.add(batch, rows);
    }
    return gathered.finish();
  }

  std::shared_ptr<const ResidentTable> source_;
  std::vector<std::size_t> columns_;
  Choice choice_;
  Table table_;
  std::size_t next_ = 0;  ///< A place in the choice, or else the number of a batch.
};

ResidentTable::ResidentTable(TableReader& file, const MatchMetadata& match, std::size_t most_bytes)
    : table_(file.table()), rows_(table_, most_bytes) {
  const auto place_of = [&](const std::string& name) {
    return static_cast<std::size_t>(std::ranges::find(table_.columns, name, &Column::name) -
                                    table_.columns.begin());
  };
  const auto is_number = [&](std::size_t place) {
    return place < table_.columns.size() && is_floating(table_.columns[place].type);
  };
  const std::size_t lon = place_of(match.lon);
  const std::size_t lat = place_of(match.lat);
  if (is_number(lon) && is_number(lat)) position_ = {match.lon, match.lat};

  for (Batch batch; file.next_batch(batch);) {
    has_valid_text_ = has_valid_text_ && holds_valid_text(batch);
    if (position_) add_to_index(batch, lon, lat);
    rows_.add(batch);
    batch_ends_.push_back(static_cast<std::uint64_t>(rows_.size()));
  }
  std::ranges::sort(index_);
}

void ResidentTable::add_to_index(const Batch& batch, std::size_t lon, std::size_t lat) {
  const std::vector<double> lons = numbers_of(batch.columns[lon], batch.rows);
  const std::vector<double> lats = numbers_of(batch.columns[lat], batch.rows);
  const auto first = static_cast<std::uint64_t>(rows_.size());
  for (std::size_t i = 0; i < batch.rows; ++i) {
    if (geometry::is_sky_position(lons[i], lats[i]))
      index_.push_back(
          index_entry(healpix::cell_at({lons[i], lats[i]}, index_order).index, first + i));
  }
}

ResidentTable::Choice ResidentTable::rows_in(const Moc& region) const {
  if (!position_ || region == ~Moc()) return nullptr;
  constexpr int deeper = 2 * (healpix::deepest_order - index_order);
  auto rows = std::make_shared<std::vector<std::uint64_t>>();
  auto entry = index_.begin();
  for (const auto& [first, end] : region.ranges()) {
    entry = std::lower_bound(entry, index_.end(), index_entry(first >> deeper, 0));
    const auto past =
        std::lower_bound(entry, index_.end(), index_entry(((end - 1) >> deeper) + 1, 0));
    // Picking many rows one by one would be slower than scanning all.
    if (std::ssize(*rows) + (past - entry) > 1000 + rows_.size() / 16) return nullptr;
    for (; entry != past; ++entry) rows->push_back(*entry & (index_entry(1, 0) - 1));
  }
  std::ranges::sort(*rows);
  return rows;
}

std::unique_ptr<TableReader> ResidentTable::read(std::vector<std::size_t> columns,
                                                 Choice rows) const {
  return std::make_unique<Reader>(shared_from_this(), std::move(columns), std::move(rows));
}

}  // namespace adql
