#include "runtime/executor/file_pool.h"

namespace adql {

std::vector<Table> FilePool::describe(const std::vector<TableFile>& files) {
  std::vector<TableInput> inputs;
  inputs.reserve(files.size());
  for (const TableFile& file : files) inputs.push_back(input(file));
  std::vector<std::unique_ptr<TableReader>> readers = open_inputs(inputs);

  const std::lock_guard lock(mutex_);
  std::vector<Table> tables;
  for (std::size_t i = 0; i < files.size(); ++i) {
    tables.push_back(local_table(files[i].table, *readers[i]));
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
            if (provided) return provided();
            ReadOptions options = options_;
            options.path = location;
            return open_table(on_disk(location)->source(), displayed_location(location), options);
          }};
}

void FilePool::provide(const std::string& location, decltype(TableInput::open) open) {
  const std::lock_guard lock(mutex_);
  unread_.erase(location);
  provided_[location] = std::move(open);
}

std::shared_ptr<DiskFile> FilePool::on_disk(const std::string& location) {
  const auto open = [location] { return as_disk_file(*open_source(location), location); };
  std::unique_lock lock(mutex_);
  const auto file =
      opened_.try_emplace(location, std::async(std::launch::deferred, open)).first->second;
  lock.unlock();
  return file.get();
}

}  // namespace adql
