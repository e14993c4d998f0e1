#include "plan/services/families.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "schema/lists.h"

namespace adql {
namespace {

/// CADC's software names its own control of logging among its capabilities.
constexpr std::string_view opencadc = "cadc.nrc.ca~vospace opencadc.org/std";

constexpr auto families = std::to_array<ServiceFamily>({
    {"qserv", opencadc, "intersects",
     "adql-2.0 no-quotes no-subquery no-box no-intersects no-cone-list no-sky-join "
     "no-unselected-key no-text-upload no-varying-radius wide-cones",
     true},
    // Rubin's PostgreSQL service declares DISTANCE, but inherits a converter that has none.
    {"opencadc", opencadc, "",
     "adql-2.0 no-quotes no-subquery-in-from no-correlated-subquery no-distance wide-cones", true},
    {"datalab", "datalab.noirlab.edu", "", "adql-2.0 no-geometry q3c_radial_query q3c_join"},
    {"esa", "esac.esa.int", "", "upload-in-point", true},
    {"cds", "cds.unistra.fr u-strasbg.fr", "", "", true},
    // Its manual shows cones, boxes and polygons, and no subquery.
    {"ipac", "ipac.caltech.edu", "", "adql-2.0 no-subquery no-distance", true},
    {"standard"},
});

/// Beside the functions of geometry.
constexpr std::string_view trait_words =
    "adql-2.1 case cast coalesce except ilike intersect lower offset union upper with "
    "geometry q3c_join q3c_radial_query cone-list sky-join upload-in-point varying-radius "
    "wide-cones "
    "subquery subquery-in-from correlated-subquery unselected-key text-upload quotes plain-names";

/// "no-box" and "box" are both about "box".
std::string subject_of(std::string_view word) {
  return std::string(word.starts_with("no-") ? word.substr(3) : word);
}

void apply_trait(Features& features, const std::string& trait) {
  std::erase_if(features, [&](const std::string& word) {
    return includes_word(subject_of(trait), subject_of(word));
  });
  features.push_back(trait);
}

void require_one_of(const std::string& word, const std::vector<std::string>& known,
                    std::string_view what) {
  if (std::ranges::count(known, word) > 0) return;
  const std::string guess = did_you_mean(word, known);
  throw Error("bad-federation"_code, fmt::format("there is no {} named {}", what, word),
              guess.empty() ? "use one of " + join(known, ", ") : guess);
}

}  // namespace

const ServiceFamily& family_of(const ServiceSettings& settings, std::string_view identifiers,
                               const Features& declared) {
  const std::string said = to_lower(identifiers);
  const auto* const found = std::ranges::find_if(families, [&](const ServiceFamily& family) {
    if (!settings.family.empty()) return family.name == settings.family;
    const auto is_said = [&](const std::string& sign) { return said.find(sign) != said.npos; };
    return std::ranges::any_of(split_list(family.signs, ' '), is_said) &&
           (family.undeclared.empty() || !declares(declared, family.undeclared));
  });
  return found == families.end() ? families.back() : *found;
}

Features with_traits(Features features, const ServiceFamily& family,
                     const ServiceSettings& settings) {
  if (family.has_geometry) std::erase(features, "no-geometry");
  apply_trait(features, "plain-names");
  for (const std::string& trait : split_list(family.traits, ' ')) apply_trait(features, trait);
  for (const std::string& trait : settings.traits) apply_trait(features, trait);
  return features;
}

void check_service_settings(const ServiceSettings& settings) {
  std::vector<std::string> names(families.size());
  std::ranges::transform(families, names.begin(), &ServiceFamily::name);
  if (!settings.family.empty()) require_one_of(settings.family, names, "family");
  std::vector<std::string> words = split_list(trait_words, ' ');
  words.insert(words.end(), geometry_words().begin(), geometry_words().end());
  for (const std::string& trait : settings.traits)
    require_one_of(subject_of(trait), words, "trait");
}

}  // namespace adql
