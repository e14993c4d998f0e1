#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

namespace adql {

/// Hands out names that differ from one another in more than letter case.
class UniqueNames {
 public:
  explicit UniqueNames(std::size_t longest) : longest_(longest) {}

  /// `wish`, shortened and numbered as need be.
  std::string claim(std::string_view wish);
  void reserve(std::string_view name);
  void release(std::string_view name);

 private:
  std::size_t longest_;
  std::unordered_set<std::string> taken_;
  std::unordered_map<std::string, std::size_t> last_number_;
};

/// `name` in letters, digits and underscores, which every engine takes anywhere.
std::string plain_name(std::string_view name);

}  // namespace adql
