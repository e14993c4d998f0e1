#pragma once

#include <string>
#include <string_view>

#include "adql/plan/planner.h"
#include "dialects/plain_adql/features.h"

// A family is the services that run the same software, and so have the same traits: what they can
// and cannot do, beyond what their capabilities declare.

namespace adql {

struct ServiceFamily {
  std::string_view name;
  /// Words, one of which is in a member's address or in the identifiers of its capabilities.
  std::string_view signs;
  std::string_view undeclared;  ///< A feature that tells it from the next family, by its absence.
  std::string_view traits;
  bool has_geometry = false;  ///< Even if it declares none.
};

/// The one that `settings` name; or else the first that fits what a service says of itself.
const ServiceFamily& family_of(const ServiceSettings& settings, std::string_view identifiers = {},
                               const Features& declared = {});

/// The features with the family's traits, and then with those of the settings.
Features with_traits(Features features, const ServiceFamily& family,
                     const ServiceSettings& settings);

/// Throws Error if the settings name a family or a trait that there is not.
void check_service_settings(const ServiceSettings& settings);

}  // namespace adql
