#include "cli/describe.h"

#include <fmt/core.h>

#include <algorithm>

#include "adql/schema/metadata.h"
#include "base/text.h"
#include "schema/match_metadata.h"

namespace adql::cli {
namespace {

using Lines = std::vector<std::vector<std::string>>;

/// Under a heading, with the cells in line. A field that is empty throughout takes no room.
std::string section(std::string_view heading, const Lines& lines) {
  if (lines.empty()) return "";
  std::vector<std::size_t> widths(lines.front().size());
  for (const auto& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i) {
      widths[i] = std::max(widths[i], count_characters(line[i]));
    }
  }
  std::string text = fmt::format("  {}\n", heading);
  for (const auto& line : lines) {
    std::string cells;
    for (std::size_t i = 0; i < line.size(); ++i) {
      if (widths[i] > 0) cells += fmt::format("{:{}}  ", line[i], widths[i]);
    }
    text += fmt::format("    {}\n", trim(cells));
  }
  return text;
}

std::string kind_of(const SkyIndex& index) {
  if (index.kind == SkyIndex::Kind::Zones) return "zones";
  return index.kind == SkyIndex::Kind::Q3c ? "Q3C" : "pgSphere";
}

std::string describe_table(const Table& table) {
  Lines columns;
  for (const Column& column : table.columns) {
    columns.push_back({column.name,
                       std::string(to_string(column.type)) + (column.nullable ? "" : " NOT NULL"),
                       column.unit, column.ucd});
  }
  Lines indexes;
  for (const Index& index : table.indexes) {
    indexes.push_back({index.primary  ? "primary key"
                       : index.unique ? "unique"
                                      : "plain",
                       join(index.columns, ", ")});
  }
  for (const SkyIndex& index : table.sky_indexes) {
    indexes.push_back({kind_of(index), index.lon + (index.lat.empty() ? "" : ", " + index.lat)});
  }
  Lines match;
  for (const MatchFact& fact : describe_match_metadata(table)) {
    match.push_back({fact.key, fmt::format("{:.60}", fact.value),
                     fact.origin.empty() ? "" : "(" + fact.origin + ")"});
  }
  return (table.archive.empty() ? "" : table.archive + ":") +
         (table.schema.empty() ? "" : table.schema + ".") + table.name + "\n" +
         section("columns", columns) + section("indexes", indexes) + section("matching", match);
}

}  // namespace

std::string describe(const Catalog& catalog) {
  std::vector<std::string> blocks;
  blocks.reserve(catalog.tables.size() + 1);
  for (const auto& table : catalog.tables) blocks.push_back(describe_table(*table));
  std::string others;
  for (const UserFunction& function : catalog.functions) {
    others += "function " + signature_of(function) + "\n";
  }
  for (const Footprint& footprint : catalog.footprints) {
    others += "footprint " + definition_of(footprint) + "\n";
  }
  if (!others.empty()) blocks.push_back(others);
  return join(blocks, "\n");
}

}  // namespace adql::cli
