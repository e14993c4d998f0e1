#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "adql/plan/planner.h"
#include "runtime/io/disk_file.h"
#include "runtime/watch/state.h"

namespace adql::watch {

/// Hides from one poll the line that a writer has not finished, in the text files that hold
/// streams. Each file is copied when it is first opened, so all the poll's queries see the same
/// rows.
class GrowingFiles {
 public:
  explicit GrowingFiles(StateTables& state) : state_(state) {}

  /// Forgets the last poll's copies, and finds the federation's files that hold streams.
  void begin_poll(const Federation& federation);

  /// For ReadOptions::text_filter. Safe from many threads. Throws Error.
  std::unique_ptr<ByteSource> finished_lines(std::unique_ptr<ByteSource> text,
                                             const std::string& name);

  /// A last line with no line end was let through, since its writer seems to have finished.
  bool ends_without_line_end(const Stream& stream) const { return unterminated_.contains(stream); }
  /// One for each file whose last line is held back.
  const Diagnostics& warnings() const { return warnings_; }

 private:
  struct File {
    std::string location;
    std::set<Stream> streams;
    std::shared_ptr<DiskFile> copy;
  };

  bool seems_finished(const File& file, const std::string& name, std::size_t size);

  StateTables& state_;
  std::mutex mutex_;
  std::map<std::string, File> files_;  ///< By the name that messages use.
  std::set<Stream> unterminated_;
  Diagnostics warnings_;
};

/// A ReadOptions::text_filter for finding the columns of files that may be in the middle of a line.
std::unique_ptr<ByteSource> lines_to_describe(std::unique_ptr<ByteSource> text,
                                              const std::string& name);

}  // namespace adql::watch
