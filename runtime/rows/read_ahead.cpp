#include "runtime/rows/read_ahead.h"

#include <array>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>

namespace adql {
namespace {

class ReadAhead : public RowReader {
 public:
  explicit ReadAhead(RowReader& source) : source_(source), thread_([this] { produce(); }) {}

  ~ReadAhead() override {
    announce([this] { abandoned_ = true; });
    thread_.join();
  }

  const Table& table() const override { return source_.table(); }

  bool next(Row& row) override {
    while (!current_ || position_ == current_->size) {
      if (current_ && current_->failure) std::rethrow_exception(current_->failure);
      if (current_ && current_->last) return false;
      take_batch();
    }
    row.swap(current_->rows[position_++]);  // Swapping lets the producer reuse the row's memory.
    return true;
  }

 private:
  struct Batch {
    std::vector<Row> rows = std::vector<Row>(512);
    std::size_t size = 0;
    bool last = false;
    std::exception_ptr failure;
  };

  template <typename Change>
  void announce(const Change& change) {
    const std::lock_guard lock(mutex_);
    change();
    changed_.notify_one();
  }

  template <typename Condition>
  void await(const Condition& condition) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, condition);
  }

  void take_batch() {
    if (current_) announce([this] { ++used_; });
    await([this] { return made_ > used_; });
    current_ = &ring_[used_ % ring_.size()];
    position_ = 0;
  }

  void fill(Batch& batch) {
    batch.size = 0;
    try {
      while (batch.size < batch.rows.size() && !abandoned_ &&
             source_.next(batch.rows[batch.size])) {
        ++batch.size;
      }
    } catch (...) {
      batch.failure = std::current_exception();
    }
    batch.last = batch.size < batch.rows.size();
  }

  void produce() {
    for (bool last = false; !last;) {
      await([this] { return abandoned_ || made_ - used_ < ring_.size(); });
      if (abandoned_) return;
      Batch& batch = ring_[made_ % ring_.size()];
      fill(batch);
      last = batch.last;
      announce([this] { ++made_; });
    }
  }

  RowReader& source_;
  std::array<Batch, 4> ring_;
  Batch* current_ = nullptr;
  std::size_t position_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t made_ = 0;
  std::size_t used_ = 0;
  std::atomic<bool> abandoned_ = false;
  std::thread thread_;
};

}  // namespace

std::unique_ptr<RowReader> read_ahead(RowReader& source) {
  return std::make_unique<ReadAhead>(source);
}

}  // namespace adql
