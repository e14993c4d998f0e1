#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "adql/runtime/rows/rows.h"
#include "runtime/tables/parquet/metadata.h"

namespace adql::parquet {

/// astropy needs the length of each text column's longest value: without it, it fails on a NULL.
/// DuckDB takes a file's metadata before its rows, so room is left there and filled in afterwards.
class TextLengths {
 public:
  explicit TextLengths(const Table& table);

  /// A description of the table, with that room in it.
  KeysAndValues metadata() const;
  void add(const Batch& batch);
  void fill_in(const std::string& path) const;

 private:
  const Table& table_;
  std::map<std::size_t, std::size_t> longest_;  ///< By the column's place.
};

}  // namespace adql::parquet
