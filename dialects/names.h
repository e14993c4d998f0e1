#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "base/pool.h"

namespace adql {

/// Hands out names that differ from one another in more than letter case.
class UniqueNames {
 public:
  UniqueNames() = default;
  /// No name will be one of `forbidden`, which must outlive this.
  explicit UniqueNames(std::size_t longest, std::span<const std::string> forbidden = {})
      : longest_(longest), forbidden_(forbidden) {}

  /// `wish`, shortened and numbered as need be.
  std::string claim(std::string_view wish);
  void reserve(std::string_view name);
  void release(std::string_view name);

 private:
  std::size_t longest_ = std::string::npos;
  std::span<const std::string> forbidden_;
  pool::set<std::string> taken_;
  pool::map<std::string, std::size_t> last_number_;
};

/// `name` in letters, digits and underscores, which every engine takes anywhere.
std::string plain_name(std::string_view name);

}  // namespace adql
