#include <fmt/core.h>

#include <cstdlib>
#include <iterator>
#include <sstream>

#include "adql/plan/planner.h"
#include "adql/schema/metadata.h"
#include "base/file.h"
#include "plan/endpoint.h"
#include "plan/formats/vocabulary.h"
#include "plan/passwords.h"
#include "plan/services/families.h"
#include "plan/services/login_keys.h"
#include "schema/merge.h"
#include "schema/tableset.h"

namespace adql {
namespace {

std::string beside(const std::string& file, const std::string& path) {
  if (path.starts_with('/') || !Endpoint(path).is_local()) return path;
  return file.substr(0, file.rfind('/') + 1) + path;
}

void read_login(const XmlElement& replica, const std::string& file, const std::string& url,
                Archive& archive) {
  const char* home = std::getenv("HOME");
  for (const LoginKey& key : login_keys) {
    const std::string path = key.is_path() ? replica.get(key.name) : "";
    if (path.empty()) continue;
    if (!is_service(archive.node))
      throw Error("bad-federation"_code, fmt::format("{} is only for a TAP service", key.name));
    archive.logins[without_password(url)].*key.value =
        path.starts_with("~/") && home != nullptr ? home + path.substr(1) : beside(file, path);
  }
}

void read_replicas(const XmlElement& element, const std::string& file, Federation& federation) {
  for (const XmlElement* replica : element.all("replica")) {
    const Endpoint given(replica->get("url"));
    const std::string url = given.url_for(beside(file, given.address));
    at_element(*replica, [&] {
      read_login(*replica, file, url, add_replica(federation, element.get("name"), url));
    });
  }
}

void read_service(const XmlElement& element, Archive& archive) {
  ServiceSettings& service = archive.service;
  service.family = element.get("family");
  std::istringstream traits(element.get("traits"));
  service.traits.assign(std::istream_iterator<std::string>(traits), {});
  service.request_rate = element.number("request_rate").value_or(service.request_rate);
  if (service.family.empty() && service.traits.empty()) return;
  if (!is_service(archive.node))
    throw Error("bad-federation"_code, "family and traits are only for a TAP service");
  check_service_settings(service);
  // They hold even for a plan that is made without asking the service.
  Features& features = archive.catalog.extensions;
  features = with_traits(features, family_of(service), service);
}

void read_tables(const XmlElement& element, const std::string& file, Archive& archive) {
  if (const std::string* path = element.attribute("tableset")) {
    archive.catalog = read_tableset_file(beside(file, *path));
  }
  for (const XmlElement* tableset : element.all("tableset")) {
    append_catalog(archive.catalog, tableset_from_xml(*tableset));
  }
  if (const std::string* path = element.attribute("functions")) {
    append_catalog(archive.catalog, {.functions = read_function_file(beside(file, *path))});
  }
  for (const XmlElement* table : element.all("table")) {
    for (const XmlAttribute& setting : table->attributes) {
      if (setting.name == "name") continue;
      // A unit must be right before any setting that names its column is checked.
      archive.settings.insert(
          setting.name == "unit" ? archive.settings.begin() : archive.settings.end(),
          {table->get("name"), setting.name, setting.value, "federation file"});
    }
  }
}

Publication read_publication(const XmlElement& element, const std::string& archive) {
  const std::string table = element.get("table");
  const std::string name = element.attribute("as") ? element.get("as") : archive + ":" + table;
  const std::size_t colon = name.find(':');
  return {table, name.substr(0, colon), name.substr(colon + 1), element.get("where"),
          element.get("retention")};
}

void read_archive(const XmlElement& element, const std::string& file, Federation& federation) {
  const std::string name = element.get("name");
  if (federation.find(name)) {
    throw element.error("bad-federation"_code, fmt::format("there are two archives named {}", name),
                        "list each copy as a <replica> of one archive");
  }
  if (!element.child("replica") && !element.child("file")) {
    throw element.error("bad-federation"_code, fmt::format("{} has no replica and no file", name));
  }
  federation.archives.push_back({{.archive = name}});
  read_replicas(element, file, federation);

  Archive& archive = federation.archives.back();
  planning::read_node(element, archive.node);
  for (TableFile& table : archive.node.files) table.location = beside(file, table.location);
  planning::read_word(element, "format", archive.format);
  archive.distance = element.number("distance").value_or(archive.distance);
  read_tables(element, file, archive);
  at_element(element, [&] { read_service(element, archive); });
  for (const XmlElement* publication : element.all("publishes")) {
    archive.publications.push_back(read_publication(*publication, name));
  }
}

}  // namespace

Federation parse_federation(std::string_view xml, const std::string& file) {
  const XmlElement root = planning::read_valid_xml(xml, file, "federation");
  Federation federation{.logs = planning::read_logs(root)};
  for (const XmlElement* archive : root.all("archive")) read_archive(*archive, file, federation);
  return federation;
}

Federation read_federation_file(const std::string& path) {
  return parse_federation(read_file(path), path);
}

}  // namespace adql
