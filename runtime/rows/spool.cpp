#include "runtime/rows/spool.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "adql/base/diagnostic.h"

// A cell is the index of its Value's alternative, then 8 bytes of number, or a length and the text.

namespace adql {
namespace {

constexpr std::size_t least_block_bytes = 1 << 12;
constexpr std::size_t most_block_bytes = 1 << 20;
constexpr std::size_t all_blocks_bytes = 1 << 24;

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
  if (const auto* huge = std::get_if<std::uint64_t>(&cell)) put(block, *huge);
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
    case 4: cell = take<std::uint64_t>(bytes); break;
    default:
      const auto size = take<std::size_t>(bytes);
      cell.emplace<std::string>(bytes.substr(0, size));
      bytes.remove_prefix(size);
  }
}

}  // namespace

/// Whole rows, at a place in a file.
struct SpooledBlock {
  off_t offset;
  std::size_t size;
};

/// An unnamed temporary file, which is created on the first write.
class SpoolFile {
 public:
  SpoolFile() = default;
  SpoolFile(const SpoolFile&) = delete;
  SpoolFile& operator=(const SpoolFile&) = delete;
  ~SpoolFile() {
    if (file_ >= 0) close(file_);
  }

  SpooledBlock append(std::string_view bytes) {
    if (file_ < 0) {
      std::string path = temporary_folder() + "/adqlc-XXXXXX";
      file_ = mkstemp(path.data());
      if (file_ < 0) throw_spool_failure();
      unlink(path.c_str());
    }
    const SpooledBlock block{end_, bytes.size()};
    while (!bytes.empty()) {
      const ssize_t written = write(file_, bytes.data(), bytes.size());
      if (written < 0) throw_spool_failure();
      bytes.remove_prefix(static_cast<std::size_t>(written));
      end_ += written;
    }
    return block;
  }

  void read(const SpooledBlock& block, std::string& bytes) const {
    bytes.resize(block.size);
    const ssize_t count = pread(file_, bytes.data(), block.size, block.offset);
    if (count != static_cast<ssize_t>(block.size)) throw_spool_failure();
  }

 private:
  int file_ = -1;
  off_t end_ = 0;
};

/// What the spools of one sorter share.
struct SpoolBacking {
  Table table;
  SpoolFile file;
};

struct Spool::Store {
  std::shared_ptr<SpoolBacking> backing;
  std::vector<SpooledBlock> blocks;
  std::string last_block;
  std::int64_t rows = 0;
};

class Spool::Reader : public RowReader {
 public:
  explicit Reader(std::shared_ptr<const Store> store) : store_(std::move(store)) {}

  const Table& table() const override { return store_->backing->table; }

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
    if (index == store_->blocks.size()) rest_ = store_->last_block;
    if (index >= store_->blocks.size()) return;
    store_->backing->file.read(store_->blocks[index], block_);
    rest_ = block_;
  }

  std::shared_ptr<const Store> store_;
  std::size_t next_block_ = 0;
  std::string block_;
  std::string_view rest_;
};

Spool::Spool(RowReader& rows) {
  SpoolSorter sorter(rows.table(), 1);
  for (Row row; rows.next(row);) sorter.add(0, row);
  *this = sorter.take(0);
}

std::int64_t Spool::size() const {
  return store_->rows;
}

std::unique_ptr<RowReader> Spool::read() const {
  return std::make_unique<Reader>(store_);
}

SpoolSorter::SpoolSorter(Table table, std::size_t spools)
    : block_bytes_(
          std::clamp(all_blocks_bytes / (spools + 1), least_block_bytes, most_block_bytes)) {
  const auto backing = std::make_shared<SpoolBacking>();
  backing->table = std::move(table);
  for (std::size_t i = 0; i < spools; ++i) {
    stores_.push_back(std::make_shared<Spool::Store>(Spool::Store{backing}));
  }
}

void SpoolSorter::add(std::size_t spool, const Row& row) {
  Spool::Store& store = *stores_[spool];
  for (const Value& cell : row) encode(store.last_block, cell);
  ++store.rows;
  if (store.last_block.size() < block_bytes_) return;
  store.blocks.push_back(store.backing->file.append(store.last_block));
  store.last_block.clear();
}

}  // namespace adql
