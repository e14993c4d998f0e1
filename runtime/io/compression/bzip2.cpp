#include <bzlib.h>

#include <algorithm>
#include <new>

#include "adql/base/diagnostic.h"
#include "runtime/io/bytes.h"

namespace adql {
namespace {

class Bzip2Source final : public ByteSource {
 public:
  Bzip2Source(std::unique_ptr<ByteSource> source, std::string name)
      : source_(std::move(source)), name_(std::move(name)) {}
  Bzip2Source(const Bzip2Source&) = delete;
  Bzip2Source& operator=(const Bzip2Source&) = delete;
  ~Bzip2Source() override { BZ2_bzDecompressEnd(&stream_); }

  std::size_t read(char* buffer, std::size_t size) override {
    const auto room = static_cast<unsigned>(std::min(size, block_.size()));
    stream_.next_out = buffer;
    stream_.avail_out = room;
    while (stream_.avail_out == room) {
      if (stream_.avail_in == 0) {
        stream_.next_in = block_.data();
        stream_.avail_in = static_cast<unsigned>(source_->read(block_.data(), block_.size()));
      }
      const bool has_input = stream_.avail_in > 0;
      // Parallel compressors write many streams end to end.
      if (stream_.state == nullptr && !has_input) break;
      if (stream_.state == nullptr && BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK)
        throw std::bad_alloc();
      const int status = BZ2_bzDecompress(&stream_);
      if (status == BZ_STREAM_END) {
        BZ2_bzDecompressEnd(&stream_);
      } else if (status != BZ_OK || (!has_input && stream_.avail_out == room)) {
        throw Error::in_file(
            "bad-table"_code, name_, 0,
            status == BZ_OK ? "the bzip2 data is cut short" : "the bzip2 data is damaged");
      }
    }
    return room - stream_.avail_out;
  }

 private:
  std::unique_ptr<ByteSource> source_;
  std::string name_;
  std::string block_ = std::string(std::size_t{1} << 16U, 0);
  bz_stream stream_{};
};

}  // namespace

std::unique_ptr<ByteSource> bunzip2(std::unique_ptr<ByteSource> source, std::string name) {
  return std::make_unique<Bzip2Source>(std::move(source), std::move(name));
}

}  // namespace adql
