#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "adql/base/diagnostic.h"
#include "runtime/io/bytes.h"
#include "runtime/io/disk_file.h"

namespace adql {
namespace {

constexpr std::size_t copy_block = 1 << 16;

class PipeSource final : public ByteSource {
 public:
  PipeSource(int descriptor, const std::string& name) : file_(descriptor, name), name_(name) {}

  std::size_t read(char* buffer, std::size_t size) override {
    const ssize_t count = TEMP_FAILURE_RETRY(::read(file_.descriptor(), buffer, size));
    if (count < 0) fail_to_read(name_);
    return static_cast<std::size_t>(count);
  }

 private:
  DiskFile file_;
  std::string name_;
};

class StringSource final : public ByteSource {
 public:
  explicit StringSource(std::string bytes) : bytes_(std::move(bytes)) {}

  std::size_t read(char* buffer, std::size_t size) override {
    const std::size_t count = bytes_.copy(buffer, size, offset_);
    offset_ += count;
    return count;
  }

 private:
  std::string bytes_;
  std::size_t offset_ = 0;
};

}  // namespace

std::unique_ptr<ByteSource> open_local_source(const std::string& location) {
  if (location == "-") return std::make_unique<PipeSource>(dup(STDIN_FILENO), "standard input");
  const int descriptor = open(location.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) fail_to_read(location);
  struct stat status {};
  if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) {
    return std::make_shared<DiskFile>(descriptor, location)->source();
  }
  return std::make_unique<PipeSource>(descriptor, location);
}

std::unique_ptr<ByteSource> string_source(std::string bytes) {
  return std::make_unique<StringSource>(std::move(bytes));
}

std::string read_bytes(ByteSource& source, std::size_t most) {
  std::string bytes;
  for (std::size_t count = 1; count > 0 && bytes.size() < most;) {
    const std::size_t had = bytes.size();
    bytes.resize(had + std::min(most - had, copy_block));
    count = source.read(&bytes[had], bytes.size() - had);
    bytes.resize(had + count);
  }
  return bytes;
}

void copy_bytes(ByteSource& source, ByteSink& sink) {
  std::string block(copy_block, 0);
  while (const std::size_t count = source.read(block.data(), block.size())) {
    sink.write({block.data(), count});
  }
}

}  // namespace adql
