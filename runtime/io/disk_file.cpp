#include "runtime/io/disk_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "adql/base/diagnostic.h"

namespace adql {
namespace {

class DiskSource final : public ByteSource {
 public:
  DiskSource(std::shared_ptr<DiskFile> file, std::string name, std::size_t offset, std::size_t end)
      : file_(std::move(file)),
        name_(std::move(name)),
        start_(offset),
        offset_(offset),
        end_(end) {}

  std::size_t read(char* buffer, std::size_t size) override {
    size = std::min(size, end_ - offset_);
    const ssize_t count =
        TEMP_FAILURE_RETRY(pread(file_->descriptor(), buffer, size, static_cast<off_t>(offset_)));
    if (count < 0) fail_to_read(name_);
    offset_ += static_cast<std::size_t>(count);
    return static_cast<std::size_t>(count);
  }

  int descriptor() const override {
    return start_ == 0 && end_ == SIZE_MAX ? file_->descriptor() : -1;
  }

 private:
  std::shared_ptr<DiskFile> file_;
  std::string name_;
  std::size_t start_;
  std::size_t offset_;
  std::size_t end_;
};

class DiskSink final : public ByteSink {
 public:
  explicit DiskSink(std::shared_ptr<DiskFile> file) : file_(std::move(file)) {}
  void write(std::string_view bytes) override { file_->append(bytes); }

 private:
  std::shared_ptr<DiskFile> file_;
};

}  // namespace

DiskFile::DiskFile(int descriptor, std::string name)
    : descriptor_(descriptor), name_(std::move(name)) {}

DiskFile::~DiskFile() {
  close(descriptor_);
}

std::shared_ptr<DiskFile> DiskFile::temporary() {
  const std::string folder = temporary_folder();
  auto file = unnamed(folder, "a temporary file in " + folder);
  fchmod(file->descriptor(), S_IRUSR | S_IWUSR);
  return file;
}

std::shared_ptr<DiskFile> DiskFile::unnamed(const std::string& folder, const std::string& name) {
  int descriptor = open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
  if (descriptor < 0) {  // Network file systems lack O_TMPFILE.
    std::string path = folder + "/.adqlc-XXXXXX";
    descriptor = mkostemp(path.data(), O_CLOEXEC);
    if (descriptor < 0) fail_to_write(name);
    unlink(path.c_str());
  }
  return std::make_shared<DiskFile>(descriptor, name);
}

std::string DiskFile::path() const {
  return path_of_descriptor(descriptor_);
}

std::size_t DiskFile::size() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) fail_to_read(name_);
  return static_cast<std::size_t>(status.st_size);
}

void DiskFile::append(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(descriptor_, bytes.data(), bytes.size()));
    // A parent process may have made the pipe non-blocking.
    pollfd room{descriptor_, POLLOUT, 0};
    if (count < 0 && errno == EAGAIN && TEMP_FAILURE_RETRY(poll(&room, 1, -1)) > 0) continue;
    if (count < 0) fail_to_write(name_);
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

std::unique_ptr<ByteSource> DiskFile::source(std::size_t offset, std::size_t end) {
  return std::make_unique<DiskSource>(shared_from_this(), name_, offset, end);
}

std::unique_ptr<ByteSink> DiskFile::sink() {
  return std::make_unique<DiskSink>(shared_from_this());
}

std::string temporary_folder() {
  const char* chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != 0 ? chosen : "/tmp";
}

std::string path_of_descriptor(int descriptor) {
  return fmt::format("/proc/self/fd/{}", descriptor);
}

std::shared_ptr<DiskFile> as_disk_file(ByteSource& bytes, const std::string& name) {
  if (bytes.descriptor() >= 0) {
    const int copy = fcntl(bytes.descriptor(), F_DUPFD_CLOEXEC, 0);
    if (copy < 0) fail_to_read(name);
    return std::make_shared<DiskFile>(copy, name);
  }
  auto file = DiskFile::temporary();
  copy_bytes(bytes, *file->sink());
  return file;
}

void fail_to_read(const std::string& name) {
  const std::string cause = std::generic_category().message(errno);
  throw Error("unreadable-table"_code, fmt::format("cannot read {}: {}", name, cause));
}

void fail_to_write(const std::string& name) {
  const std::string cause = std::generic_category().message(errno);
  throw Error("write-failed"_code, fmt::format("cannot write {}: {}", name, cause));
}

}  // namespace adql
