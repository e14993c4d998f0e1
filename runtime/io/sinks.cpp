#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "runtime/io/bytes.h"
#include "runtime/io/disk_file.h"

namespace adql {
namespace {

class StringSink final : public ByteSink {
 public:
  explicit StringSink(std::string& bytes) : bytes_(bytes) {}
  void write(std::string_view bytes) override { bytes_ += bytes; }

 private:
  std::string& bytes_;
};

/// Writing through a symbolic link changes the file that it names, and leaves the link.
std::string follow_links(const std::string& path) {
  const std::unique_ptr<char, decltype(&std::free)> real(realpath(path.c_str(), nullptr),
                                                         &std::free);
  return real ? real.get() : path;
}

std::string folder_of(const std::string& path) {
  const std::size_t slash = path.rfind('/');
  return slash == std::string::npos ? "./" : path.substr(0, slash + 1);
}

/// Fills a file that has no name, and names it only when it is whole.
class WholeFileSink final : public ByteSink {
 public:
  explicit WholeFileSink(const std::string& path)
      : name_(path), path_(follow_links(path)), file_(DiskFile::unnamed(folder_of(path_), path)) {}

  void write(std::string_view bytes) override { file_->append(bytes); }
  int descriptor() const override { return file_->descriptor(); }

  void close() override {
    // link() fails if the target exists, so a temporary name is linked and then renamed over it.
    const std::string draft =
        fmt::format("{}.adqlc-{}-{}", folder_of(path_), getpid(), file_->descriptor());
    try {
      name_as(draft);
      struct stat old {};
      if (stat(path_.c_str(), &old) == 0) {
        // Some file systems report a full disk only now, while the old file can still be kept.
        if (fdatasync(file_->descriptor()) != 0 && errno != EINVAL) fail_to_write(name_);
        chmod(draft.c_str(), old.st_mode & ACCESSPERMS);
      }
      if (std::rename(draft.c_str(), path_.c_str()) != 0) fail_to_write(name_);
    } catch (...) {
      unlink(draft.c_str());
      throw;
    }
  }

 private:
  void name_as(const std::string& path) {
    if (linkat(AT_FDCWD, file_->path().c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0) {
      return;
    }
    const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0) fail_to_write(name_);
    const auto copy = std::make_shared<DiskFile>(descriptor, name_);
    copy_bytes(*file_->source(), *copy->sink());
    if (fsync(descriptor) != 0) fail_to_write(name_);
  }

  std::string name_;
  std::string path_;
  std::shared_ptr<DiskFile> file_;
};

std::unique_ptr<ByteSink> direct_sink(int descriptor, const std::string& name) {
  if (descriptor < 0) fail_to_write(name);
  return std::make_shared<DiskFile>(descriptor, name)->sink();
}

}  // namespace

std::unique_ptr<ByteSink> open_sink(const std::string& path) {
  if (path == "-" || path == "/dev/stdout") {
    return direct_sink(dup(STDOUT_FILENO), "standard output");
  }
  struct stat status {};
  if (stat(path.c_str(), &status) == 0) {
    const bool is_already_open =
        path == "/dev/stderr" || path.starts_with("/dev/fd/") || path.starts_with("/proc/");
    if (is_already_open || !S_ISREG(status.st_mode)) {
      return direct_sink(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC), path);
    }
    if (access(path.c_str(), W_OK) != 0) fail_to_write(path);
  }
  return std::make_unique<WholeFileSink>(path);
}

std::unique_ptr<ByteSink> string_sink(std::string& bytes) {
  return std::make_unique<StringSink>(bytes);
}

}  // namespace adql
