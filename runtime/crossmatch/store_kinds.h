#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/crossmatch/store.h"

// The two kinds of store. open_store() and attach_store() choose between them.

namespace adql::crossmatch {

std::unique_ptr<Store> open_database_store(const std::string& url,
                                           const Cancellation& cancellation);

/// Each table is a folder of Parquet files in it.
std::unique_ptr<Store> open_folder_store(const std::string& folder, const Resources& resources,
                                         const Cancellation& cancellation);
/// The URL of the SQLite file that has its notes.
std::string notes_of_folder(const std::string& folder);
std::string attach_folder(Executor& executor, const std::string& folder,
                          const std::vector<std::string>& tables);

}  // namespace adql::crossmatch
