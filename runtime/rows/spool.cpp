#include "runtime/rows/spool.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <variant>

#include "adql/base/diagnostic.h"
#include "runtime/io/disk_file.h"
#include "runtime/rows/batch_bytes.h"

namespace adql {
namespace {

constexpr std::size_t least_block_bytes = 1 << 12;
constexpr std::size_t most_block_bytes = 1 << 20;
constexpr std::size_t all_blocks_bytes = 1 << 25;

[[noreturn]] void throw_spool_failure() {
  throw Error("cannot-spool"_code,
              fmt::format("cannot keep rows in {}: {}", temporary_folder(), std::strerror(errno)),
              "set TMPDIR to a folder with room for the rows that do not fit in memory");
}

}  // namespace

/// A batch, at a place in a file.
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

  SpooledBlock append(const Batch& batch) {
    if (file_ < 0) {
      std::string path = temporary_folder() + "/adqlc-XXXXXX";
      file_ = mkstemp(path.data());
      if (file_ < 0) throw_spool_failure();
      unlink(path.c_str());
    }
    const std::string bytes = batch_to_bytes(batch);
    const SpooledBlock block{end_, bytes.size()};
    for (std::string_view rest = bytes; !rest.empty();) {
      const ssize_t written = write(file_, rest.data(), rest.size());
      if (written < 0) throw_spool_failure();
      rest.remove_prefix(static_cast<std::size_t>(written));
      end_ += written;
    }
    return block;
  }

  Batch read(const SpooledBlock& block) const {
    const auto bytes = std::make_shared<std::string>(block.size, 0);
    const ssize_t count = pread(file_, bytes->data(), block.size, block.offset);
    if (count != static_cast<ssize_t>(block.size)) throw_spool_failure();
    return batch_from_bytes(bytes);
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
  std::shared_ptr<SpoolBacking> backing = std::make_shared<SpoolBacking>();
  std::vector<std::variant<Batch, SpooledBlock>> batches;
  std::int64_t rows = 0;
  std::size_t bytes_in_memory = 0;
  std::size_t most_bytes_in_memory = 0;

  void add(Batch batch) {
    rows += static_cast<std::int64_t>(batch.rows);
    const std::size_t bytes = size_in_bytes(batch);
    if (bytes_in_memory + bytes > most_bytes_in_memory) {
      batches.emplace_back(backing->file.append(batch));
    } else {
      bytes_in_memory += bytes;
      batches.emplace_back(std::move(batch));
    }
  }
};

class Spool::Reader final : public BatchReader<> {
 public:
  explicit Reader(Spool spool) : spool_(std::move(spool)) {}

  const Table& table() const override { return spool_.store_->backing->table; }

  bool next_batch(Batch& batch) override {
    if (next_ == spool_.batch_count()) return false;
    batch = spool_.batch(next_++);
    return true;
  }

 private:
  Spool spool_;
  std::size_t next_ = 0;
};

Spool::Spool(Table table, std::size_t most_bytes_in_memory) : store_(std::make_shared<Store>()) {
  store_->backing->table = std::move(table);
  store_->most_bytes_in_memory = most_bytes_in_memory;
}

Spool::Spool(RowReader& rows, std::size_t most_bytes_in_memory)
    : Spool(rows.table(), most_bytes_in_memory) {
  for (Batch batch; rows.next_batch(batch);) add(std::exchange(batch, {}));
}

void Spool::add(Batch batch) {
  store_->add(std::move(batch));
}

std::int64_t Spool::size() const {
  return store_->rows;
}

std::size_t Spool::bytes_in_memory() const {
  return store_->bytes_in_memory;
}

std::size_t Spool::batch_count() const {
  return store_->batches.size();
}

Batch Spool::batch(std::size_t index) const {
  const auto& stored = store_->batches[index];
  const auto* block = std::get_if<SpooledBlock>(&stored);
  return block != nullptr ? store_->backing->file.read(*block) : std::get<Batch>(stored);
}

std::unique_ptr<RowReader> Spool::read() const {
  return std::make_unique<Reader>(*this);
}

SpoolSorter::SpoolSorter(Table table, std::size_t spools)
    : routed_(spools),
      block_bytes_(
          std::clamp(all_blocks_bytes / (spools + 1), least_block_bytes, most_block_bytes)) {
  const auto backing = std::make_shared<SpoolBacking>();
  backing->table = std::move(table);
  for (std::size_t i = 0; i < spools; ++i) {
    stores_.push_back(std::make_shared<Spool::Store>(Spool::Store{backing}));
    last_rows_.emplace_back(backing->table.columns);
  }
}

void SpoolSorter::add(std::size_t spool, const Row& row) {
  BatchBuilder& rows = last_rows_[spool];
  rows.add(row);
  if (rows.bytes() >= block_bytes_) stores_[spool]->add(rows.finish());
}

void SpoolSorter::add(const Batch& batch, const std::vector<Route>& routes) {
  for (const auto [spool, row] : routes) routed_[spool].push_back(row);
  for (const Route& route : routes) {
    std::vector<std::uint32_t>& routed = routed_[route.spool];
    if (routed.empty()) continue;
    BatchBuilder& rows = last_rows_[route.spool];
    rows.add(batch, routed);
    routed.clear();
    if (rows.bytes() >= block_bytes_) stores_[route.spool]->add(rows.finish());
  }
}

Spool SpoolSorter::take(std::size_t spool) {
  BatchBuilder& rows = last_rows_[spool];
  stores_[spool]->most_bytes_in_memory = SIZE_MAX;
  if (rows.rows() > 0) stores_[spool]->add(rows.finish());
  return Spool(std::move(stores_[spool]));
}

}  // namespace adql
