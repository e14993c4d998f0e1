#include "runtime/engines/tap/table_metadata.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "base/text.h"
#include "runtime/engines/tap/tap_schema.h"
#include "schema/lists.h"
#include "schema/tableset.h"

namespace adql::tap {
namespace {

/// The most tables whose columns are fetched one request at a time.
constexpr std::size_t most_tables_unasked = 100;

std::vector<XmlElement*> tables_in(XmlElement& tableset) {
  std::vector<XmlElement*> tables;
  for (XmlElement& schema : tableset.children) {
    for (XmlElement& table : schema.children) {
      if (table.name == "table") tables.push_back(&table);
    }
  }
  return tables;
}

bool has_columns(const XmlElement* table) {
  return table->child("column") != nullptr;
}

std::string unquoted_name(const XmlElement& table) {
  return replace_all(table.child_text("name"), "\"", "");
}

bool is_mentioned(const XmlElement& table, const std::string& lower_query) {
  const std::vector<std::string> parts = split_list(table.child_text("name"), '.');
  const std::string name = parts.empty() ? "" : to_lower(unquote_name(parts.back()));
  const auto is_in_a_word = [&](std::size_t at) {
    return at < lower_query.size() &&
           (std::isalnum(static_cast<unsigned char>(lower_query[at])) != 0 ||
            lower_query[at] == '_');
  };
  for (std::size_t at = 0; (at = lower_query.find(name, at)) != std::string::npos; ++at) {
    if (!is_in_a_word(at - 1) && !is_in_a_word(at + name.size())) return true;
  }
  return false;
}

/// The user cannot mend a service's metadata, so a slip in one table must not spoil the others.
/// One that makes no sense is left with only its name, if it has that.
void mend(XmlElement& table) {
  std::set<std::string> seen;
  std::erase_if(table.children, [&](const XmlElement& child) {
    return child.name == "column" && !seen.insert(unquote_name(child.child_text("name"))).second;
  });
  XmlElement alone{"tableset"};
  alone.add("schema").children.push_back(table);
  try {
    tableset_from_xml(alone);
  } catch (const Error&) {
    const std::string name = table.child_text("name");
    table = {table.name};
    table.add("name", name);
  }
}

/// VOSI 1.1 lets a large service leave out all columns, and give each table at an address of its
/// own. VizieR wants the name there as a path with no quotes, and answers with a whole tableset.
void fill_from_own_address(XmlElement& table, const Service& service,
                           const Cancellation& cancellation) {
  const std::string plain = unquoted_name(table);
  std::vector<std::string> paths{percent_encode(table.child_text("name"))};
  const std::string as_path = replace_all(percent_encode(plain), "%2F", "/");
  if (as_path != paths[0] && as_path.find("..") == std::string::npos) paths.push_back(as_path);
  for (const std::string& path : paths) {
    std::optional<XmlElement> reply = service.find_xml("/tables/" + path, cancellation);
    if (!reply) continue;
    for (XmlElement* found : reply->name == "table" ? std::vector{&*reply} : tables_in(*reply)) {
      if (found != &*reply && !equal_ignoring_case(unquoted_name(*found), plain)) continue;
      // The name stays as it was listed, which is the one that queries use.
      std::erase_if(found->children, [](const XmlElement& child) { return child.name == "name"; });
      found->add("name", table.child_text("name"));
      table = std::move(*found);
      mend(table);
      if (has_columns(&table)) return;
    }
  }
}

std::vector<XmlElement*> tables_to_fill(XmlElement& tableset, const std::string& query) {
  std::vector<XmlElement*> bare = tables_in(tableset);
  const std::string lower_query = to_lower(query);
  std::erase_if(bare, [&](const XmlElement* table) {
    return has_columns(table) || (!query.empty() && !is_mentioned(*table, lower_query));
  });
  return bare;
}

}  // namespace

Catalog read_tables(const Service& service, Engine& engine, const std::string& query,
                    const Cancellation& cancellation) {
  std::optional<XmlElement> listed;
  for (const char* path : {"/tables?detail=max", "/tables"}) {
    if (!listed) listed = service.find_xml(path, cancellation);
    if (listed && listed->name != "tableset") listed.reset();
  }
  const bool has_addresses = listed.has_value();
  XmlElement tableset = listed ? std::move(*listed) : list_tap_schema(engine, cancellation);
  for (XmlElement* table : tables_in(tableset)) {
    if (has_columns(table)) mend(*table);
  }
  for (XmlElement& schema : tableset.children) {
    std::erase_if(schema.children, [](const XmlElement& child) {
      return child.name == "table" && child.child_text("name").empty();
    });
  }

  std::vector<XmlElement*> bare = tables_to_fill(tableset, query);
  if (query.empty() && bare.size() > most_tables_unasked) return tableset_from_xml(tableset);
  for (XmlElement* table : has_addresses ? bare : std::vector<XmlElement*>())
    fill_from_own_address(*table, service, cancellation);
  std::erase_if(bare, has_columns);
  try {
    if (!bare.empty()) fill_from_tap_schema(bare, engine, cancellation);
  } catch (const EngineError&) {
    // A query that needs one of those tables should hear why it has no columns.
    cancellation.check();
    if (!query.empty() || !has_addresses) throw;
  }
  for (XmlElement* table : bare) mend(*table);
  return tableset_from_xml(tableset);
}

}  // namespace adql::tap
