#include "runtime/io/draft_folder.h"

#include <fcntl.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>

namespace adql {
namespace {

namespace fs = std::filesystem;

std::string resolved(const std::string& path) {
  std::error_code ignored;
  const fs::path whole = fs::weakly_canonical(fs::absolute(path), ignored);
  return whole.has_filename() ? whole : whole.parent_path();
}

}  // namespace

DraftFolder::DraftFolder(const std::string& target)
    : name_(target), target_(resolved(target)), scratch_(fs::path(target_).parent_path()) {
  if (scratch_.path().empty()) fail_to_write(name_);
  path_for("");
}

std::string DraftFolder::path_for(const std::string& name) const {
  const fs::path path = scratch_.path() + "/draft/" + name;
  std::error_code failure;
  fs::create_directories(path.parent_path(), failure);
  errno = failure.value();
  if (failure) fail_to_write(name_);
  return path;
}

void DraftFolder::finish() {
  const std::string draft = path_for("");
  if (std::rename(draft.c_str(), target_.c_str()) == 0) return;
  if ((errno != ENOTEMPTY && errno != EEXIST) ||
      renameat2(AT_FDCWD, draft.c_str(), AT_FDCWD, target_.c_str(), RENAME_EXCHANGE) != 0)
    fail_to_write(name_);
}

}  // namespace adql
