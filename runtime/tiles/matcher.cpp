#include "runtime/tiles/matcher.h"

#include <algorithm>
#include <utility>

#include "runtime/rows/batches.h"
#include "runtime/rows/concatenate.h"

namespace adql::tiles {

/// Holds an engine for as long as it lives.
class Matcher::TileRows final : public BatchReader<> {
 public:
  explicit TileRows(Matcher& matcher) : matcher_(matcher) {
    std::unique_lock lock(matcher.mutex_);
    if (!matcher.idle_.empty()) {
      engine_ = std::move(matcher.idle_.back());
      matcher.idle_.pop_back();
    }
    lock.unlock();
    if (!engine_) engine_ = open_duckdb("", {1, matcher.memory_bytes_});
  }

  ~TileRows() override {
    rows_.reset();
    for (const auto& input : matcher_.inputs_) engine_->unload(input->table());
    const std::lock_guard lock(matcher_.mutex_);
    matcher_.idle_.push_back(std::move(engine_));
  }

  bool start(std::size_t tile, const Cancellation& cancellation) {
    for (const auto& input : matcher_.inputs_) {
      if (!input->put(*engine_, tile, cancellation) && input == matcher_.inputs_[0]) return false;
    }
    rows_ = run_compiled(*engine_, matcher_.compile_, table().columns, cancellation);
    return true;
  }

  const Table& table() const override { return matcher_.table_; }
  bool next_batch(Batch& batch) override { return rows_->next_batch(batch); }

 private:
  Matcher& matcher_;
  std::unique_ptr<Engine> engine_;
  std::unique_ptr<RowReader> rows_;
};

Matcher::Matcher(std::vector<std::shared_ptr<TileInput>> inputs, const Compile& compile,
                 std::vector<Column> columns, std::uint64_t memory_bytes)
    : inputs_(std::move(inputs)),
      compile_([compile, usual = compile(Spatial::Auto)](Spatial spatial) {
        return spatial == Spatial::Auto ? usual : compile(spatial);
      }),
      table_{.columns = std::move(columns)},
      memory_bytes_(memory_bytes) {}

std::unique_ptr<RowReader> Matcher::match(std::size_t tile, const Cancellation& cancellation) {
  auto rows = std::make_unique<TileRows>(*this);
  return rows->start(tile, cancellation) ? std::move(rows) : nullptr;
}

double most_rows_in_a_tile(const Resources& resources, std::size_t columns) {
  if (resources.partition_rows > 0) return static_cast<double>(resources.partition_rows);
  // The kernels have about a third of an engine's memory, and index a row in 34 bytes.
  const std::uint64_t room = resources.memory_limit() / parts_at_once(resources) / 4;
  // The usual partition has up to a million rows, and a tile should take one of each input whole.
  return static_cast<double>(std::min<std::uint64_t>(room / (34 + 12 * columns) + 1, 2'500'000));
}

}  // namespace adql::tiles
