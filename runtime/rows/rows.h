#pragma once

#include <vector>

#include "base/value.h"
#include "schema/catalog.h"

namespace adql {

/// A stream of rows, from a file, an engine or a service. Failures are thrown as Error.
class RowReader {
 public:
  virtual ~RowReader() = default;
  /// The columns, with whatever else the source says about itself.
  virtual const Table& table() const = 0;
  /// Fills `row` and returns true, or returns false at the end.
  virtual bool next(Row& row) = 0;
};

/// Where rows go. Nothing counts as written until finish() has returned.
class RowWriter {
 public:
  virtual ~RowWriter() = default;
  virtual void write(const Row& row) = 0;
  virtual void finish() = 0;
};

/// Writes all the rows, and finishes.
inline void copy_rows(RowReader& reader, RowWriter& writer) {
  for (Row row; reader.next(row);) writer.write(row);
  writer.finish();
}

inline std::vector<Row> all_rows(RowReader& reader) {
  std::vector<Row> rows;
  for (Row row; reader.next(row);) rows.push_back(row);
  return rows;
}

}  // namespace adql
