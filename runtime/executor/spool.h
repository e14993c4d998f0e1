#pragma once

#include <cstdint>
#include <memory>

#include "runtime/rows.h"

namespace adql {

/// A whole result, kept so that it can be sent again if a node fails. All but the last megabyte is
/// in a temporary file that has no name, so memory does not grow and nothing is ever left behind.
class Spool {
 public:
  /// Reads `rows` to the end. Throws Error if the disk is full.
  explicit Spool(RowReader& rows);

  std::int64_t size() const { return size_; }
  /// From the first row. The reader may outlive the spool.
  std::unique_ptr<RowReader> read() const;

 private:
  struct Store;
  class Reader;
  std::shared_ptr<Store> store_;
  std::int64_t size_ = 0;
};

}  // namespace adql
