#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "adql/plan/planner.h"

namespace adql::tap {

/// What one service has told one user of its tables, as tablesets on disk. It only saves time, so
/// an entry that cannot be read or written is passed over.
class MetadataCache {
 public:
  /// `owner` tells services and users apart. Only a hash of it is stored.
  MetadataCache(const MetadataCacheSettings& settings, const std::string& owner);

  /// Nothing if there is no such entry, or it has expired.
  std::optional<Catalog> find(const std::string& key) const;
  void keep(const std::string& key, const Catalog& tables) const;
  /// Drops the entries made before `time`, and gives whether there were any.
  bool forget(std::filesystem::file_time_type time = std::filesystem::file_time_type::max()) const;

 private:
  bool is_fresh(const std::filesystem::path& path) const;
  void make_folder() const;

  std::filesystem::path folder_;  ///< Empty if nothing is to be kept.
  std::chrono::seconds lifetime_;
};

}  // namespace adql::tap
