#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "runtime/tables/common/angles.h"
#include "runtime/tables/common/ecsv_header.h"
#include "runtime/tables/csv/csv.h"
#include "runtime/tables/ecsv/ecsv.h"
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

/// As in CSV, identifiers that no BIGINT holds are text.
void keep_huge_integers_as_text(text_table::RecordReader& records, EcsvHeader& header) {
  while (records.next()) {
    for (const std::size_t i : header.unsigned_longs) {
      const std::string_view text = i < records.fields().size() ? records.fields()[i].text : "";
      if (text.size() > 18 && !parse_integer(text)) header.columns[i].type = Type::Text;
    }
  }
}

/// ECSV spells booleans as Python does, and drops a line that is blank.
class EcsvWriter final : public TableWriter {
 public:
  EcsvWriter(std::unique_ptr<ByteSink> sink, Table table) : table_(std::move(table)) {
    name_columns(table_.columns);
    sink->write(spell_ecsv_header(table_));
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
  EcsvHeader header = parse_ecsv_header(yaml_in_comments(*file), input.name);
  const auto past_names = [&] {
    auto records = std::make_unique<RecordReader>(
        file->source(), input.name,
        Syntax{.delimiter = header.delimiter, .is_comment = [](auto) { return true; }});
    read_names(*records, header.columns);
    return records;
  };
  if (!header.unsigned_longs.empty()) keep_huge_integers_as_text(*past_names(), header);
  TextSchema schema{
      .columns = header.columns, .skips = Skips::BlankLines, .quoted_empty_is_null = true};
  for (Column& column : schema.columns) schema.formats.push_back({adopt_sexagesimal_unit(column)});
  return apply_masks(read_rows(past_names(), std::move(schema)), header.masks);
}

std::unique_ptr<TableWriter> write_ecsv(std::unique_ptr<ByteSink> sink, const Table& table) {
  return std::make_unique<EcsvWriter>(std::move(sink), table);
}

}  // namespace adql
