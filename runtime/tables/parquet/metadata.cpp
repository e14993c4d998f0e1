#include "runtime/tables/parquet/metadata.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "base/text.h"
#include "runtime/tables/common/ecsv_header.h"
#include "runtime/tables/votable/votable.h"

namespace adql::parquet {
namespace {

constexpr const char* version_key = "IVOA.VOTable-Parquet.version";
constexpr const char* astropy_key = "table_meta_yaml";

/// The file's own type stands. The description may only say what kind of array or text it is.
void adopt(const Column& described, Column& column) {
  for (const auto text : {&Column::unit, &Column::ucd, &Column::description, &Column::frame}) {
    if (!(described.*text).empty()) column.*text = described.*text;
  }
  const bool is_list = column.type == Type::Opaque && column.array_type != "unsignedByte";
  if (is_list && described.type == Type::Opaque && !described.array_size.empty())
    column.array_size = described.array_size;
  if (is_geometry(described.type) && (is_list || column.type == Type::Text)) {
    column.type = described.type;
    column.array_type = column.array_size = "";
  }
  if (column.type != Type::Text) return;
  if (described.type == Type::Text && !described.array_type.empty())
    column.array_type = described.array_type;
  if (described.type == Type::Timestamp || may_be_huge(described.type))
    column.type = described.type;
}

void adopt_by_name(const std::vector<Column>& described, Table& table) {
  for (const Column& one : described) {
    const auto found = std::ranges::find(table.columns, one.name, &Column::name);
    if (found != table.columns.end()) adopt(one, *found);
  }
}

void apply_votable(const std::string& xml, const TableBytes& input, Table& table) {
  const std::string name = "the VOTable in " + input.name;
  const Table described = read_votable({string_source(xml), name})->table();
  table.description = described.description;
  table.name = described.name;
  // This undoes stored_names().
  for (std::size_t i = 0; i < std::min(described.columns.size(), table.columns.size()); ++i) {
    const std::string& meant = described.columns[i].name;
    if (table.columns[i].name.starts_with(meant + "_") &&
        std::ranges::count(table.columns, meant, &Column::name) == 0) {
      table.columns[i].name = meant;
    }
  }
  adopt_by_name(described.columns, table);
  if (described.match.origins.contains("epoch") && described.match.epoch) {
    table.match.epoch = described.match.epoch;
    table.match.origins["epoch"] = described.match.origins.at("epoch");
  }
}

}  // namespace

std::vector<Mask> apply_metadata(const KeysAndValues& metadata, const TableBytes& input,
                                 Table& table) {
  std::vector<Mask> masks;
  if (const auto xml = metadata.find(votable_key); xml != metadata.end()) {
    apply_votable(xml->second, input, table);
  }
  if (const auto yaml = metadata.find(astropy_key); yaml != metadata.end()) {
    const EcsvHeader header = parse_ecsv_header(yaml->second, input.name);
    adopt_by_name(header.columns, table);
    masks = header.masks;
  }
  return masks;
}

std::optional<RangeIndex> named_range_index(const KeysAndValues& metadata) {
  const auto pandas = metadata.find("pandas");
  if (pandas == metadata.end()) return std::nullopt;
  try {
    const auto index = nlohmann::json::parse(pandas->second).at("index_columns").at(0);
    return RangeIndex{index.at("name"), index.at("start"), index.at("step")};
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;  // The index is a stored column, or has no name.
  }
}

std::vector<std::string> stored_names(const Table& table) {
  std::set<std::string> taken;
  std::vector<std::string> names;
  for (const Column& column : table.columns) {
    std::string& name = names.emplace_back(column.name);
    for (int suffix = 1; !taken.insert(to_lower(name)).second; ++suffix)
      name = column.name + "_" + std::to_string(suffix);
  }
  return names;
}

KeysAndValues metadata_of(const Table& table) {
  return {{version_key, "1.0"},
          {votable_key, votable_with_no_data(table)},
          {astropy_key, spell_ecsv_yaml(table)}};
}

}  // namespace adql::parquet
