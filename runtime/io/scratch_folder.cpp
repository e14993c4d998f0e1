#include "runtime/io/scratch_folder.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <filesystem>

namespace adql {
namespace {

/// Starts a shell that waits for the end of `input` and then removes the folder. It has a session
/// of its own, so that a signal to our process group does not reach it.
pid_t start_remover(std::string folder, int input) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&files, STDOUT_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);

  std::string name = "sh";
  std::string option = "-c";
  std::string script = R"(read -r line; exec /bin/rm -rf -- "$0")";
  const std::array<char*, 5> words{name.data(), option.data(), script.data(), folder.data()};
  const std::array<char*, 1> no_environment{};
  pid_t shell = -1;
  const int failure =
      posix_spawn(&shell, "/bin/sh", &files, &attributes, words.data(), no_environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return failure == 0 ? shell : -1;
}

}  // namespace

ScratchFolder::ScratchFolder(const std::string& parent) : path_(parent + "/.adqlc-XXXXXX") {
  std::array<int, 2> ends{};
  if (mkdtemp(path_.data()) == nullptr) {
    path_.clear();
  } else if (pipe2(ends.data(), O_CLOEXEC) == 0) {
    remover_ = start_remover(path_, ends[0]);
    close(ends[0]);
    lifeline_ = ends[1];
  }
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  if (!path_.empty()) std::filesystem::remove_all(path_, ignored);
  if (remover_ > 0) {
    kill(remover_, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(remover_, nullptr, 0));
  }
  if (lifeline_ >= 0) close(lifeline_);
}

}  // namespace adql
