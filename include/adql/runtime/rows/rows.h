#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "adql/base/diagnostic.h"
#include "adql/schema/catalog.h"

// Streams of rows, and the account of how many have passed.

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

/// What a run has done so far. Any thread may add to it or look at it.
class Report {
  struct Record;

 public:
  struct Step {
    std::string name;
    std::int64_t rows = 0;
    double seconds = 0;
    bool shipped = false;  ///< Its rows left a node.
    bool finished = false;
    bool remote = false;  ///< They went from node to node, and not through this process.
  };

  /// Times one step for as long as it lives.
  class Timer {
   public:
    Timer(Report& report, std::string name, bool shipped = false);
    Timer(const Timer&) = delete;
    Timer& operator=(const Timer&) = delete;
    ~Timer();

    void count_row() { record_->rows.fetch_add(1, std::memory_order_relaxed); }
    std::int64_t rows() const { return record_->rows; }

   private:
    Report& report_;
    Record* record_;
  };

  /// Counts rows that other nodes sent to one another.
  void add_remote_rows(std::string name, std::int64_t rows);

  void warn(Code code, std::string message, std::string hint = {});
  /// A warning that the result lacks rows or may be wrong, which the output should say too.
  void mark_partial(Code code, std::string reason);
  bool is_partial() const { return partial_; }

  std::vector<Step> steps() const;
  std::int64_t rows_shipped() const;
  /// The shipped rows that passed through this process.
  std::int64_t rows_received() const;
  /// The warnings whose messages are not already in `shown`.
  Diagnostics warnings(const Diagnostics& shown = {}) const;

 private:
  using Clock = std::chrono::steady_clock;
  struct Record {
    std::string name;
    bool shipped = false;
    bool remote = false;
    std::atomic<std::int64_t> rows = 0;
    Clock::time_point start = Clock::now();
    std::optional<Clock::time_point> end;
  };

  mutable std::mutex mutex_;
  std::deque<Record> records_;
  Diagnostics warnings_;
  std::atomic<bool> partial_ = false;
};

}  // namespace adql
