#include "plan/sources/identities.h"

#include <algorithm>

#include "adql/compiler/syntax/search.h"
#include "base/text.h"
#include "plan/sources/table_names.h"
#include "schema/overrides.h"

namespace adql {
namespace {

void name_table(Node& node, const Archive& archive, const Table& table) {
  const auto part = [&](Kind kind, const std::string& text) {
    return Node{.kind = kind, .text = text, .flags = node.children[0].flags, .range = node.range};
  };
  std::vector<Node> parts{part(Kind::Archive, archive.node.archive)};
  if (!table.schema.empty()) parts.push_back(part(Kind::Name, table.schema));
  parts.push_back(part(Kind::Name, table.name));
  if (const Node* alias = node.child(Kind::Alias)) parts.push_back(*alias);
  node.children = std::move(parts);
}

/// The binder sees only the archives that were asked for their tables, so it cannot list them all.
void require_known_archives(const Node& script, const Federation& federation) {
  std::vector<std::string> names;
  for (const Archive& archive : federation.archives) {
    names.push_back(archive.node.archive);
    for (const Publication& published : archive.publications) names.push_back(published.archive);
  }
  for (const Node* prefix : find_all(script, Kind::Archive)) {
    const auto is_meant = [&](const std::string& name) {
      return equal_ignoring_case(name, prefix->text);
    };
    if (std::ranges::none_of(names, is_meant))
      throw unknown_archive(prefix->text, names, prefix->range);
  }
}

}  // namespace

bool is_identity(const TableSetting& setting) {
  return setting.key == "identifier" || setting.key == "release";
}

std::string release_of(const Federation& federation, const Table& table) {
  const Archive* archive = federation.find(table.archive);
  if (archive == nullptr) return {};
  std::string release;
  for (const TableSetting& setting : archive->settings) {
    if (setting.key != "release") continue;
    const auto named = planning::find_table(archive->catalog, "", setting.table);
    if (named && named->schema == table.schema && named->name == table.name)
      release = setting.value;
  }
  return release;
}

Node with_table_names(Node script, const Federation& federation) {
  for (const Archive& archive : federation.archives) {
    for (const TableSetting& setting : archive.settings) {
      if (setting.key != "identifier") continue;
      const auto table = planning::find_table(archive.catalog, "", setting.table);
      rewrite(script, [&](Node& node) {
        if (table && node.kind == Kind::Table &&
            equal_ignoring_case(node.children[0].text, setting.value)) {
          name_table(node, archive, *table);
        }
      });
    }
  }
  require_known_archives(script, federation);
  return script;
}

std::optional<bound::Program> bind_in_federation(const Node& script, const Federation& federation,
                                                 Context& context) {
  for (const Archive& archive : federation.archives) {
    if (std::ranges::count(archive.settings, "identifier", &TableSetting::key) > 0) {
      return bind(with_table_names(script, federation), context);
    }
  }
  require_known_archives(script, federation);
  return bind(script, context);
}

}  // namespace adql
