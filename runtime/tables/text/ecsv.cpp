#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "runtime/tables/formats.h"
#include "runtime/tables/text/rows.h"
#include "schema/type_names.h"

// Astropy's Enhanced CSV: a YAML description of the columns, in comments above the header.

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
    case Type::Real: return "float32";
    case Type::Double:
    case Type::Number: return "float64";
    default: return "string";
  }
}

std::string yaml_text(const YAML::Node& map, const char* key) {
  return map.IsMap() && map[key] && map[key].IsScalar() ? map[key].Scalar() : "";
}

/// `meta` is a map, or an ordered one, which YAML has as a list of maps.
std::string ucd_in(const YAML::Node& meta) {
  if (!meta) return {};
  if (!meta.IsSequence()) return yaml_text(meta, "ucd");
  for (const YAML::Node& entry : meta) {
    if (std::string ucd = yaml_text(entry, "ucd"); !ucd.empty()) return ucd;
  }
  return {};
}

/// A subtype such as "float64[3,2]" or "int32[null]" makes a column of arrays.
void adopt_subtype(Column& column, const std::string& subtype) {
  const std::size_t bracket = subtype.find('[');
  const Type element = ecsv_type(subtype.substr(0, bracket));
  if (bracket == std::string::npos || element == Type::Text) return;
  std::vector<std::string> sizes;
  for (const std::string_view size : split_words(std::string_view(subtype).substr(bracket))) {
    sizes.emplace(sizes.begin(), size);  // VOTable lists the fastest axis first.
  }
  column.type = Type::Opaque;
  column.array_type = votable_type({.type = element}).datatype;
  column.array_size = subtype.find("null") == std::string::npos ? join(sizes, "x") : "*";
}

/// Keeps one line for each of the file's, so that YAML's line numbers are right.
std::string yaml_in_comments(DiskFile& file) {
  std::string start = read_bytes(*file.source(), most_row_bytes / 16);
  start = replace_all(replace_all(start, "\r\n", "\n"), "\r", "\n");
  std::string yaml;
  for (std::string_view rest = without_byte_order_mark(start); rest.starts_with('#');) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    if (line.starts_with("# ") && !line.starts_with("# %ECSV")) yaml += line.substr(2);
    yaml += '\n';
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  return yaml;
}

text_table::Contents ecsv_contents(const YAML::Node& header) {
  text_table::Contents contents{.skips = text_table::Skips::BlankLines,
                                .quoted_empty_is_null = true};
  for (const YAML::Node& entry : header["datatype"]) {
    Column column{.name = yaml_text(entry, "name"),
                  .type = ecsv_type(yaml_text(entry, "datatype")),
                  .unit = yaml_text(entry, "unit"),
                  .ucd = ucd_in(entry["meta"]),
                  .description = yaml_text(entry, "description")};
    adopt_subtype(column, yaml_text(entry, "subtype"));
    contents.notations.push_back(adopt_sexagesimal_unit(column));
    contents.columns.push_back(std::move(column));
  }
  return contents;
}

std::string ecsv_header(const Table& table) {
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
    add("description", column.description);
    if (!column.ucd.empty()) {
      yaml << "meta" << YAML::BeginMap;
      add("ucd", column.ucd);
      yaml << YAML::EndMap;
    }
    yaml << YAML::EndMap;
  }
  yaml << YAML::EndSeq << YAML::EndMap;
  return "# %ECSV 1.0\n# ---\n# " + replace_all(yaml.c_str(), "\n", "\n# ") + "\n";
}

/// ECSV spells booleans as Python does, and drops a line that is blank.
class EcsvWriter final : public TableWriter {
 public:
  EcsvWriter(std::unique_ptr<ByteSink> sink, Table table) : table_(std::move(table)) {
    name_columns(table_.columns);
    sink->write(ecsv_header(table_));
    csv_ = write_csv(std::move(sink), table_, ',');
  }

  void write(const Row& row) override {
    row_ = row;
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (is_missing(row[i])) {
        if (row.size() == 1) row_[i] = std::string();
      } else if (table_.columns[i].type == Type::Boolean) {
        row_[i] = row[i] == Value(std::int64_t{0}) ? "False" : "True";
      }
    }
    csv_->write(row_);
  }

  void finish() override { csv_->finish(); }

 private:
  Table table_;
  std::unique_ptr<TableWriter> csv_;
  Row row_;
};

}  // namespace

std::unique_ptr<TableReader> read_ecsv(const TableBytes& input) {
  using namespace text_table;
  const auto file = input.as_file();
  Contents contents;
  Syntax syntax{.is_comment = [](std::string_view) { return true; }};
  try {
    const YAML::Node header = YAML::Load(yaml_in_comments(*file));
    contents = ecsv_contents(header);
    syntax.delimiter = yaml_text(header, "delimiter") == "," ? ',' : ' ';
  } catch (const YAML::Exception& error) {
    throw Error::in_file("bad-table"_code, input.name,
                         static_cast<std::size_t>(error.mark.line) + 1,
                         fmt::format("the ECSV header is not understood: {}", error.msg));
  }
  auto records = std::make_unique<RecordReader>(file->source(), input.name, syntax);
  if (contents.columns.empty() || !records->next()) {
    throw Error::in_file("bad-table"_code, input.name, 0, "the ECSV header names no columns");
  }
  check_width(*records, contents.columns.size());
  return read_rows(std::move(records), std::move(contents));
}

std::vector<Column> columns_in_yaml(const std::string& yaml) {
  try {
    return ecsv_contents(YAML::Load(yaml)).columns;
  } catch (const YAML::Exception&) {
    return {};
  }
}

std::unique_ptr<TableWriter> write_ecsv(std::unique_ptr<ByteSink> sink, const Table& table) {
  return std::make_unique<EcsvWriter>(std::move(sink), table);
}

}  // namespace adql
