#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "runtime/rows/batches.h"

namespace adql {

/// A whole table, kept so that it can be read many times. What does not fit its share of memory is
/// in a temporary file that has no name, so nothing is ever left behind. Copies share the rows, and
/// any number of threads may read them.
class Spool {
 public:
  /// With no rows yet.
  Spool(Table table, std::size_t most_bytes_in_memory);
  /// Reads `rows` to the end. Throws Error if the disk is full.
  explicit Spool(RowReader& rows, std::size_t most_bytes_in_memory = std::size_t{1} << 20U);

  /// Only before any copy is read. Throws Error if the disk is full.
  void add(Batch batch);

  std::int64_t size() const;
  std::size_t bytes_in_memory() const;
  std::size_t batch_count() const;
  Batch batch(std::size_t index) const;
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
  struct Route {
    std::size_t spool;
    std::uint32_t row;
  };
  /// A row of the batch may have any number of routes.
  void add(const Batch& batch, const std::vector<Route>& routes);
  /// Once for each spool, after the last add(). Safe from many threads.
  Spool take(std::size_t spool);

 private:
  std::vector<std::shared_ptr<Spool::Store>> stores_;
  std::vector<BatchBuilder> last_rows_;
  std::vector<std::vector<std::uint32_t>> routed_;  ///< For each spool, while a batch is added.
  std::size_t block_bytes_;
};

}  // namespace adql
