#include "dialects/names.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"

namespace adql {
namespace {

std::string shortened(std::string_view name, std::size_t longest) {
  while (longest < name.size() && is_continuation_byte(name[longest])) --longest;
  return std::string(name.substr(0, longest));
}

}  // namespace

std::string UniqueNames::claim(std::string_view wish) {
  std::string name = shortened(wish, longest_);
  const auto is_name = [&](const std::string& other) { return equal_ignoring_case(name, other); };
  while (std::ranges::any_of(forbidden_, is_name) || !taken_.insert(to_lower(name)).second) {
    const std::string suffix = "_" + std::to_string(++last_number_[to_lower(wish)] + 1);
    name = shortened(wish, longest_ - suffix.size()) + suffix;
  }
  return name;
}

void UniqueNames::reserve(std::string_view name) {
  taken_.insert(to_lower(name));
}

void UniqueNames::release(std::string_view name) {
  taken_.erase(to_lower(name));
  last_number_.clear();
}

std::string plain_name(std::string_view name) {
  std::string plain(name);
  std::ranges::replace_if(
      plain, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return plain;
}

}  // namespace adql
