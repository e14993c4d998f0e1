#include "runtime/tables/text/rows.h"

#include <algorithm>
#include <span>

#include "base/text.h"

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
    for (std::size_t i = 0; i < wanted_.size(); ++i) {
      const Type type = table_.columns[i].type;
      Value& null = null_numbers_.emplace_back();
      if (is_numeric(type)) parse_cell(schema_.formats[i].null, type, Notation::Plain, null);
    }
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
      if (!is_null(null_numbers_[i]) && row[i] == null_numbers_[i]) row[i] = std::monostate{};
      if (table_.columns[i].type >= Type::Point) respell_array(row[i], table_.columns[i]);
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
    const Column& described = table_.columns[column];
    const bool is_literal = field.quoted && described.type == Type::Text;
    if (field.text.empty()) return !is_literal || schema_.quoted_empty_is_null;
    if (described.stray_text && is_missing_number(field.text)) return true;
    return !is_literal && field.text == schema_.formats[column].null;
  }

  /// ECSV has arrays as JSON, in which Gaia writes booleans as "True" and "False".
  static void respell_array(Value& cell, const Column& column) {
    const auto* text = std::get_if<std::string>(&cell);
    if (text == nullptr || !text->starts_with('[')) return;
    ArrayText array(column.array_type == "boolean" ? Type::Boolean : Type::Double);
    for (const std::string_view word : split_words(*text, " \t\r\n,[]\"")) {
      if (equal_ignoring_case(word, "true") || equal_ignoring_case(word, "false")) {
        array.add(std::int64_t{word.size() == 4});
      } else {
        array.add(is_missing_number(word) ? Value() : replace_all(word, "Infinity", "Inf"));
      }
    }
    cell = array.finish();
  }

  std::unique_ptr<RecordReader> records_;
  TextSchema schema_;
  Table table_;
  std::vector<char> wanted_;
  Row null_numbers_;  ///< A header may say -9.9 where the rows say -9.90.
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
