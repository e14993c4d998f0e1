#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "adql/plan/planner.h"
#include "base/text.h"
#include "plan/endpoint.h"
#include "plan/passwords.h"
#include "schema/merge.h"

namespace adql {

const Archive* Federation::find(std::string_view name) const {
  const auto found = std::ranges::find_if(
      archives, [&](const Archive& one) { return equal_ignoring_case(one.node.archive, name); });
  return found == archives.end() ? nullptr : &*found;
}

Archive* Federation::find(std::string_view name) {
  return const_cast<Archive*>(std::as_const(*this).find(name));
}

Archive& add_replica(Federation& federation, const std::string& name, const std::string& url) {
  const std::string_view dialect = Endpoint(url).dialect;
  if (dialect.empty()) {
    throw Error(name.empty() ? "bad-url"_code : "bad-federation"_code,
                fmt::format("'{}' is not the URL of a database, a service or a node",
                            without_password(url)),
                "start it with one of " + driver_schemes());
  }
  Archive* archive = federation.find(name);
  if (!archive) archive = &federation.archives.emplace_back(Archive{{.archive = name}});
  std::vector<std::string>& replicas = archive->node.replicas;
  if (replicas.empty()) {
    archive->node.dialect = dialect;
  } else if (Endpoint(replicas.front()).dialect != dialect) {
    throw Error("bad-federation"_code,
                fmt::format("the replicas of {} are engines of different kinds", name),
                "make them separate archives that publish the same table");
  }
  // Beside a federation file, the option is how a replica gets its password.
  const auto same = std::ranges::find(replicas, without_password(url), without_password);
  (same == replicas.end() ? replicas.emplace_back() : *same) = url;
  return *archive;
}

Archive& own_archive(Federation& federation) {
  Archive* own = federation.find("");
  return own != nullptr ? *own : federation.archives.emplace_back();
}

Federation gather_federation(const FederationParts& parts) {
  Federation federation;
  if (parts.file) federation = read_federation_file(*parts.file);
  for (const auto& [name, url] : parts.replicas) add_replica(federation, name, url);
  const Catalog& catalog = parts.own_catalog;
  if (parts.own_files.empty() && says_nothing(catalog)) return federation;

  Archive& own = own_archive(federation);
  append_catalog(own.catalog, catalog);
  own.node.files.insert(own.node.files.end(), parts.own_files.begin(), parts.own_files.end());
  return federation;
}

}  // namespace adql
