#pragma once

#include <string>

#include "runtime/io/scratch_folder.h"

namespace adql {

/// A folder that appears whole at finish(), or not at all, however the process ends. Failures are
/// thrown as Error.
class DraftFolder {
 public:
  explicit DraftFolder(const std::string& target);

  /// Where to write a file of this name, which may have slashes. Its folders are made.
  std::string path_for(const std::string& name) const;
  /// Replaces any folder that is there, with all that it holds.
  void finish();

 private:
  std::string name_;
  std::string target_;
  ScratchFolder scratch_;  ///< Beside the target, since a rename cannot leave its file system.
};

}  // namespace adql
