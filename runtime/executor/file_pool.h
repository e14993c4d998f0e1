#pragma once

#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "adql/plan/exec_plan.h"
#include "runtime/executor/resident_table.h"
#include "runtime/executor/table_input.h"
#include "runtime/io/disk_file.h"

namespace adql {

/// Opens the files of a plan. A file that was opened to be described stays open for the first step
/// that reads it, so it is not read through again. A pipe or a URL is copied to disk, since
/// several steps may read it. Safe from many threads.
class FilePool : public std::enable_shared_from_this<FilePool> {
 public:
  explicit FilePool(ReadOptions options) : options_(std::move(options)) {}

  /// Opens the files, and describes each as a temporary table.
  std::vector<Table> describe(const std::vector<TableFile>& files);
  TableInput input(const TableFile& file);
  /// Null unless the file has been described, and is a HATS catalogue.
  std::shared_ptr<const hats::Catalogue> catalogue(const TableFile& file);
  /// From now on, reading `location` calls `open` instead, so that rows need not be in a file.
  void provide(const std::string& location, decltype(TableInput::open) open);
  void forget(const std::string& location);
  /// Reads the file now, and never again, unless it is a HATS catalogue, or Parquet that is too
  /// large for memory. Throws Error.
  void make_resident(const TableFile& file, const MatchMetadata& match);
  /// Null unless that was done.
  std::shared_ptr<const ResidentTable> resident(const TableFile& file);
  /// Of the Parquet files that have been described.
  std::vector<std::string> parquet_paths();

 private:
  std::unique_ptr<TableReader> open(const std::string& location);
  bool is_opened(const std::string& location);
  std::shared_ptr<DiskFile> on_disk(const std::string& location);

  ReadOptions options_;
  std::mutex mutex_;
  std::map<std::string, decltype(TableInput::open)> provided_;
  std::multimap<std::string, std::unique_ptr<TableReader>> unread_;  ///< By location.
  std::vector<std::string> parquet_paths_;
  std::map<std::string, std::shared_ptr<const ResidentTable>> residents_;  ///< By location.
  std::size_t resident_bytes_ = 0;
  std::map<std::string, std::shared_ptr<const hats::Catalogue>> catalogues_;  ///< By location.
  std::map<std::string, std::shared_future<std::shared_ptr<DiskFile>>> opened_;
};

}  // namespace adql
