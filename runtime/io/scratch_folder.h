#pragma once

#include <sys/types.h>

#include <string>

#include "runtime/io/disk_file.h"

namespace adql {

/// A new folder that only this user can read, for temporary files that need names. It goes with all
/// that it holds, even if this process is killed.
class ScratchFolder {
 public:
  explicit ScratchFolder(const std::string& parent = temporary_folder());
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  /// Empty if no folder could be made.
  const std::string& path() const { return path_; }

 private:
  std::string path_;
  pid_t remover_ = -1;
  int lifeline_ = -1;  ///< When this closes, the remover acts.
};

}  // namespace adql
