#include "runtime/tables/common/locations.h"

#include <fmt/core.h>
#include <glob.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <memory>

#include "adql/base/diagnostic.h"
#include "base/text.h"
#include "plan/endpoint.h"

namespace adql {
namespace {

namespace fs = std::filesystem;

bool is_there(const std::string& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

/// Spark and pyarrow leave files such as _SUCCESS and .part-0.crc beside their tables.
bool is_about_the_table(const fs::path& path) {
  const std::string name = to_lower(path.filename().string());
  return name.starts_with('.') || name.starts_with('_') || name.starts_with("readme");
}

void add_files(const fs::path& path, std::vector<std::string>& files) {
  if (!fs::is_directory(path)) return files.push_back(path);
  for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
    if (!is_about_the_table(entry.path())) add_files(entry.path(), files);
  }
}

std::vector<std::string> matches_of(const std::string& pattern) {
  glob_t found{};
  const std::unique_ptr<glob_t, decltype(&globfree)> owned(&found, globfree);
  glob(pattern.c_str(), 0, nullptr, &found);
  return {found.gl_pathv, found.gl_pathv + found.gl_pathc};
}

}  // namespace

FileAndPart::FileAndPart(const std::string& location) : file(location) {
  const std::size_t mark = location.rfind('#');
  if (mark == std::string::npos || location.find('/', mark) != std::string::npos ||
      is_there(location)) {
    return;
  }
  file = location.substr(0, mark);
  part = location.substr(mark + 1);
}

std::string table_name_of(const std::string& location) {
  std::string path = FileAndPart(location).file;
  if (Endpoint(path).kind == Endpoint::Kind::Web) path = path.substr(0, path.find('?'));
  path.erase(path.find_last_not_of('/') + 1);
  const std::string file = fs::path(path).filename();
  const std::string name = file.substr(0, file.find('.'));
  return name == "-" || name.find_first_of("*?[\"@") != std::string::npos ? "" : name;
}

bool names_many_files(const std::string& location) {
  std::error_code ignored;
  if (is_there(location)) return fs::is_directory(location, ignored);
  return Endpoint(location).kind == Endpoint::Kind::File &&
         location.find_first_of("*?[") != std::string::npos;
}

std::vector<std::string> list_table_files(const std::string& location) {
  const bool is_pattern = !is_there(location);
  const auto refuse = [&](const std::string& cause) {
    throw Error("unreadable-table"_code, fmt::format("cannot read {}: {}", location, cause));
  };
  std::vector<std::string> files;
  try {
    for (const std::string& path : is_pattern ? matches_of(location) : std::vector{location}) {
      if (!is_pattern || !is_about_the_table(path)) add_files(path, files);
    }
  } catch (const fs::filesystem_error& error) {
    refuse(fmt::format("{}: {}", error.path1().string(), error.code().message()));
  }
  if (files.empty()) refuse(is_pattern ? "no file matches it" : "the folder has no files");
  // So part-2 comes before part-10.
  std::ranges::sort(files, [](const std::string& a, const std::string& b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
  });
  return files;
}

}  // namespace adql
