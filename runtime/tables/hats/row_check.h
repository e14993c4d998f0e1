#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>

#include "schema/healpix.h"

namespace adql::hats {

/// Adds up the rows in the partitions that are opened. Once all have been, the sum must be what the
/// catalogue states, or some rows have been lost. Safe from many threads.
class RowCheck {
 public:
  /// `stated_rows` is 0 if it is not known. Throws Error if there are rows but no partitions.
  RowCheck(std::string location, std::size_t partitions, std::int64_t stated_rows);

  void expect(const healpix::Cell& partition, std::size_t files);
  /// Throws Error if this is the last file, and the sum is wrong.
  void count(const std::string& file, std::int64_t rows);

 private:
  void check_sum() const;

  std::string location_;
  std::size_t partitions_;
  std::int64_t stated_rows_;
  std::mutex mutex_;
  std::map<std::int64_t, std::size_t> files_by_partition_;
  std::size_t files_ = 0;
  std::map<std::string, std::int64_t> rows_by_file_;
  std::int64_t rows_ = 0;
};

}  // namespace adql::hats
