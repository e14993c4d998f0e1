#pragma once

#include <sys/types.h>

#include <string>

namespace adql {

/// A new folder in $TMPDIR that only this user can read, for a library that names its own
/// temporary files. It goes with all that it holds, even if this process is killed.
class ScratchFolder {
 public:
  ScratchFolder();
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
