#include "runtime/executor/spool.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "base/diagnostic.h"

// A cell is the index of its Value's alternative, then 8 bytes of number, or a length and the text.

namespace adql {
namespace {

constexpr std::size_t block_bytes = 1 << 20;

std::string temporary_folder() {
  const char* folder = std::getenv("TMPDIR");
  return folder && *folder ? folder : "/tmp";
}

[[noreturn]] void throw_spool_failure() {
  throw Error("cannot-spool"_code,
              fmt::format("cannot keep rows in {}: {}", temporary_folder(), std::strerror(errno)),
              "set TMPDIR to a folder with room for the rows that pass between nodes");
}

template <typename Number>
void put(std::string& block, Number number) {
  block.append(reinterpret_cast<const char*>(&number), sizeof number);
}

template <typename Number>
Number take(std::string_view& bytes) {
  Number number{};
  std::memcpy(&number, bytes.data(), sizeof number);
  bytes.remove_prefix(sizeof number);
  return number;
}

void encode(std::string& block, const Value& cell) {
  block += static_cast<char>(cell.index());
  if (const auto* integer = std::get_if<std::int64_t>(&cell)) put(block, *integer);
  if (const auto* number = std::get_if<double>(&cell)) put(block, *number);
  if (const auto* text = std::get_if<std::string>(&cell)) {
    put(block, text->size());
    block += *text;
  }
}

void decode(std::string_view& bytes, Value& cell) {
  switch (take<char>(bytes)) {
    case 0: cell = {}; break;
    case 1: cell = take<std::int64_t>(bytes); break;
    case 2: cell = take<double>(bytes); break;
    default:
      const auto size = take<std::size_t>(bytes);
      cell.emplace<std::string>(bytes.substr(0, size));
      bytes.remove_prefix(size);
  }
}

}  // namespace

struct Spool::Store {
  Table table;
  int file = -1;
  std::vector<std::size_t> block_sizes;  ///< Of those in the file. Each holds whole rows.
  std::string last_block;

  ~Store() {
    if (file >= 0) close(file);
  }

  void flush() {
    if (file < 0) {
      std::string path = temporary_folder() + "/adqlc-XXXXXX";
      file = mkstemp(path.data());
      if (file < 0) throw_spool_failure();
      unlink(path.c_str());
    }
    for (std::string_view rest = last_block; !rest.empty();) {
      const ssize_t written = write(file, rest.data(), rest.size());
      if (written < 0) throw_spool_failure();
      rest.remove_prefix(static_cast<std::size_t>(written));
    }
    block_sizes.push_back(last_block.size());
    last_block.clear();
  }
};

class Spool::Reader : public RowReader {
 public:
  explicit Reader(std::shared_ptr<const Store> store) : store_(std::move(store)) {}

  const Table& table() const override { return store_->table; }

  bool next(Row& row) override {
    if (rest_.empty()) take_block();
    if (rest_.empty()) return false;
    row.resize(table().columns.size());
    for (Value& cell : row) decode(rest_, cell);
    return true;
  }

 private:
  void take_block() {
    const std::size_t index = next_block_++;
    if (index == store_->block_sizes.size()) rest_ = store_->last_block;
    if (index >= store_->block_sizes.size()) return;
    block_.resize(store_->block_sizes[index]);
    const auto size = static_cast<ssize_t>(block_.size());
    if (pread(store_->file, block_.data(), block_.size(), offset_) != size) throw_spool_failure();
    offset_ += size;
    rest_ = block_;
  }

  std::shared_ptr<const Store> store_;
  std::size_t next_block_ = 0;
  off_t offset_ = 0;
  std::string block_;
  std::string_view rest_;
};

Spool::Spool(RowReader& rows) : store_(std::make_shared<Store>()) {
  store_->table = rows.table();
  for (Row row; rows.next(row); ++size_) {
    for (const Value& cell : row) encode(store_->last_block, cell);
    if (store_->last_block.size() >= block_bytes) store_->flush();
  }
}

std::unique_ptr<RowReader> Spool::read() const {
  return std::make_unique<Reader>(store_);
}

}  // namespace adql
