#include "runtime/engines/tap/metadata_cache.h"

#include <fmt/core.h>
#include <unistd.h>

#include <fstream>
#include <functional>

#include "adql/schema/metadata.h"

namespace adql::tap {
namespace {

namespace fs = std::filesystem;

std::string hashed(const std::string& text) {
  return fmt::format("{:016x}", std::hash<std::string>()(text));
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code failure;
  for (fs::directory_iterator at(folder, failure), end; at != end; at.increment(failure))
    entries.push_back(at->path());
  return entries;
}

}  // namespace

MetadataCache::MetadataCache(const MetadataCacheSettings& settings, const std::string& owner)
    : lifetime_(settings.lifetime) {
  // The 1 is the version of this layout.
  if (!settings.folder.empty() && lifetime_.count() > 0)
    folder_ = fs::path(settings.folder) / "services-1" / hashed(owner);
}

bool MetadataCache::is_fresh(const fs::path& path) const {
  std::error_code failure;
  const fs::file_time_type made = fs::last_write_time(path, failure);
  return !failure && std::chrono::abs(fs::file_time_type::clock::now() - made) < lifetime_;
}

std::optional<Catalog> MetadataCache::find(const std::string& key) const try {
  const fs::path path = folder_ / hashed(key);
  if (folder_.empty() || !is_fresh(path)) return std::nullopt;
  return read_tableset_file(path);
} catch (const Error&) {
  return std::nullopt;
}

/// Private tables are nobody else's business. Each new login has a folder, so old ones are cleared.
void MetadataCache::make_folder() const {
  std::error_code failure;
  if (!fs::create_directories(folder_, failure)) return;
  fs::permissions(folder_, fs::perms::owner_all, failure);
  for (const fs::path& other : entries_of(folder_.parent_path())) {
    if (!is_fresh(other)) fs::remove_all(other, failure);
  }
}

void MetadataCache::keep(const std::string& key, const Catalog& tables) const {
  if (folder_.empty()) return;
  make_folder();
  // Another process may be reading the entry, or writing it too.
  const fs::path draft = folder_ / fmt::format("draft-{}", gettid());
  std::ofstream file(draft);
  file << write_tableset(tables);
  file.close();
  std::error_code failure;
  if (file) fs::rename(draft, folder_ / hashed(key), failure);
}

bool MetadataCache::forget(fs::file_time_type time) const {
  bool found = false;
  std::error_code failure;
  for (const fs::path& entry : entries_of(folder_)) {
    if (fs::last_write_time(entry, failure) < time) found |= fs::remove(entry, failure);
  }
  return found;
}

}  // namespace adql::tap
