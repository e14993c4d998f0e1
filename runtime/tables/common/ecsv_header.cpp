#include "runtime/tables/common/ecsv_header.h"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "runtime/tables/common/binary.h"
#include "runtime/tables/common/cells.h"
#include "runtime/tables/common/frames.h"
#include "schema/type_names.h"

namespace adql {
namespace {

Type ecsv_type(const std::string& datatype) {
  static const std::map<std::string, Type> types{
      {"bool", Type::Boolean},   {"int8", Type::SmallInt},  {"uint8", Type::SmallInt},
      {"int16", Type::SmallInt}, {"uint16", Type::Integer}, {"int32", Type::Integer},
      {"uint32", Type::BigInt},  {"int64", Type::BigInt},   {"uint64", Type::BigInt},
      {"float16", Type::Real},   {"float32", Type::Real},   {"float64", Type::Double},
      {"float128", Type::Double}};
  const auto found = types.find(datatype);
  return found == types.end() ? Type::Text : found->second;
}

const char* ecsv_datatype(Type type) {
  switch (type) {
    case Type::Boolean: return "bool";
    case Type::SmallInt: return "int16";
    case Type::Integer: return "int32";
    case Type::BigInt: return "int64";
    case Type::HugeInt: return "uint64";
    case Type::Real: return "float32";
    case Type::Double:
    case Type::Number: return "float64";
    default: return "string";
  }
}

/// A value of a map, or of an ordered one, which YAML has as a list of maps. Null if there is none.
YAML::Node yaml_child(const YAML::Node& map, const char* key) {
  if (map.IsMap() && map[key]) return map[key];
  if (map.IsSequence()) {
    for (const YAML::Node& entry : map) {
      if (entry.IsMap() && entry[key]) return entry[key];
    }
  }
  return {};
}

std::string yaml_text(const YAML::Node& map, const char* key) {
  const YAML::Node value = yaml_child(map, key);
  return value.IsScalar() && is_valid_text(value.Scalar()) ? value.Scalar() : "";
}

/// A subtype such as "float64[3,2]" or "int32[null]" makes a column of arrays.
void adopt_subtype(Column& column, const std::string& subtype) {
  const std::size_t bracket = subtype.find('[');
  const Type element = ecsv_type(subtype.substr(0, bracket));
  if (subtype == "json" || subtype.starts_with("string[")) column.array_type = json_text;
  if (bracket == std::string::npos || element == Type::Text) return;
  std::vector<std::string> sizes;
  for (const std::string_view size : split_words(std::string_view(subtype).substr(bracket))) {
    sizes.emplace(sizes.begin(), size);  // VOTable lists the fastest axis first.
  }
  column.type = Type::Opaque;
  column.array_type = votable_type({.type = element}).datatype;
  column.array_size = subtype.find("null") == std::string::npos ? join(sizes, "x") : "*";
}

std::string subtype_of(const Column& column) {
  if (column.type == Type::Text && column.array_type == json_text) return "json";
  std::vector<std::string> sizes;
  for (const std::size_t size : ecsv_axes(column))
    sizes.push_back(size == 0 ? "null" : std::to_string(size));
  if (sizes.empty()) return {};
  const Type element = type_named(replace_all(stored_type(column).datatype, "Complex", ""));
  return fmt::format("{}[{}]", ecsv_datatype(element), join(sizes, ","));
}

Column described_column(const YAML::Node& entry) {
  const YAML::Node meta = yaml_child(entry, "meta");
  Column column{.name = yaml_text(entry, "name"),
                .type = ecsv_type(yaml_text(entry, "datatype")),
                .unit = yaml_text(entry, "unit"),
                .ucd = yaml_text(meta, "ucd"),
                .description = yaml_text(entry, "description"),
                .frame = yaml_text(meta, "frame")};
  adopt_subtype(column, yaml_text(entry, "subtype"));
  const Type meant = type_named(yaml_text(meta, "xtype"));
  if (is_geometry(meant) ? !is_numeric(column.type)
                         : meant == Type::Timestamp && column.type == Type::Text) {
    column.type = meant;
    column.array_type = column.array_size = "";
  }
  return column;
}

/// The column that holds a part of one of astropy's objects.
std::string column_of_part(const YAML::Node& object, const char* key) {
  const YAML::Node part = yaml_child(object, key);
  const YAML::Node value = yaml_child(part, "value");
  return yaml_text(part, "name") + yaml_text(value, "name") +
         yaml_text(yaml_child(value, "data"), "name");
}

std::string frame_of_sky_coord(const YAML::Node& object) {
  const YAML::Node equinox = yaml_child(object, "equinox");
  const double julian_date = parse_double(yaml_text(equinox, "jd1")).value_or(0) +
                             parse_double(yaml_text(equinox, "jd2")).value_or(0);
  return frame_of_system(yaml_text(object, "frame"),
                         fmt::format("{:.2f}", 2000 + (julian_date - 2451545) / 365.25));
}

/// The masked array may lie within a Quantity, and that within a SkyCoord.
void add_masks(const YAML::Node& object, std::vector<Mask>& masks, int depth = 0) {
  if (!object.IsMap() || depth > 2) return;
  const Mask mask{column_of_part(object, "data"), column_of_part(object, "mask")};
  if (!mask.values.empty() && !mask.flags.empty()) masks.push_back(mask);
  for (const auto& part : object) add_masks(part.second, masks, depth + 1);
}

/// astropy splits a SkyCoord or a masked column into plain ones, and notes how to join them.
void adopt_objects(const YAML::Node& objects, EcsvHeader& header) {
  static const std::map<std::string, std::string> ucds{{"ra", "pos.eq.ra"},
                                                       {"dec", "pos.eq.dec"},
                                                       {"l", "pos.galactic.lon"},
                                                       {"b", "pos.galactic.lat"}};
  std::map<std::string, Column*> columns;
  for (Column& column : header.columns) columns[column.name] = &column;
  for (const auto& entry : objects) {
    const YAML::Node object = entry.second;
    add_masks(object, header.masks);
    const std::string frame = frame_of_sky_coord(object);
    for (const auto& [part, ucd] : ucds) {
      const auto found = columns.find(column_of_part(object, part.c_str()));
      if (frame.empty() || found == columns.end()) continue;
      found->second->frame = frame;
      if (found->second->ucd.empty()) found->second->ucd = ucd;
    }
  }
}

EcsvHeader header_in(const YAML::Node& yaml) {
  EcsvHeader header;
  for (const YAML::Node& entry : yaml_child(yaml, "datatype")) {
    if (yaml_text(entry, "datatype") == "uint64") {
      header.unsigned_longs.push_back(header.columns.size());
    }
    header.columns.push_back(described_column(entry));
  }
  const std::string delimiter = yaml_text(yaml, "delimiter");
  if (delimiter == "," || delimiter == "\t") header.delimiter = delimiter[0];
  const YAML::Node objects = yaml_child(yaml_child(yaml, "meta"), "__serialized_columns__");
  if (objects.IsMap()) adopt_objects(objects, header);
  return header;
}

}  // namespace

EcsvHeader parse_ecsv_header(const std::string& yaml, const std::string& file) {
  try {
    EcsvHeader header = header_in(YAML::Load(yaml));
    header.may_have_null_word = yaml.find("schema: astropy") == std::string::npos &&
                                yaml.find("- {name: \"") == std::string::npos;
    return header;
  } catch (const YAML::Exception& error) {
    throw Error::in_file("bad-table"_code, file, static_cast<std::size_t>(error.mark.line) + 1,
                         fmt::format("the ECSV header is not understood: {}", error.msg));
  }
}

std::vector<std::size_t> ecsv_axes(const Column& column) {
  const VotableType type = stored_type(column);
  const CellShape shape = cell_shape(type.datatype, type.arraysize).value_or(CellShape{});
  if (shape.is_text() || column.type < Type::Point) return {};
  if (shape.varies || shape.count == 0) return {0};
  std::vector<std::size_t> axes(shape.is_complex ? 1 : 0, 2);
  for (const std::string_view size : split_words(type.arraysize, "x ")) {
    axes.insert(axes.begin(), static_cast<std::size_t>(parse_integer(size).value_or(1)));
  }
  if (axes.empty()) axes.push_back(1);
  return axes;
}

std::string spell_ecsv_yaml(const Table& table) {
  YAML::Emitter yaml;
  yaml << YAML::BeginMap << "delimiter" << YAML::DoubleQuoted << ","
       << "datatype" << YAML::BeginSeq;
  const auto add = [&](const char* key, const std::string& value) {
    if (!value.empty()) yaml << key << YAML::DoubleQuoted << value;
  };
  for (const Column& column : table.columns) {
    yaml << YAML::Flow << YAML::BeginMap;
    add("name", column.name);
    add("unit", column.unit);
    add("datatype", ecsv_datatype(column.type));
    add("subtype", subtype_of(column));
    add("description", column.description);
    const std::string xtype = votable_type(column).xtype;
    if (!column.ucd.empty() || !xtype.empty() || !column.frame.empty()) {
      yaml << "meta" << YAML::BeginMap;
      add("ucd", column.ucd);
      add("xtype", xtype);
      add("frame", column.frame);
      yaml << YAML::EndMap;
    }
    yaml << YAML::EndMap;
  }
  yaml << YAML::EndSeq << YAML::EndMap;
  return yaml.c_str();
}

}  // namespace adql
