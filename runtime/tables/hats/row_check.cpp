#include "runtime/tables/hats/row_check.h"

#include <fmt/core.h>

#include <utility>

#include "adql/base/diagnostic.h"
#include "runtime/io/bytes.h"

namespace adql::hats {

RowCheck::RowCheck(std::string location, std::size_t partitions, std::int64_t stated_rows)
    : location_(std::move(location)), partitions_(partitions), stated_rows_(stated_rows) {
  check_sum();
}

void RowCheck::expect(const healpix::Cell& partition, std::size_t files) {
  const std::lock_guard lock(mutex_);
  if (files_by_partition_.emplace(partition.first(), files).second) files_ += files;
}

void RowCheck::count(const std::string& file, std::int64_t rows) {
  const std::lock_guard lock(mutex_);
  if (rows_by_file_.emplace(file, rows).second) rows_ += rows;
  check_sum();
}

void RowCheck::check_sum() const {
  const bool has_all = files_by_partition_.size() == partitions_ && rows_by_file_.size() == files_;
  if (!has_all || stated_rows_ == 0 || rows_ == stated_rows_) return;
  std::string fault =
      fmt::format("its partitions have {} rows, but its hats_nrows is {}", rows_, stated_rows_);
  for (const auto& [file, rows] : rows_by_file_) {
    if (rows > 0) continue;
    fault += fmt::format("; {} has none", displayed_location(file));
    break;
  }
  throw Error::in_file("bad-catalogue"_code, displayed_location(location_), 0, fault,
                       "copy it again; or, if rows were left out on purpose, correct hats_nrows");
}

}  // namespace adql::hats
