#pragma once

#include <chrono>
#include <set>
#include <string>
#include <string_view>

#include "adql/plan/planner.h"

// What the person at the keyboard has set up, in files of their own and in the environment. The
// command line and Python use it. Nothing that works for others may, such as `serve`.

namespace adql {

/// The built-in list, under the user's own. Throws Error.
Federation well_known_archives();

/// The names before the colons of a query's tables; none if it cannot be parsed.
std::set<std::string> archives_named_in(std::string_view query);
/// Adds the well-known archives that have these names, unless the federation defines them. Gives
/// whether it added any. Throws Error.
bool add_well_known(Federation& federation, const std::set<std::string>& names);

/// ADQLC_NAME_KEY, where the archive with no name is called DB.
std::string login_variable(const std::string& archive, std::string_view key);
/// Gives each service's first replica the login in ADQLC_NAME_TOKEN and its kin, if there is one.
void add_logins_from_environment(Federation& federation);

/// Throws Error if its variables make no sense.
MetadataCacheSettings metadata_cache_from_environment();

}  // namespace adql
