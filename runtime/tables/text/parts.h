#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "adql/base/diagnostic.h"
#include "runtime/io/parallel.h"
#include "runtime/tables/text/records.h"

namespace adql::text_table {

/// Reads the records of a file on many threads. The file is cut into parts at line ends, on the
/// guess that each starts a record. That is wrong inside quotes, and a part cannot know its line
/// numbers either. So a part counts only if the records before it end just where it starts and it
/// reads with no error. The caller reads any other stretch in order, from records().
template <typename Result>
class Parts {
 public:
  /// Reads all the records of one part, whose lines are counted from 1. It may give up, or throw
  /// Error. It is called on other threads.
  using Guess = std::function<std::optional<Result>(RecordReader&)>;

  Parts(std::unique_ptr<RecordReader> records, std::size_t threads)
      : records_(std::move(records)), tasks_(threads) {
    if (records_->file() && threads > 1) last_cut_ = cut_after(records_->end().offset);
  }

  RecordReader& records() { return *records_; }

  /// What `guess` made of the part that starts where records() stands, which then moves past it.
  std::optional<Result> take(const Guess& guess) {
    const FilePosition here = records_->end();
    while (is_at_a_part()) {
      start_tasks(guess);
      const auto [start, end] = pending_.front();
      pending_.pop_front();
      std::optional<Guessed> guessed = tasks_.take();
      if (start != here.offset || !guessed) continue;
      records_->seek({end, here.line + guessed->lines});
      return std::move(guessed->result);
    }
    return std::nullopt;
  }

  /// Whether records() has come as far as the next part, so that take() is worth a call.
  bool is_at_a_part() const {
    return records_->end().offset >= (pending_.empty() ? last_cut_ : pending_.front().first);
  }

 private:
  static constexpr std::size_t part_bytes = std::size_t{1} << 20U;
  static constexpr std::size_t nowhere = SIZE_MAX;

  struct Guessed {
    Result result;
    std::size_t lines;
  };

  /// The start of a line that is about one part further on.
  std::size_t cut_after(std::size_t offset) const {
    const auto source = records_->file()->source(offset += part_bytes);
    for (std::string block; !(block = read_bytes(*source, 4096)).empty(); offset += block.size()) {
      if (const std::size_t at = block.find('\n'); at != std::string::npos) return offset + at + 1;
    }
    return nowhere;
  }

  void start_tasks(const Guess& guess) {
    while (last_cut_ != nowhere && !tasks_.is_full()) {
      const std::size_t start = std::exchange(last_cut_, cut_after(last_cut_));
      const std::size_t end = std::min(last_cut_, records_->file()->size());
      pending_.emplace_back(start, end);
      tasks_.start([guess, file = records_->file(), syntax = records_->syntax(), start,
                    end]() -> std::optional<Guessed> {
        try {
          RecordReader part(file->source(start, end), "", syntax, {start, 1});
          std::optional<Result> result = end - start <= 8 * part_bytes ? guess(part) : std::nullopt;
          if (result) return Guessed{std::move(*result), part.end().line - 1};
        } catch (const Error&) {
          // If it is more than a wrong guess, it comes again when the part is read in order.
        }
        return std::nullopt;
      });
    }
  }

  std::unique_ptr<RecordReader> records_;
  std::size_t last_cut_ = nowhere;
  std::deque<std::pair<std::size_t, std::size_t>> pending_;  ///< Where each task starts and ends.
  OrderedTasks<std::optional<Guessed>> tasks_;
};

}  // namespace adql::text_table
