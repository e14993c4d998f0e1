#include "schema/tableset_extensions.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "adql/schema/metadata.h"
#include "base/text.h"
#include "schema/lists.h"
#include "schema/match_metadata.h"
#include "schema/type_names.h"

namespace adql {
namespace {

constexpr auto sky_index_kinds = std::to_array<std::string_view>({"zones", "q3c", "pgsphere"});

std::string ours(std::string_view key) {
  return "adqlc:" + std::string(key);
}

std::string true_if(bool value) {
  return value ? "true" : "";
}

/// A misspelt attribute, or one from a later version, must not be passed over in silence.
void check_attributes(const XmlElement& element, const std::vector<std::string>& known) {
  for (const XmlAttribute& attribute : element.attributes) {
    if (!attribute.uri.starts_with("urn:adqlc:tableset")) continue;
    if (attribute.uri != tableset_namespace) {
      throw element.error("bad-tableset"_code, fmt::format("this program reads {}, not {}",
                                                           tableset_namespace, attribute.uri));
    }
    if (std::ranges::count(known, attribute.name) == 0) {
      throw element.error("bad-tableset"_code,
                          fmt::format("<{}> has no attribute {}", element.name, attribute.name),
                          did_you_mean(attribute.name, known));
    }
  }
}

std::vector<std::string> list_in(const XmlElement& element, std::string_view key, char separator) {
  return split_list(element.get(key, tableset_namespace), separator);
}

std::string spelt_column(const Table& table, const std::string& name) {
  if (name.empty() || table.columns.empty()) return name;
  std::vector<std::string> names(table.columns.size());
  std::ranges::transform(table.columns, names.begin(), &Column::name);
  if (std::ranges::count(names, name) > 0) return name;
  for (const std::string& other : names) {
    if (equal_ignoring_case(other, name)) return other;
  }
  throw Error("bad-tableset"_code, fmt::format("{} has no column {}", table.name, name),
              did_you_mean(name, names));
}

std::vector<std::string> column_names(const Table& table, const std::vector<std::string>& written) {
  std::vector<std::string> names;
  names.reserve(written.size());
  for (const std::string& name : written) names.push_back(spelt_column(table, unquote_name(name)));
  return names;
}

std::string quoted_names(std::vector<std::string> names) {
  std::erase(names, "");
  std::ranges::transform(names, names.begin(), quote_if_irregular);
  return join(names, ", ");
}

Index parse_index(const std::string& text, const Table& table) {
  const std::optional<NamedList> list = split_named_list(text);
  if (!list || list->items.empty() ||
      (list->name != "primary" && list->name != "unique" && list->name != "index")) {
    throw Error("bad-tableset"_code, fmt::format("\"{}\" is not an index", text),
                "write primary(a, b), unique(a) or index(a)");
  }
  return {column_names(table, list->items), list->name != "index", list->name == "primary"};
}

SkyIndex parse_sky_index(const std::string& text, const Table& table) {
  const NamedList list = split_named_list(text).value_or(NamedList{});
  const auto* kind = std::ranges::find(sky_index_kinds, list.name);
  if (kind == sky_index_kinds.end() || list.items.size() < 2 || list.items.size() > 3) {
    throw Error("bad-tableset"_code, fmt::format("\"{}\" is not a sky index", text),
                "write zones(ra, dec), zones(ra, dec, zone), q3c(ra, dec) or pgsphere(ra, dec)");
  }
  // The zone column may be hidden from queries.
  std::vector<std::string> names = column_names(table, {list.items[0], list.items[1]});
  names.push_back(list.items.size() == 3 ? unquote_name(list.items[2]) : "");
  return {static_cast<SkyIndex::Kind>(kind - sky_index_kinds.begin()), names[0], names[1],
          names[2]};
}

std::string indexes_text(const Table& table) {
  std::vector<std::string> parts;
  for (const Index& index : table.indexes) {
    const char* kind = index.unique ? "unique" : "index";
    parts.push_back(
        fmt::format("{}({})", index.primary ? "primary" : kind, quoted_names(index.columns)));
  }
  return join(parts, "; ");
}

std::string sky_indexes_text(const Table& table) {
  std::vector<std::string> parts;
  parts.reserve(table.sky_indexes.size());
  for (const SkyIndex& index : table.sky_indexes) {
    parts.push_back(fmt::format("{}({})", sky_index_kinds[static_cast<std::size_t>(index.kind)],
                                quoted_names({index.lon, index.lat, index.zone_column})));
  }
  return join(parts, "; ");
}

void read_match_flags(const XmlElement& element, Table& table) {
  const XmlElement* first = element.child("column");
  if (first == nullptr) return;
  for (const XmlElement* flag : first->all("flag")) {
    for (const MatchSetting& setting : match_settings()) {
      const std::string prefix = ours(setting.key) + "=";
      if (!flag->text.starts_with(prefix)) continue;
      set_match_metadata(table, setting.key, flag->text.substr(prefix.size()), "schema file");
    }
  }
}

void write_column_extensions(const Column& column, const Column& plain, XmlElement& element) {
  if (column.type != plain.type) {
    element.set(ours("type"),
                column.type == Type::Number ? "NUMERIC" : std::string(to_string(column.type)));
  }
  element.set_if_any(ours("frame"), column.frame)
      .set_if_any(ours("not_null"), true_if(!column.nullable))
      .set_if_any(ours("no_nan"), true_if(!column.may_hold_nan))
      .set_if_any(ours("needs_conversion"), true_if(column.needs_conversion));
}

}  // namespace

void read_extensions(const XmlElement& element, Catalog& catalog) {
  check_attributes(element, {"complete", "extensions", "functions", "footprints"});
  catalog.complete = element.boolean("complete", tableset_namespace).value_or(true);
  catalog.extensions = list_in(element, "extensions", ',');
  at_element(element, [&] {
    catalog.functions = parse_function_file(element.get("functions", tableset_namespace), "");
    for (const std::string& definition : list_in(element, "footprints", ';')) {
      catalog.footprints.push_back(parse_footprint(definition));
    }
  });
}

void read_extensions(const XmlElement& element, Table& table) {
  std::vector<std::string> known{"archive", "temporary", "indexes", "sky_indexes"};
  for (const MatchSetting& setting : match_settings()) known.emplace_back(setting.key);
  check_attributes(element, known);
  table.archive = element.get("archive", tableset_namespace);
  table.temporary = element.boolean("temporary", tableset_namespace).value_or(false);
  at_element(element, [&] {
    if (element.attribute("indexes", tableset_namespace)) table.indexes.clear();
    for (const std::string& index : list_in(element, "indexes", ';')) {
      table.indexes.push_back(parse_index(index, table));
    }
    for (const std::string& index : list_in(element, "sky_indexes", ';')) {
      table.sky_indexes.push_back(parse_sky_index(index, table));
    }
    read_match_flags(element, table);
    for (const MatchSetting& setting : match_settings()) {
      if (const std::string* value = element.attribute(setting.key, tableset_namespace)) {
        set_match_metadata(table, setting.key, *value, "schema file");
      }
    }
  });
}

void read_extensions(const XmlElement& element, Column& column) {
  check_attributes(element, {"type", "frame", "not_null", "no_nan", "needs_conversion"});
  if (const std::string* type = element.attribute("type", tableset_namespace)) {
    column.type = type_named(*type);
    if (column.type == Type::Unknown) {
      throw element.error("bad-tableset"_code, fmt::format("{} is not a type", *type));
    }
  }
  column.frame = element.get("frame", tableset_namespace);
  column.nullable = !element.boolean("not_null", tableset_namespace).value_or(false);
  column.may_hold_nan = !element.boolean("no_nan", tableset_namespace).value_or(false);
  column.needs_conversion = element.boolean("needs_conversion", tableset_namespace).value_or(false);
}

void write_extensions(const Catalog& catalog, XmlElement& element) {
  std::vector<std::string> footprints(catalog.footprints.size());
  std::ranges::transform(catalog.footprints, footprints.begin(), definition_of);
  element.set_if_any(ours("complete"), catalog.complete ? "" : "false")
      .set_if_any(ours("extensions"), join(catalog.extensions, ", "))
      .set_if_any(ours("footprints"), join(footprints, "; "));
  if (!catalog.functions.empty()) {
    element.set(ours("functions"), write_function_file(catalog.functions));
  }
}

void write_match_flags(const Table& table, XmlElement& element) {
  const auto first = std::ranges::find(element.children, "column", &XmlElement::name);
  if (first == element.children.end()) return;
  Table published{.name = table.name, .columns = table.columns};
  for (Column& column : published.columns) column.frame.clear();
  discover_match_metadata(published);
  for (const MatchFact& fact : describe_match_metadata(table)) {
    const bool reader_finds_it =
        is_discovered(fact.origin) && (fact.key != "frame" || fact.value == published.match.frame);
    if (fact.key == "rows" || fact.key == "coverage" || reader_finds_it) continue;
    try {
      set_match_metadata(published, fact.key, fact.value, fact.origin);
    } catch (const Error&) {
      continue;  // It names a column that is not published.
    }
    first->add("flag", ours(fact.key) + "=" + fact.value);
  }
}

void write_extensions(const Table& table, const Table& plain, XmlElement& element) {
  element.set_if_any(ours("archive"), table.archive)
      .set_if_any(ours("temporary"), true_if(table.temporary))
      .set_if_any(ours("sky_indexes"), sky_indexes_text(table));
  if (indexes_text(table) != indexes_text(plain)) element.set(ours("indexes"), indexes_text(table));
  for (const MatchFact& fact : describe_match_metadata(table)) {
    if (fact.key != "rows" && !is_discovered(fact.origin)) element.set(ours(fact.key), fact.value);
  }
  std::size_t index = 0;
  for (XmlElement& child : element.children) {
    if (child.name != "column") continue;
    write_column_extensions(table.columns[index], plain.columns[index], child);
    ++index;
  }
}

}  // namespace adql
