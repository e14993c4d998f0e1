#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <new>

#include "adql/base/diagnostic.h"
#include "runtime/io/bytes.h"

namespace adql {
namespace {

constexpr int gzip_window = MAX_WBITS + 16;  // zlib's way of asking for a gzip header.
constexpr std::size_t gzip_block = 1 << 16;

class GzipSource final : public ByteSource {
 public:
  GzipSource(std::unique_ptr<ByteSource> source, std::string name)
      : source_(std::move(source)), name_(std::move(name)) {
    if (inflateInit2(&stream_, gzip_window) != Z_OK) throw std::bad_alloc();
  }
  GzipSource(const GzipSource&) = delete;
  GzipSource& operator=(const GzipSource&) = delete;
  ~GzipSource() override { inflateEnd(&stream_); }

  std::size_t read(char* buffer, std::size_t size) override {
    const auto room = static_cast<uInt>(std::min(size, gzip_block));
    stream_.next_out = reinterpret_cast<Bytef*>(buffer);
    stream_.avail_out = room;
    while (stream_.avail_out == room && has_input()) {
      if (member_ended_ && *stream_.next_in == 0) {  // Tapes and some archivers pad with zeros.
        ++stream_.next_in;
        --stream_.avail_in;
        continue;
      }
      if (member_ended_) inflateReset(&stream_);  // Files may be joined end to end.
      const int status = inflate(&stream_, Z_NO_FLUSH);
      member_ended_ = status == Z_STREAM_END;
      if (status != Z_OK && !member_ended_) fail("the gzip data is damaged");
    }
    return room - stream_.avail_out;
  }

 private:
  bool has_input() {
    if (stream_.avail_in > 0) return true;
    stream_.next_in = reinterpret_cast<const Bytef*>(block_.data());
    stream_.avail_in = static_cast<uInt>(source_->read(block_.data(), block_.size()));
    if (stream_.avail_in == 0 && !member_ended_) fail("the gzip data is cut short");
    return stream_.avail_in > 0;
  }

  [[noreturn]] void fail(const char* problem) const {
    throw Error::in_file("bad-table"_code, name_, 0, problem);
  }

  std::unique_ptr<ByteSource> source_;
  std::string name_;
  std::string block_ = std::string(gzip_block, 0);
  z_stream stream_{};
  bool member_ended_ = false;
};

class GzipSink final : public ByteSink {
 public:
  explicit GzipSink(std::unique_ptr<ByteSink> sink) : sink_(std::move(sink)) {
    if (deflateInit2(&stream_, Z_BEST_SPEED, Z_DEFLATED, gzip_window, 8, Z_DEFAULT_STRATEGY) !=
        Z_OK) {
      throw std::bad_alloc();
    }
  }
  GzipSink(const GzipSink&) = delete;
  GzipSink& operator=(const GzipSink&) = delete;
  ~GzipSink() override { deflateEnd(&stream_); }

  void write(std::string_view bytes) override { compress(bytes, Z_NO_FLUSH); }

  void close() override {
    compress({}, Z_FINISH);
    sink_->close();
  }

 private:
  void compress(std::string_view bytes, int flush) {
    stream_.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream_.avail_in = static_cast<uInt>(bytes.size());
    do {
      stream_.next_out = reinterpret_cast<Bytef*>(block_.data());
      stream_.avail_out = static_cast<uInt>(block_.size());
      deflate(&stream_, flush);
      sink_->write({block_.data(), block_.size() - stream_.avail_out});
    } while (stream_.avail_out == 0);
  }

  std::unique_ptr<ByteSink> sink_;
  std::string block_ = std::string(gzip_block, 0);
  z_stream stream_{};
};

}  // namespace

std::unique_ptr<ByteSource> gunzip(std::unique_ptr<ByteSource> source, std::string name) {
  return std::make_unique<GzipSource>(std::move(source), std::move(name));
}

std::unique_ptr<ByteSink> gzip(std::unique_ptr<ByteSink> sink) {
  return std::make_unique<GzipSink>(std::move(sink));
}

}  // namespace adql
