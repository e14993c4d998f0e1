#include "runtime/tables/ecsv/ecsv.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "base/text.h"
#include "runtime/tables/common/angles.h"
#include "runtime/tables/common/binary.h"
#include "runtime/tables/common/ecsv_header.h"
#include "runtime/tables/csv/csv.h"
#include "runtime/tables/text/rows.h"

namespace adql {
namespace {

/// Keeps one line for each of the file's, so that YAML's line numbers are right.
std::string yaml_in_comments(DiskFile& file) {
  std::string start = read_bytes(*file.source(), most_row_bytes / 16);
  start = replace_all(replace_all(start, "\r\n", "\n"), "\r", "\n");
  std::string yaml;
  for (std::string_view rest = without_byte_order_mark(start);
       rest.starts_with('#') || rest.starts_with('\n');) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    if (line.starts_with("# ") && !line.starts_with("# %ECSV")) yaml += line.substr(2);
    yaml += '\n';
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  return yaml;
}

/// The line of names must agree with the YAML, or values would go under the wrong names.
void read_names(text_table::RecordReader& records, const std::vector<Column>& columns) {
  bool has_names = false;
  while ((has_names = records.next()) && records.is_blank()) continue;
  if (columns.empty() || !has_names) {
    throw Error::in_file("bad-table"_code, records.name(), 0, "the ECSV header names no columns");
  }
  check_width(records, columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const std::string_view name = records.fields()[i].text;
    if (equal_ignoring_case(trim(name), trim(columns[i].name))) continue;
    throw Error::in_file("bad-table"_code, records.name(), records.line(),
                         fmt::format("column {} is {} here, but {} in the ECSV header", i + 1,
                                     quote_cell(name), quote_cell(columns[i].name)));
  }
}

/// As in CSV, a column is a HUGEINT only if it has to be.
void find_huge_integers(text_table::RecordReader& records, EcsvHeader& header) {
  while (records.next()) {
    for (const std::size_t i : header.unsigned_longs) {
      const std::string_view text = i < records.fields().size() ? records.fields()[i].text : "";
      if (text.size() > 18 && !parse_integer(text)) header.columns[i].type = Type::HugeInt;
    }
  }
}

/// JSON as Python writes it, with NaN and Infinity.
std::string json_element(std::string_view word, const Column& column) {
  const bool is_boolean = column.array_type == "boolean" || column.array_type == "bit";
  const bool is_whole = is_integer(type_named(column.array_type));
  Value number;
  if (!parse_cell(word, is_boolean ? Type::Boolean : Type::Double, Notation::Plain, number)) {
    fail_to_store(std::string(word), column, "it is not a number");
  }
  if (is_null(number)) return is_whole || word.empty() ? "null" : "NaN";
  if (is_boolean) return number == Value(std::int64_t{0}) ? "false" : "true";
  if (is_whole && word.size() > 18 && !parse_integer(word)) {
    fail_to_store(std::string(word), column, "an array's integers have 64 bits and a sign");
  }
  std::string text(is_whole ? word : "");
  if (!is_whole) append_cell(text, number, Type::Double);
  return replace_all(replace_all(text, "+Inf", "Inf"), "Inf", "Infinity");
}

/// astropy needs an array of a fixed shape to be written in full, even if it is NULL.
Value json_array(const Value& cell, const Column& column, std::vector<std::size_t> axes) {
  std::string text;
  append_cell(text, cell, column.type);
  std::vector<std::string_view> words = split_words(text);
  if (axes[0] == 0 && words.empty()) return {};
  if (axes[0] == 0) axes[0] = words.size();
  const std::size_t count =
      std::reduce(axes.begin(), axes.end(), std::size_t{1}, std::multiplies());
  if (words.empty()) words.resize(count);
  if (words.size() != count) fail_to_store(cell, column, "it has the wrong number of elements");
  std::string json;
  for (std::size_t i = 0; i < count; ++i) {
    std::size_t opened = 0;
    for (std::size_t step = 1;
         opened < axes.size() && i % (step *= axes[axes.size() - 1 - opened]) == 0;)
      ++opened;
    if (i > 0) json.append(opened, ']') += ',';
    json.append(opened, '[') += json_element(words[i], column);
  }
  return json.append(axes.size(), ']');
}

/// ECSV has arrays as JSON, spells booleans as Python does, and drops a line that is blank.
std::function<void(Row&)> respelling_for(const std::vector<Column>& columns) {
  std::vector<std::vector<std::size_t>> axes;
  axes.reserve(columns.size());
  for (const Column& column : columns) axes.push_back(ecsv_axes(column));
  return [columns, axes](Row& row) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (!axes[i].empty()) {
        row[i] = json_array(row[i], columns[i], axes[i]);
      } else if (columns[i].type == Type::Boolean && !is_missing(row[i])) {
        row[i] = row[i] == Value(std::int64_t{0}) ? "False" : "True";
      }
    }
    if (row.size() == 1 && is_missing(row[0])) row[0] = std::string();
  };
}

}  // namespace

std::unique_ptr<TableReader> read_ecsv(const TableBytes& input) {
  using namespace text_table;
  const auto file = input.as_file();
  EcsvHeader header = parse_ecsv_header(yaml_in_comments(*file), input.name);
  const auto past_names = [&] {
    auto records = std::make_unique<RecordReader>(
        *file, input.name,
        Syntax{.delimiter = header.delimiter, .is_comment = [](auto) { return true; }});
    read_names(*records, header.columns);
    return records;
  };
  if (!header.unsigned_longs.empty()) find_huge_integers(*past_names(), header);
  // Between blanks or by itself, a missing value has to be written as "".
  TextSchema schema{.columns = header.columns,
                    .skips = Skips::BlankLines,
                    .quoted_empty_is_null = header.delimiter == ' ' || header.columns.size() == 1};
  for (Column& column : schema.columns) {
    const bool has_word = header.may_have_null_word || column.type != Type::Text;
    schema.formats.push_back({adopt_sexagesimal_unit(column), has_word ? "null" : ""});
  }
  return apply_masks(read_rows(past_names(), std::move(schema), input), header.masks);
}

std::unique_ptr<TableWriter> write_ecsv(std::unique_ptr<ByteSink> sink, Table table,
                                        const Resources& resources) {
  name_columns(table.columns);
  const std::string yaml = replace_all(spell_ecsv_yaml(table), "\n", "\n# ");
  const CsvStyle style{',', "# %ECSV 1.0\n# ---\n# " + yaml + "\n", respelling_for(table.columns)};
  return write_csv(std::move(sink), table, style, resources);
}

}  // namespace adql
