#include "runtime/rows/concatenate.h"

#include <deque>
#include <utility>

#include "runtime/rows/batches.h"
#include "runtime/rows/read_ahead.h"

namespace adql {
namespace {

/// A part that is opened by the thread that first reads it, and closed as soon as it ends.
class LazyPart final : public BatchReader<> {
 public:
  LazyPart(const Table& table, OpenRows open) : table_(table), open_(std::move(open)) {}

  const Table& table() const override { return table_; }

  bool next_batch(Batch& batch) override {
    if (open_) rows_ = std::exchange(open_, nullptr)();
    if (rows_ && !rows_->next_batch(batch)) rows_.reset();
    return rows_ != nullptr;
  }

 private:
  const Table& table_;
  OpenRows open_;
  std::unique_ptr<RowReader> rows_;
};

class Concatenation final : public BatchReader<> {
 public:
  Concatenation(Table table, std::size_t count, OpenPart open, const Cancellation& cancellation,
                std::size_t width, std::size_t ahead)
      : table_(std::move(table)),
        count_(count),
        open_(std::move(open)),
        cancellation_(&cancellation),
        width_(count > 1 ? width : 1),
        ahead_(ahead) {}

  ~Concatenation() override { cancellation_.cancel(); }

  const Table& table() const override { return table_; }

  bool next_batch(Batch& batch) override {
    for (;; parts_.pop_front()) {
      cancellation_.check();
      while (parts_.size() < width_ && started_ < count_) start(started_++);
      if (parts_.empty()) return false;
      const Part& first = parts_.front();
      if ((first.ahead ? first.ahead : first.rows)->next_batch(batch)) return true;
    }
  }

 private:
  struct Part {
    std::unique_ptr<RowReader> rows;
    std::unique_ptr<RowReader> ahead;
  };

  void start(std::size_t number) {
    const auto open = [this, number] { return open_(number, cancellation_); };
    Part& part = parts_.emplace_back(Part{std::make_unique<LazyPart>(table_, open)});
    if (width_ > 1) part.ahead = read_ahead(*part.rows, ahead_);
  }

  Table table_;
  std::size_t count_;
  OpenPart open_;
  Cancellation cancellation_;
  std::size_t width_;
  std::size_t ahead_;
  std::size_t started_ = 0;
  std::deque<Part> parts_;
};

}  // namespace

std::unique_ptr<RowReader> concatenate(Table table, std::size_t count, OpenPart open,
                                       const Cancellation& cancellation, std::size_t width,
                                       std::size_t ahead) {
  return std::make_unique<Concatenation>(std::move(table), count, std::move(open), cancellation,
                                         width, ahead);
}

}  // namespace adql
