#pragma once

#include "runtime/rows/batches.h"

namespace adql {

/// Passes rows along, counting them for a step.
class CountedRows final : public BatchReader<> {
 public:
  CountedRows(RowReader& source, Report::Timer& timer) : source_(source), timer_(timer) {}
  const Table& table() const override { return source_.table(); }
  bool next_batch(Batch& batch) override {
    if (!source_.next_batch(batch)) return false;
    timer_.count_rows(batch.rows);
    return true;
  }

 private:
  RowReader& source_;
  Report::Timer& timer_;
};

/// The same as a step of its own, which lasts as long as the reader.
class ReportedRows final : public BatchReader<> {
 public:
  ReportedRows(std::unique_ptr<RowReader> source, Report& report, std::string step, bool is_shipped)
      : source_(std::move(source)), timer_(report, std::move(step), is_shipped) {}
  const Table& table() const override { return source_->table(); }
  bool next_batch(Batch& batch) override { return CountedRows(*source_, timer_).next_batch(batch); }

 private:
  std::unique_ptr<RowReader> source_;
  Report::Timer timer_;
};

}  // namespace adql
