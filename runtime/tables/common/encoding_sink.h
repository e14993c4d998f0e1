#pragma once

#include <functional>
#include <memory>
#include <string>

#include "runtime/io/parallel.h"
#include "runtime/tables/common/format.h"

namespace adql {

/// The output of a format in which each row's bytes depend on that row alone. Batches are encoded
/// on many threads, and written in order.
class EncodingSink {
 public:
  /// Appends a row's bytes. It may change the row.
  using Encode = std::function<void(Row&, std::string&)>;

  EncodingSink(std::unique_ptr<ByteSink> sink, Encode encode, const Resources& resources)
      : out_(std::move(sink)), encode_(std::move(encode)), tasks_(resources.thread_count()) {}

  void write_text(std::string_view text);
  /// If the row cannot be encoded, none of it is written.
  void write(const Row& row);
  void write_batch(const Batch& batch);
  void close();

 private:
  void start_task();
  void finish_tasks();

  BufferedSink out_;
  Encode encode_;
  Row row_;
  std::string text_;
  std::vector<Batch> waiting_;  ///< Until there are enough to be worth a thread.
  std::size_t waiting_cells_ = 0;
  OrderedTasks<std::string> tasks_;
};

}  // namespace adql
