#include "runtime/rows/read_ahead.h"

#include <thread>

#include "runtime/rows/channel.h"

namespace adql {
namespace {

class ReadAhead final : public BatchReader<> {
 public:
  ReadAhead(RowReader& source, std::size_t most_bytes)
      : source_(source), channel_(most_bytes), thread_([this] { produce(); }) {}
  ~ReadAhead() override { channel_.close(); }

  const Table& table() const override { return source_.table(); }
  bool next_batch(Batch& batch) override { return channel_.pop(batch); }

 private:
  void produce() {
    try {
      for (Batch batch; source_.next_batch(batch) && channel_.push(std::exchange(batch, {}));) {
      }
      channel_.close();
    } catch (...) {
      channel_.close(std::current_exception());
    }
  }

  RowReader& source_;
  Channel channel_;
  std::jthread thread_;
};

}  // namespace

std::unique_ptr<RowReader> read_ahead(RowReader& source, std::size_t most_bytes) {
  return std::make_unique<ReadAhead>(source, most_bytes);
}

}  // namespace adql
