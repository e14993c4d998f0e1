#include "runtime/tables/text/rows.h"

namespace adql::text_table {
namespace {

class TextTableReader final : public TableReader {
 public:
  TextTableReader(std::unique_ptr<RecordReader> records, Contents contents)
      : records_(std::move(records)),
        contents_(std::move(contents)),
        table_{.columns = contents_.columns, .row_count = contents_.row_count},
        wanted_(table_.columns.size(), 1) {
    contents_.notations.resize(table_.columns.size());
    locate_table(table_);
  }

  const Table& table() const override { return table_; }

  void want_only(const std::vector<std::size_t>& columns) override {
    wanted_ = wanted_flags(columns, wanted_.size());
  }

  bool next(Row& row) override {
    do {
      if (!records_->next()) return false;
    } while (is_skipped());
    const std::vector<Field>& fields = records_->fields();
    const std::size_t width = wanted_.size();
    if (fields.size() != width) check_width(*records_, width);
    row.resize(width);
    for (std::size_t i = 0; i < width; ++i) {
      if (wanted_[i] == 0 || is_null_field(fields[i], i)) {
        row[i] = std::monostate{};
      } else if (!parse_cell(fields[i].text, table_.columns[i].type, contents_.notations[i],
                             row[i])) {
        throw Error::in_file("bad-cell"_code, records_->name(), records_->line(),
                             describe_bad_cell(fields[i].text, table_.columns[i]));
      }
      if (table_.columns[i].type == Type::Opaque) respell_array(row[i]);
    }
    return true;
  }

 private:
  bool is_skipped() const {
    if (contents_.skips == Skips::Nothing || !records_->is_blank()) return false;
    return contents_.skips == Skips::RowsWithNoValue || records_->fields().size() == 1;
  }

  bool is_null_field(const Field& field, std::size_t column) const {
    return field.text.empty() && (!field.quoted || contents_.quoted_empty_is_null ||
                                  table_.columns[column].type == Type::Unknown);
  }

  /// ECSV has arrays as JSON.
  static void respell_array(Value& cell) {
    auto* text = std::get_if<std::string>(&cell);
    if (text == nullptr || !text->starts_with('[')) return;
    std::string words;
    for (const std::string_view word : split_words(*text)) {
      words.append(words.empty() ? "" : " ").append(word == "null" ? "NaN" : word);
    }
    *text = std::move(words);
  }

  std::unique_ptr<RecordReader> records_;
  Contents contents_;
  Table table_;
  std::vector<char> wanted_;
};

}  // namespace

std::unique_ptr<TableReader> read_rows(std::unique_ptr<RecordReader> records, Contents contents) {
  return std::make_unique<TextTableReader>(std::move(records), std::move(contents));
}

}  // namespace adql::text_table
