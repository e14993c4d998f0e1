#include "runtime/tables/cds/position.h"

#include <algorithm>
#include <utility>

namespace adql::text_table {
namespace {

/// The place of each part of an angle, with the degrees in one of its units. The largest is first.
using Parts = std::vector<std::pair<std::size_t, double>>;

std::size_t place_of(const Table& table, const std::string& name) {
  return static_cast<std::size_t>(std::ranges::find(table.columns, name, &Column::name) -
                                  table.columns.begin());
}

/// Empty unless the table has the largest part. "ds" is tenths of a second, and "cs" hundredths.
Parts parts_of(const Table& table, const std::string& prefix, const char* largest, double degrees) {
  Parts parts;
  for (const auto& [suffix, divisor] : {std::pair{largest, 1},
                                        {"m", 60},
                                        {"dm", 600},
                                        {"s", 3600},
                                        {"ds", 36'000},
                                        {"cs", 360'000}}) {
    const std::size_t place = place_of(table, prefix + suffix);
    if (place == table.columns.size() && parts.empty()) return {};
    if (place == table.columns.size()) continue;
    if (!is_numeric(table.columns[place].type)) return {};
    parts.emplace_back(place, degrees / divisor);
  }
  return parts;
}

Value sum_of(const Parts& parts, const Row& row, double sign) {
  if (is_null(row[parts[0].first])) return {};
  double sum = 0;
  for (const auto& [place, degrees] : parts)
    sum += degrees * nearest_double(row[place]).value_or(0);
  return sign * sum;
}

class PositionReader final : public TableReader {
 public:
  PositionReader(std::unique_ptr<TableReader> reader, Parts ra, Parts dec)
      : reader_(std::move(reader)),
        table_(reader_->table()),
        ra_(std::move(ra)),
        dec_(std::move(dec)),
        sign_(place_of(table_, "DE-")) {
    const std::string frame = table_.columns[ra_[0].first].frame;
    table_.columns.push_back({.name = "RAdeg",
                              .type = Type::Double,
                              .unit = "deg",
                              .ucd = "pos.eq.ra;meta.main",
                              .frame = frame});
    table_.columns.push_back({.name = "DEdeg",
                              .type = Type::Double,
                              .unit = "deg",
                              .ucd = "pos.eq.dec;meta.main",
                              .frame = frame});
    locate_table(table_);
  }

  const Table& table() const override { return table_; }

  void want_only(const std::vector<std::size_t>& columns) override {
    std::vector<std::size_t> wanted = columns;
    if (std::erase_if(wanted, [&](std::size_t i) { return i + 2 >= table_.columns.size(); }) > 0) {
      wanted.push_back(sign_);
      for (const Parts& parts : {ra_, dec_}) {
        for (const auto& part : parts) wanted.push_back(part.first);
      }
    }
    reader_->want_only(wanted);
  }

  bool next(Row& row) override {
    if (!reader_->next(row)) return false;
    row.push_back(sum_of(ra_, row, 1));
    row.push_back(sum_of(dec_, row, row[sign_] == Value("-") ? -1 : 1));
    return true;
  }

 private:
  std::unique_ptr<TableReader> reader_;
  Table table_;
  Parts ra_;
  Parts dec_;
  std::size_t sign_;
};

}  // namespace

std::unique_ptr<TableReader> add_position_in_degrees(std::unique_ptr<TableReader> reader) {
  const Table& table = reader->table();
  const auto has = [&](const char* name) { return place_of(table, name) < table.columns.size(); };
  Parts ra = parts_of(table, "RA", "h", 15);
  Parts dec = parts_of(table, "DE", "d", 1);
  if (ra.empty() || dec.empty() || !has("DE-") || has("RAdeg") || has("DEdeg")) return reader;
  return std::make_unique<PositionReader>(std::move(reader), std::move(ra), std::move(dec));
}

}  // namespace adql::text_table
