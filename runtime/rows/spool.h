#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "adql/runtime/rows/rows.h"

namespace adql {

/// A whole result, kept so that it can be sent again if a node fails. All but the last megabyte is
/// in a temporary file that has no name, so memory does not grow and nothing is ever left behind.
class Spool {
 public:
  /// Reads `rows` to the end. Throws Error if the disk is full.
  explicit Spool(RowReader& rows);

  std::int64_t size() const;
  /// From the first row. The reader may outlive the spool.
  std::unique_ptr<RowReader> read() const;

 private:
  friend class SpoolSorter;
  struct Store;
  class Reader;
  explicit Spool(std::shared_ptr<Store> store) : store_(std::move(store)) {}

  std::shared_ptr<Store> store_;
};

/// Sorts rows into many spools, which share one file and a few tens of megabytes.
class SpoolSorter {
 public:
  SpoolSorter(Table table, std::size_t spools);

  /// Throws Error if the disk is full.
  void add(std::size_t spool, const Row& row);
  /// Once for each spool, after the last add(). Safe from many threads.
  Spool take(std::size_t spool) { return Spool(std::move(stores_[spool])); }

 private:
  std::vector<std::shared_ptr<Spool::Store>> stores_;
  std::size_t block_bytes_;
};

}  // namespace adql
