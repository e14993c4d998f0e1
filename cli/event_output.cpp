#include "cli/event_output.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstring>
#include <string>

#include "adql/base/diagnostic.h"

namespace adql::cli {
namespace {

[[noreturn]] void throw_unwritten(int error) {
  throw Error("write-failed"_code,
              std::string("cannot write to standard output: ") + std::strerror(error),
              "the next poll gives these events again");
}

/// Whole lines, and if possible no more than a pipe takes all at once or not at all.
std::string_view first_lines(std::string_view lines) {
  const std::size_t end = lines.rfind('\n', PIPE_BUF - 1);
  return lines.substr(0, (end == std::string_view::npos ? lines.find('\n') : end) + 1);
}

}  // namespace

void print_for_good(std::string_view lines) {
  struct stat status {};
  const bool is_file = fstat(STDOUT_FILENO, &status) == 0 && S_ISREG(status.st_mode);
  while (!lines.empty()) {
    const std::string_view piece = first_lines(lines);
    for (std::size_t done = 0; done < piece.size();) {
      const ssize_t count = ::write(STDOUT_FILENO, piece.data() + done, piece.size() - done);
      if (count >= 0) done += static_cast<std::size_t>(count);
      if (count >= 0 || errno == EINTR) continue;
      const int error = errno;
      if (is_file && done > 0) {
        const off_t start = lseek(STDOUT_FILENO, -static_cast<off_t>(done), SEEK_CUR);
        [[maybe_unused]] const int best_effort = ftruncate(STDOUT_FILENO, start);
      }
      throw_unwritten(error);
    }
    lines.remove_prefix(piece.size());
  }
  if (is_file && fdatasync(STDOUT_FILENO) != 0 && errno != EINVAL) throw_unwritten(errno);
}

}  // namespace adql::cli
