#pragma once

#include "adql/runtime/rows/rows.h"

namespace adql {

/// Passes rows along, counting them for a step.
class CountedRows : public RowReader {
 public:
  CountedRows(RowReader& source, Report::Timer& timer) : source_(source), timer_(timer) {}
  const Table& table() const override { return source_.table(); }
  bool next(Row& row) override {
    if (!source_.next(row)) return false;
    timer_.count_row();
    return true;
  }

 private:
  RowReader& source_;
  Report::Timer& timer_;
};

}  // namespace adql
