#include "runtime/tables/folder_keys.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "runtime/io/http/client.h"
#include "runtime/tables/common/cells.h"

namespace adql {
namespace {

/// Their values are text, or NULL.
std::vector<FolderKey> keys_as_spelt(const std::string& location, const std::string& path) {
  const std::size_t given = location.rfind('/', location.find_first_of("*?["));
  const std::size_t own = path.starts_with(location) ? location.size() : given + 1;
  std::vector<FolderKey> keys;
  for (const auto& folder : std::filesystem::path(path.substr(own)).parent_path()) {
    const std::string name = folder.string();
    const std::size_t equals = name.find('=');
    if (equals == 0 || equals == std::string::npos) continue;
    const std::string text = percent_decode(name.substr(equals + 1));
    keys.push_back(
        {{name.substr(0, equals)}, text == "__HIVE_DEFAULT_PARTITION__" ? Value() : text});
  }
  return keys;
}

/// As in CSV, 007 is text, and so is a number that a double would round.
Type narrowest_type(const std::string& text) {
  if (const auto integer = parse_integer(text))
    return std::to_string(*integer) == text ? Type::BigInt : Type::Text;
  const bool is_short = text.size() <= 15 || text.find('.') != std::string::npos;
  return is_short && text.find_first_of("nN") == std::string::npos && parse_double(text)
             ? Type::Double
             : Type::Text;
}

}  // namespace

std::vector<std::vector<FolderKey>> folder_keys(const std::string& location,
                                                const std::vector<std::string>& paths) {
  std::vector<std::vector<FolderKey>> all;
  std::map<std::string, Type> types;
  for (const std::string& path : paths) {
    for (const FolderKey& key : all.emplace_back(keys_as_spelt(location, path))) {
      Type& type = types.try_emplace(key.column.name, Type::BigInt).first->second;
      if (const auto* text = std::get_if<std::string>(&key.value))
        type = std::max(type, narrowest_type(*text));
    }
  }
  for (std::vector<FolderKey>& keys : all) {
    for (FolderKey& key : keys) {
      key.column.type = types[key.column.name];
      if (is_null(key.value) || key.column.type == Type::Text) continue;
      const std::string text = std::get<std::string>(key.value);
      parse_cell(text, key.column.type, Notation::Plain, key.value);
    }
  }
  return all;
}

}  // namespace adql
