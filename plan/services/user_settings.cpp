#include "plan/services/user_settings.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <filesystem>

#include "adql/compiler/syntax/search.h"
#include "base/text.h"
#include "dialects/names.h"
#include "plan/passwords.h"
#include "plan/services/login_keys.h"

namespace adql {
namespace {

constexpr auto built_in_archives = std::to_array<std::pair<const char*, const char*>>({
    {"Gaia", "tap+https://gea.esac.esa.int/tap-server/tap"},
    {"VizieR", "tap+https://tapvizier.cds.unistra.fr/TAPVizieR/tap"},
    {"SIMBAD", "tap+https://simbad.cds.unistra.fr/simbad/sim-tap"},
    {"IRSA", "tap+https://irsa.ipac.caltech.edu/TAP"},
    {"CADC", "tap+https://ws.cadc-ccda.hia-iha.nrc-cnrc.gc.ca/argus"},
    {"Rubin", "tap+https://data.lsst.cloud/api/tap"},
    {"DataLab", "tap+https://datalab.noirlab.edu/tap"},
});

std::string variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? value : "";
}

/// Ours in one of XDG's base directories; empty for a user with no home.
std::string own_folder(const std::string& xdg_variable, const std::string& in_home) {
  if (const std::string base = variable(xdg_variable); !base.empty()) return base + "/adqlc";
  return variable("HOME").empty() ? "" : variable("HOME") + "/" + in_home + "/adqlc";
}

bool defines(const Federation& federation, const std::string& name) {
  const auto is_this = [&](const Publication& one) {
    return equal_ignoring_case(one.archive, name);
  };
  return federation.find(name) != nullptr ||
         std::ranges::any_of(federation.archives, [&](const Archive& archive) {
           return std::ranges::any_of(archive.publications, is_this);
         });
}

}  // namespace

Federation well_known_archives() {
  if (const std::string whole = variable("ADQLC_ARCHIVES"); !whole.empty())
    return read_federation_file(whole);
  const std::string path = own_folder("XDG_CONFIG_HOME", ".config") + "/archives.xml";
  std::error_code unreadable;
  Federation list;
  if (std::filesystem::exists(path, unreadable)) list = read_federation_file(path);
  for (const auto& [name, url] : built_in_archives) {
    if (list.find(name) == nullptr) add_replica(list, name, url);
  }
  return list;
}

std::set<std::string> archives_named_in(std::string_view query) {
  std::set<std::string> names;
  if (const Parsed parsed = parse(query); parsed.tree) {
    for (const Node* prefix : find_all(*parsed.tree, Kind::Archive)) names.insert(prefix->text);
  }
  return names;
}

bool add_well_known(Federation& federation, const std::set<std::string>& names) {
  std::optional<Federation> list;
  const std::size_t before = federation.archives.size();
  for (const std::string& name : names) {
    if (defines(federation, name)) continue;
    if (!list) list = well_known_archives();
    if (const Archive* known = list->find(name)) federation.archives.push_back(*known);
  }
  return federation.archives.size() > before;
}

std::string login_variable(const std::string& archive, std::string_view key) {
  return to_upper("adqlc_" + (archive.empty() ? "db" : plain_name(archive)) + "_" +
                  std::string(key));
}

void add_logins_from_environment(Federation& federation) {
  for (Archive& archive : federation.archives) {
    if (!is_service(archive.node)) continue;
    for (const LoginKey& key : login_keys) {
      const std::string value = variable(login_variable(archive.node.archive, key.name));
      // Another replica may be someone else's mirror.
      if (!value.empty())
        archive.logins[without_password(archive.node.replicas[0])].*key.value = value;
    }
  }
}

MetadataCacheSettings metadata_cache_from_environment() {
  MetadataCacheSettings cache{variable("ADQLC_CACHE")};
  if (cache.folder.empty()) cache.folder = own_folder("XDG_CACHE_HOME", ".cache");
  const std::string text = variable("ADQLC_CACHE_SECONDS");
  if (text.empty()) return cache;
  std::uint32_t seconds = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seconds);
  if (error != std::errc() || end != text.data() + text.size()) {
    throw Error("bad-setting"_code, "ADQLC_CACHE_SECONDS is not a whole number of seconds",
                "86400 is a day, and 0 keeps nothing");
  }
  cache.lifetime = std::chrono::seconds(seconds);
  return cache;
}

}  // namespace adql
