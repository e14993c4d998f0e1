#include "runtime/tables/common/encoding_sink.h"

#include <utility>

namespace adql {

void EncodingSink::write_text(std::string_view text) {
  finish_tasks();
  out_.write(text);
}

void EncodingSink::write(const Row& row) {
  row_ = row;
  text_.clear();
  encode_(row_, text_);
  write_text(text_);
}

void EncodingSink::write_batch(const Batch& batch) {
  waiting_.push_back(batch);
  waiting_cells_ += batch.rows * batch.columns.size();
  if (waiting_cells_ >= 50'000) start_task();
}

void EncodingSink::close() {
  finish_tasks();
  out_.close();
}

void EncodingSink::start_task() {
  if (tasks_.is_full()) out_.write(tasks_.take());
  tasks_.start(
      [this, batches = std::exchange(waiting_, {}), cells = std::exchange(waiting_cells_, 0)] {
        std::string text;
        text.reserve(12 * cells);
        Row row;
        for (const Batch& batch : batches) {
          for (std::size_t i = 0; i < batch.rows; ++i) {
            batch.get(i, row);
            encode_(row, text);
          }
        }
        return text;
      });
}

void EncodingSink::finish_tasks() {
  if (!waiting_.empty()) start_task();
  while (!tasks_.is_empty()) out_.write(tasks_.take());
}

}  // namespace adql
