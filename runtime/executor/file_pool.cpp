#include "runtime/executor/file_pool.h"

#include "runtime/tables/common/format.h"
#include "runtime/tables/common/locations.h"
#include "runtime/tables/hats/scan.h"
#include "runtime/tables/parquet/scan.h"

namespace adql {

std::vector<Table> FilePool::describe(const std::vector<TableFile>& files) {
  std::vector<TableInput> inputs;
  inputs.reserve(files.size());
  for (const TableFile& file : files) inputs.push_back(input(file));
  std::vector<std::unique_ptr<TableReader>> readers =
      open_inputs(inputs, options_.resources.thread_count());

  const std::lock_guard lock(mutex_);
  std::vector<Table> tables;
  for (std::size_t i = 0; i < files.size(); ++i) {
    tables.push_back(local_table(files[i].table, *readers[i]));
    if (const ParquetScan* scan = readers[i]->parquet_scan())
      std::ranges::copy(scan->paths(), std::back_inserter(parquet_paths_));
    catalogues_[files[i].location] = readers[i]->catalogue();
    unread_.emplace(files[i].location, std::move(readers[i]));
  }
  return tables;
}

TableInput FilePool::input(const TableFile& file) {
  return {file.table, [this, location = file.location] {
            std::unique_lock lock(mutex_);
            if (auto unread = unread_.extract(location)) return std::move(unread.mapped());
            const auto provided = provided_.contains(location) ? provided_[location] : nullptr;
            lock.unlock();
            return provided ? provided() : open(location);
          }};
}

std::shared_ptr<const hats::Catalogue> FilePool::catalogue(const TableFile& file) {
  const std::lock_guard lock(mutex_);
  return catalogues_[file.location];
}

std::unique_ptr<TableReader> FilePool::open(const std::string& location) {
  const auto [file, part] = FileAndPart(location);
  if (names_many_files(file)) return open_table(location, options_);
  if (auto catalogue = is_opened(file) ? nullptr : hats::find_catalogue(location, options_))
    return hats::open_catalogue(std::move(catalogue), options_.resources);
  ReadOptions options = options_;
  options.path = file;
  options.part = part;
  return open_table(on_disk(file)->source(), displayed_location(file), options);
}

std::vector<std::string> FilePool::parquet_paths() {
  const std::lock_guard lock(mutex_);
  return parquet_paths_;
}

void FilePool::provide(const std::string& location, decltype(TableInput::open) open) {
  const std::lock_guard lock(mutex_);
  unread_.erase(location);
  provided_[location] = std::move(open);
}

void FilePool::forget(const std::string& location) {
  const std::lock_guard lock(mutex_);
  provided_.erase(location);
}

void FilePool::make_resident(const TableFile& file, const MatchMetadata& match) {
  if (resident(file) || catalogue(file)) return;
  const std::size_t room = options_.resources.memory_limit() / 2 - resident_bytes_;
  const std::unique_ptr<TableReader> reader = input(file).open();
  const Table& table = reader->table();
  const auto cells = table.columns.size() * static_cast<std::size_t>(table.row_count.value_or(0));
  if (reader->parquet_scan() != nullptr && cells * sizeof(double) > room) return;
  const auto rows = std::make_shared<const ResidentTable>(*reader, match, room);
  // These are left to each query, which reports the fault if it meets it.
  if (reader->truncated() || !rows->has_valid_text()) return;
  provide(file.location, [rows] { return rows->read(all_columns(rows->table())); });
  const std::lock_guard lock(mutex_);
  residents_[file.location] = rows;
  resident_bytes_ += std::min(rows->bytes_in_memory(), room);
}

std::shared_ptr<const ResidentTable> FilePool::resident(const TableFile& file) {
  const std::lock_guard lock(mutex_);
  const auto found = residents_.find(file.location);
  return found == residents_.end() ? nullptr : found->second;
}

bool FilePool::is_opened(const std::string& location) {
  const std::lock_guard lock(mutex_);
  return opened_.contains(location);
}

std::shared_ptr<DiskFile> FilePool::on_disk(const std::string& location) {
  const auto fetch = [location] { return as_disk_file(*open_source(location), location); };
  std::unique_lock lock(mutex_);
  const auto file =
      opened_.try_emplace(location, std::async(std::launch::deferred, fetch)).first->second;
  lock.unlock();
  return file.get();
}

}  // namespace adql
