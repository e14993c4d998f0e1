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
            lock.unlock();
            return open_table(location, options_);
          }};
}

}  // namespace adql
