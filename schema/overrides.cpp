#include "schema/overrides.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "schema/match_metadata.h"

namespace adql {

Table table_named(const std::string& text) {
  std::vector<std::string> parts(1);
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"' && quoted && text[i + 1] == '"') {
      parts.back() += text[i++];
    } else if (text[i] == '"' && (quoted || parts.back().empty())) {
      quoted = !quoted;
    } else if (text[i] == '.' && !quoted) {
      parts.emplace_back();
    } else {
      parts.back() += text[i];
    }
  }
  if (quoted || std::ranges::count(parts, "") > 0) {
    throw Error("bad-table-name"_code, fmt::format("'{}' is not the name of a table", text),
                "write table or schema.table, with double quotes round a name that has a dot");
  }
  std::string name = std::move(parts.back());
  parts.pop_back();
  return {.schema = join(parts, "."), .name = std::move(name)};
}

bool has_full_name(const Table& table, const std::string& text) {
  // A plan of version 1 may call a file's table `a.b` and give it no schema.
  if (table.schema.empty() && table.name == text) return true;
  const Table named = table_named(text);
  return named.schema == table.schema && named.name == table.name;
}

Error unknown_archive(const std::string& name, std::vector<std::string> archives,
                      SourceRange range) {
  std::erase(archives, "");
  std::ranges::sort(archives);
  archives.erase(std::unique(archives.begin(), archives.end()), archives.end());
  std::string hint = did_you_mean(name, archives);
  if (hint.empty()) {
    hint = archives.empty() ? fmt::format("give it with --archive {}=URL", name)
                            : "the archives are " + join(archives, ", ");
  }
  return {"unknown-table"_code, range, fmt::format("there is no archive {}", name), hint};
}

void require_archive(const Catalog& catalog, const std::string& name, SourceRange range) {
  std::vector<std::string> archives;
  for (const auto& table : catalog.tables) {
    if (equal_ignoring_case(table->archive, name)) return;
    archives.push_back(table->archive);
  }
  throw unknown_archive(name, std::move(archives), range);
}

bool is_called(const Table& table, std::string_view name) {
  if (const std::size_t colon = name.find(':'); colon != std::string_view::npos) {
    if (!equal_ignoring_case(table.archive, name.substr(0, colon))) return false;
    name.remove_prefix(colon + 1);
  }
  const auto is_its_name = [&](std::string_view text) {
    return equal_ignoring_case(table.name, text) ||
           equal_ignoring_case(table.schema + "." + table.name, text);
  };
  // Names such as VizieR's are in quotes wherever a query has them.
  return is_its_name(name) || is_its_name(replace_all(name, "\"", ""));
}

std::vector<std::shared_ptr<const Table>> tables_called(const Catalog& catalog,
                                                        const std::string& name) {
  std::vector<std::shared_ptr<const Table>> tables;
  std::vector<std::string> names;
  for (const auto& table : catalog.tables) {
    if (is_called(*table, name)) tables.push_back(table);
    names.push_back(table->name);
  }
  if (const std::size_t colon = name.find(':'); tables.empty() && colon != std::string::npos) {
    require_archive(catalog, name.substr(0, colon));
  }
  if (tables.empty()) {
    throw Error("unknown-table"_code, fmt::format("there is no table {}", name),
                did_you_mean(name, names));
  }
  return tables;
}

void apply_overrides(Catalog& catalog, const std::vector<MatchOverride>& overrides) {
  for (const MatchOverride& setting : overrides) {
    const auto is_meant = [&](const auto& table) { return is_called(*table, setting.table); };
    if (!catalog.complete && std::ranges::none_of(catalog.tables, is_meant)) {
      catalog.tables.push_back(std::make_shared<const Table>(table_named(setting.table)));
    }
    for (const auto& table : tables_called(catalog, setting.table)) {
      Table changed = *table;
      set_match_metadata(changed, setting.key, setting.value, setting.origin);
      discover_match_metadata(changed);
      std::ranges::replace(catalog.tables, table,
                           std::make_shared<const Table>(std::move(changed)));
    }
  }
}

}  // namespace adql
