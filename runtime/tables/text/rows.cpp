#include "runtime/tables/text/rows.h"

#include <algorithm>
#include <span>

namespace adql::text_table {
namespace {

class TextTableReader final : public TableReader {
 public:
  TextTableReader(std::unique_ptr<RecordReader> records, TextSchema schema)
      : records_(std::move(records)),
        schema_(std::move(schema)),
        table_{.columns = schema_.columns, .row_count = schema_.row_count},
        wanted_(table_.columns.size(), 1) {
    schema_.formats.resize(table_.columns.size());
    locate_table(table_);
  }

  const Table& table() const override { return table_; }
  bool truncated() const override { return schema_.is_truncated; }

  void want_only(const std::vector<std::size_t>& columns) override {
    wanted_ = wanted_flags(columns, wanted_.size());
  }

  bool next(Row& row) override {
    if (rows_ == schema_.row_count) return false;
    do {
      if (!records_->next()) return false;
    } while (is_skipped());
    ++rows_;
    const std::size_t width = wanted_.size();
    check_width(*records_, schema_.margin + width);
    const auto fields = std::span(records_->fields()).subspan(schema_.margin);
    row.resize(width);
    for (std::size_t i = 0; i < width; ++i) {
      if (wanted_[i] == 0 || is_null_field(fields[i], i)) {
        row[i] = std::monostate{};
      } else if (!parse_cell(fields[i].text, table_.columns[i].type, schema_.formats[i].notation,
                             row[i])) {
        throw Error::in_file("bad-cell"_code, records_->name(), records_->line(),
                             describe_bad_cell(fields[i].text, table_.columns[i]));
      }
      if (table_.columns[i].type == Type::Opaque) {
        respell_array(row[i], table_.columns[i].array_type == "boolean");
      }
    }
    return true;
  }

 private:
  bool is_skipped() const {
    if (std::ranges::binary_search(schema_.lines_of_repeated_headers, records_->line())) {
      return true;
    }
    if (schema_.skips == Skips::Nothing || !records_->is_blank()) return false;
    return schema_.skips == Skips::RowsWithNoValue || records_->fields().size() == 1;
  }

  bool is_null_field(const Field& field, std::size_t column) const {
    if (!field.text.empty()) return field.text == schema_.formats[column].null;
    return !field.quoted || schema_.quoted_empty_is_null ||
           table_.columns[column].type == Type::Unknown;
  }

  /// ECSV has arrays as JSON.
  static void respell_array(Value& cell, bool of_booleans) {
    auto* text = std::get_if<std::string>(&cell);
    if (text == nullptr || !text->starts_with('[')) return;
    std::string words;
    for (const std::string_view word : split_words(*text)) {
      if (!words.empty()) words += ' ';
      if (word == "null") {
        words += of_booleans ? "?" : "NaN";
      } else {
        words += word == "true" ? "1" : word == "false" ? "0" : word;
      }
    }
    *text = std::move(words);
  }

  std::unique_ptr<RecordReader> records_;
  TextSchema schema_;
  Table table_;
  std::vector<char> wanted_;
  std::int64_t rows_ = 0;
};

}  // namespace

std::unique_ptr<RecordReader> open_rows(DiskFile& file, const Layout& layout,
                                        const std::string& name) {
  return std::make_unique<RecordReader>(file.source(layout.data.offset), name, layout.syntax,
                                        layout.data);
}

std::unique_ptr<TableReader> read_untyped(DiskFile& file, const Layout& layout,
                                          const TableBytes& input) {
  TextSchema schema = infer_schema(*open_rows(file, layout, input.name), layout, input);
  return read_rows(open_rows(file, layout, input.name), std::move(schema));
}

std::unique_ptr<TableReader> read_rows(std::unique_ptr<RecordReader> records, TextSchema schema) {
  return std::make_unique<TextTableReader>(std::move(records), std::move(schema));
}

}  // namespace adql::text_table
