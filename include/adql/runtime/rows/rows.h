#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "adql/base/diagnostic.h"
#include "adql/schema/catalog.h"

// Streams of rows, and the account of how many have passed.

namespace adql {

/// The cells of one column of a batch, laid out as in Apache Arrow. They never change, and copies
/// share them. No cell is NaN.
struct Array {
  enum class Layout : std::uint8_t {
    Null,  ///< Every cell is NULL, and there are no buffers.
    Int8,
    Int16,
    Int32,
    Int64,
    Float32,
    Float64,
    Text,    ///< Arrow's large string: cell i is the bytes from offsets[i] to offsets[i + 1].
    Values,  ///< A Value for each cell, where none of the above holds them all.
  };

  Layout layout = Layout::Null;
  const void* data = nullptr;
  const std::int64_t* offsets = nullptr;
  /// A bit for each cell, lowest first, that is 0 for NULL. There may be none if no cell is NULL.
  const std::uint8_t* validity = nullptr;
  std::shared_ptr<const void> owner;  ///< Keeps the buffers alive.
  bool is_borrowed = false;           ///< They are the user's own, so keeping them costs nothing.

  bool is_null(std::size_t i) const {
    return validity != nullptr ? (validity[i / 8] >> (i % 8) & 1U) == 0 : layout == Layout::Null;
  }
  template <typename Cell>
  const Cell* cells() const {
    return static_cast<const Cell*>(data);
  }
  std::string_view text(std::size_t i) const {
    return {cells<char>() + offsets[i], static_cast<std::size_t>(offsets[i + 1] - offsets[i])};
  }
  /// Sets `cell`, and reuses its memory.
  void get(std::size_t i, Value& cell) const;
};

/// Some rows, column by column.
struct Batch {
  std::size_t rows = 0;
  std::vector<Array> columns;

  void get(std::size_t i, Row& row) const;
};

/// A stream of rows, from a file, an engine or a service. Take them either all by next() or all by
/// next_batch(), which is faster. Failures are thrown as Error.
class RowReader {
 public:
  virtual ~RowReader() = default;
  /// The columns, with whatever else the source says about itself.
  virtual const Table& table() const = 0;
  /// Fills `row` and returns true, or returns false at the end.
  virtual bool next(Row& row) = 0;
  /// The same for one row or more. Unless it is overridden, it gathers them from next().
  virtual bool next_batch(Batch& batch);

 private:
  bool has_ended_ = false;
};

/// Gives a new reader of the same rows each time.
using OpenRows = std::function<std::unique_ptr<RowReader>()>;

/// Where rows go. Nothing counts as written until finish() has returned.
class RowWriter {
 public:
  virtual ~RowWriter() = default;
  virtual void write(const Row& row) = 0;
  /// Unless it is overridden, it writes each row in turn.
  virtual void write_batch(const Batch& batch);
  virtual void finish() = 0;
};

/// Writes all the rows, and finishes.
inline void copy_rows(RowReader& reader, RowWriter& writer) {
  for (Batch batch; reader.next_batch(batch);) writer.write_batch(batch);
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
    bool remote = false;             ///< They went from node to node, and not through this process.
    std::int64_t total = 0;          ///< The rows that it will have in the end, if that is known.
    std::string_view unit = "rows";  ///< What it counts in their place, such as "tiles".
    std::optional<double> share_done;  ///< From 0 to 1, if that is known.
  };

  /// Times one step for as long as it lives.
  class Timer {
   public:
    Timer(Report& report, std::string name, bool shipped = false, std::int64_t total = 0,
          std::string_view unit = "rows");
    Timer(const Timer&) = delete;
    Timer& operator=(const Timer&) = delete;
    ~Timer();

    void count_rows(std::size_t rows) {
      record_->rows.fetch_add(static_cast<std::int64_t>(rows), std::memory_order_relaxed);
    }
    std::int64_t rows() const { return record_->rows; }
    /// For a step with no total. Any thread may call `share_done` until the timer is destroyed.
    void follow(std::function<std::optional<double>()> share_done);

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
    std::int64_t total = 0;
    std::string_view unit = "rows";
    std::atomic<std::int64_t> rows = 0;
    Clock::time_point start = Clock::now();
    std::optional<Clock::time_point> end;
    std::function<std::optional<double>()> share_done;
  };

  mutable std::mutex mutex_;
  std::deque<Record> records_;
  Diagnostics warnings_;
  std::atomic<bool> partial_ = false;
};

}  // namespace adql
