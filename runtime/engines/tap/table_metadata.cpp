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

using TablePtr = std::shared_ptr<const Table>;

/// The most tables whose columns are fetched one request at a time.
constexpr std::size_t most_tables_unasked = 100;
/// In the cache. No table has this name.
const std::string list_key;

/// As the service writes it in an address or in TAP_SCHEMA, but perhaps for the quotes.
std::string listed_name(const Table& table) {
  if (!table.published_name.empty()) return table.published_name;
  return table.schema.empty() || table.in_default_schema ? table.name
                                                         : table.schema + "." + table.name;
}

std::string without_quotes(const std::string& name) {
  return replace_all(name, "\"", "");
}

std::string cache_key(const Table& table) {
  return table.schema + "." + table.name;
}

bool is_mentioned(const Table& table, const std::string& lower_query) {
  const std::string name = to_lower(table.name);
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
/// One that makes no sense is left with only its name.
TablePtr read_leniently(XmlElement table, const std::string& name, const std::string& schema) {
  std::set<std::string> seen;
  std::erase_if(table.children, [&](const XmlElement& child) {
    return child.name == "name" ||
           (child.name == "column" && !seen.insert(unquote_name(child.child_text("name"))).second);
  });
  table.add("name", name);
  try {
    return table_from_xml(table, schema);
  } catch (const Error&) {
    XmlElement bare{"table"};
    bare.add("name", name);
    return table_from_xml(bare, schema);
  }
}

/// The name stays as it was listed, which is the one that queries use.
TablePtr with_details(const Table& listed, XmlElement details) {
  if (listed.row_count && details.child("nrows") == nullptr)
    details.add("nrows", std::to_string(*listed.row_count));
  return read_leniently(std::move(details), listed_name(listed), listed.schema);
}

class TableListing {
 public:
  TableListing(const MetadataSources& sources, const Cancellation& cancellation)
      : sources_(sources), cancellation_(cancellation) {}

  Catalog read(const std::string& query) {
    std::optional<Catalog> cached = sources_.cache.find(list_key);
    Catalog catalog = cached ? *std::move(cached) : list_afresh();
    const std::string lower_query = to_lower(query);
    std::vector<TablePtr*> bare;
    for (TablePtr& table : catalog.tables) {
      const bool is_wanted = query.empty() || is_mentioned(*table, lower_query);
      if (is_wanted && table->columns.empty() && !fill_from_cache(table)) bare.push_back(&table);
    }
    if (query.empty() && bare.size() > most_tables_unasked) return catalog;
    std::erase_if(bare,
                  [&](TablePtr* table) { return has_addresses_ && fill_from_address(*table); });
    try {
      if (!bare.empty()) fill_from_tap_schema(bare);
    } catch (const EngineError&) {
      // A query that needs one of those tables should hear why it has no columns.
      cancellation_.check();
      if (!query.empty() || !has_addresses_) throw;
    }
    return catalog;
  }

 private:
  XmlElement fetch_list() {
    for (const char* path : {"/tables?detail=max", "/tables"}) {
      std::optional<XmlElement> listed = sources_.service.find_xml(path, cancellation_);
      if (listed && listed->name == "tableset") return *std::move(listed);
    }
    has_addresses_ = false;
    return list_tap_schema(sources_.engine, cancellation_);
  }

  /// Each table is cached apart from the list, so that a later query reads only those that it uses.
  Catalog list_afresh() {
    Catalog catalog{.complete = true};
    Catalog names{.complete = true};
    XmlElement list = fetch_list();
    for (XmlElement& schema : list.children) {
      const std::string schema_name = unquote_name(schema.child_text("name"));
      for (XmlElement& element : schema.children) {
        const std::string name = element.child_text("name");
        if (element.name != "table" || name.empty()) continue;
        const TablePtr table = read_leniently(std::move(element), name, schema_name);
        keep(catalog.tables.emplace_back(table));
        names.tables.push_back(
            std::make_shared<const Table>(Table{.schema = table->schema,
                                                .name = table->name,
                                                .description = table->description,
                                                .row_count = table->row_count,
                                                .in_default_schema = table->in_default_schema,
                                                .published_name = table->published_name}));
      }
    }
    sources_.cache.keep(list_key, names);
    return catalog;
  }

  /// Gives whether the table has its columns.
  bool keep(const TablePtr& table) const {
    if (table->columns.empty()) return false;
    sources_.cache.keep(cache_key(*table), {.tables = {table}, .complete = true});
    return true;
  }

  bool fill_from_cache(TablePtr& table) const {
    const std::optional<Catalog> cached = sources_.cache.find(cache_key(*table));
    if (!cached || cached->tables.size() != 1) return false;
    table = cached->tables.front();
    return true;
  }

  /// VOSI 1.1 lets a large service leave out all columns, and give each table at an address of its
  /// own. VizieR wants the name there as a path with no quotes, and answers with a whole tableset.
  bool fill_from_address(TablePtr& table) const {
    const std::string plain = without_quotes(listed_name(*table));
    std::vector<std::string> paths{percent_encode(listed_name(*table))};
    const std::string as_path = replace_all(percent_encode(plain), "%2F", "/");
    if (as_path != paths[0] && as_path.find("..") == std::string::npos) paths.push_back(as_path);
    const auto take = [&](const XmlElement& details) {
      table = with_details(*table, details);
      return keep(table);
    };
    for (const std::string& path : paths) {
      const auto reply = sources_.service.find_xml("/tables/" + path, cancellation_);
      if (!reply) continue;
      if (reply->name == "table" && take(*reply)) return true;
      for (const XmlElement& schema : reply->children) {
        for (const XmlElement* found : schema.all("table")) {
          if (equal_ignoring_case(without_quotes(found->child_text("name")), plain) && take(*found))
            return true;
        }
      }
    }
    return false;
  }

  void fill_from_tap_schema(const std::vector<TablePtr*>& tables) const {
    std::vector<std::string> names;
    names.reserve(tables.size());
    for (const TablePtr* table : tables) names.push_back(listed_name(**table));
    std::vector<XmlElement> details = describe_by_tap_schema(names, sources_.engine, cancellation_);
    for (std::size_t i = 0; i < tables.size(); ++i) {
      *tables[i] = with_details(**tables[i], std::move(details[i]));
      keep(*tables[i]);
    }
  }

  const MetadataSources& sources_;
  const Cancellation& cancellation_;
  bool has_addresses_ = true;
};

}  // namespace

Catalog read_tables(const MetadataSources& sources, const std::string& query,
                    const Cancellation& cancellation) {
  return TableListing(sources, cancellation).read(query);
}

}  // namespace adql::tap
