#include "dialects/plain_adql/features.h"

#include <algorithm>

#include "compiler/functions/registry.h"

namespace adql {

bool declares(const Features& features, std::string_view word) {
  return std::ranges::find(features, word) != features.end();
}

bool includes_word(std::string_view general, std::string_view word) {
  return general == word ||
         (general == "geometry" && std::ranges::count(geometry_words(), word) > 0) ||
         (general == "subquery" && word.find(general) != std::string_view::npos);
}

bool lacks(const Features& features, std::string_view word) {
  const auto denies = [&](std::string_view one) {
    return one.starts_with("no-") && includes_word(one.substr(3), word);
  };
  return std::ranges::any_of(features, denies) && !declares(features, word);
}

bool offers(const Features& features, std::string_view word) {
  const auto is_version = [](const std::string& name) { return name.starts_with("adql-"); };
  return declares(features, word) ||
         (word != "case" && !lacks(features, word) && std::ranges::none_of(features, is_version));
}

bool has_cones(const Features& features) {
  return !lacks(features, "contains") && !lacks(features, "point") && !lacks(features, "circle");
}

double widest_cone(const Features& features) {
  return declares(features, "wide-cones") && has_cones(features) ? 89 : 10;
}

const std::vector<std::string>& geometry_words() {
  static const std::vector<std::string> words = [] {
    std::vector<std::string> names;
    for (const Function& function : function_registry) {
      if (function.origin == Origin::Standard && function.traits.family == Family::Shapes)
        names.emplace_back(function.name);
    }
    return names;
  }();
  return words;
}

}  // namespace adql
