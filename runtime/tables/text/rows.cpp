#include "runtime/tables/text/rows.h"

#include <algorithm>

#include "base/text.h"
#include "runtime/rows/batches.h"
#include "runtime/tables/text/parts.h"

namespace adql::text_table {
namespace {

/// ECSV has arrays as JSON, in which Gaia writes booleans as "True" and "False".
void respell_array(Value& cell, const Column& column) {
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

/// Turns the fields of one column into an array.
class ColumnDecoder {
 public:
  ColumnDecoder(const TextSchema& schema, std::size_t column)
      : column_(schema.columns[column]),
        format_(schema.formats[column]),
        quoted_empty_is_null_(schema.quoted_empty_is_null),
        cells_(column_.type) {
    if (is_numeric(column_.type)) parse_cell(format_.null, column_.type, Notation::Plain, null_);
    is_plain_ = format_.notation == Notation::Plain && is_null(null_);
  }

  void add(const Field& field, const RecordReader& records) {
    if (is_plain_ && add_plain_number(field.text)) return;
    if (is_null_field(field)) return cells_.add_null();
    if (!parse_cell(field.text, column_.type, format_.notation, cell_)) {
      throw Error::in_file("bad-cell"_code, records.name(), records.line(),
                           describe_bad_cell(field.text, column_));
    }
    if (column_.type >= Type::Point) respell_array(cell_, column_);
    cell_ == null_ ? cells_.add_null() : cells_.add(cell_);
  }

  Array finish() { return cells_.finish(); }

 private:
  /// Nearly every cell is such a number, and needs none of the other tests.
  bool add_plain_number(std::string_view text) {
    const auto add = [&]<typename Number>(std::optional<Number> number) {
      if (number) cells_.add_number(*number);
      return number.has_value();
    };
    switch (cells_.layout()) {
      case Array::Layout::Float64: return add(parse_finite(text));
      case Array::Layout::Int32: return add(parse_exactly<std::int32_t>(text));
      case Array::Layout::Int64: return add(parse_exactly<std::int64_t>(text));
      default: return false;
    }
  }

  bool is_null_field(const Field& field) const {
    const bool is_literal = field.quoted && column_.type == Type::Text;
    if (field.text.empty()) return !is_literal || quoted_empty_is_null_;
    if (column_.stray_text && is_missing_number(field.text)) return true;
    return !is_literal && field.text == format_.null;
  }

  const Column& column_;
  const CellFormat& format_;
  bool quoted_empty_is_null_;
  Value null_;  ///< A header may say -9.9 where the rows say -9.90.
  bool is_plain_;
  Value cell_;
  ArrayBuilder cells_;
};

bool is_skipped(const TextSchema& schema, const RecordReader& records) {
  if (std::ranges::binary_search(schema.lines_of_repeated_headers, records.line())) return true;
  if (schema.skips == Skips::Nothing || !records.is_blank()) return false;
  return schema.skips == Skips::RowsWithNoValue || records.fields().size() == 1;
}

/// Reads records until `is_enough`, which is given the number of rows so far, says so.
template <typename IsEnough>
Batch decode(RecordReader& records, const TextSchema& schema,
             const std::vector<std::size_t>& wanted, const IsEnough& is_enough) {
  std::vector<ColumnDecoder> decoders;
  decoders.reserve(wanted.size());
  for (const std::size_t column : wanted) decoders.emplace_back(schema, column);
  Batch batch{0, std::vector<Array>(schema.columns.size())};
  while (!is_enough(batch.rows) && records.next()) {
    if (is_skipped(schema, records)) continue;
    check_width(records, schema.margin + schema.columns.size());
    const Field* const fields = records.fields().data() + schema.margin;
    for (std::size_t i = 0; i < wanted.size(); ++i) decoders[i].add(fields[wanted[i]], records);
    ++batch.rows;
  }
  for (std::size_t i = 0; i < wanted.size(); ++i) batch.columns[wanted[i]] = decoders[i].finish();
  return batch;
}

class TextTableReader final : public BatchReader<TableReader> {
 public:
  TextTableReader(std::unique_ptr<RecordReader> records, TextSchema schema, std::size_t threads)
      : schema_(std::move(schema)),
        table_{.columns = schema_.columns, .row_count = schema_.row_count},
        wanted_(all_columns(table_)),
        rows_left_(static_cast<std::size_t>(schema_.row_count.value_or(INT64_MAX))),
        // Repeated headers are known by their lines, which a part does not know.
        parts_(std::move(records), schema_.lines_of_repeated_headers.empty() ? threads : 1) {
    schema_.formats.resize(table_.columns.size());
    locate_table(table_);
  }

  const Table& table() const override { return table_; }
  bool truncated() const override { return schema_.is_truncated; }

  void want_only(const std::vector<std::size_t>& columns) override {
    wanted_ = columns;
    std::ranges::sort(wanted_);
    wanted_.erase(std::unique(wanted_.begin(), wanted_.end()), wanted_.end());
  }

  bool next_batch(Batch& batch) override {
    do {
      if (rows_left_ == 0) return false;
      std::optional<Batch> part = parts_.take([this, wanted = wanted_](RecordReader& records) {
        return decode(records, schema_, wanted, [](std::size_t /*rows*/) { return false; });
      });
      const std::size_t start = parts_.records().end().offset;
      if (part) {
        batch = *std::move(part);
      } else {
        batch = read_in_order();
        if (parts_.records().end().offset == start) return false;
      }
    } while (batch.rows == 0);
    batch.rows = std::min(batch.rows, rows_left_);
    rows_left_ -= batch.rows;
    return true;
  }

 private:
  Batch read_in_order() {
    RecordReader& records = parts_.records();
    const std::size_t most_rows = std::min<std::size_t>(rows_left_, 2048);
    const std::size_t most_offset = records.end().offset + (std::size_t{1} << 20U);
    return decode(records, schema_, wanted_, [&](std::size_t rows) {
      return rows == most_rows || parts_.is_at_a_part() || records.end().offset >= most_offset;
    });
  }

  TextSchema schema_;
  Table table_;
  std::vector<std::size_t> wanted_;
  std::size_t rows_left_;
  Parts<Batch> parts_;
};

}  // namespace

std::unique_ptr<RecordReader> open_rows(DiskFile& file, const Layout& layout,
                                        const std::string& name) {
  return std::make_unique<RecordReader>(file, name, layout.syntax, layout.data);
}

std::unique_ptr<TableReader> read_untyped(DiskFile& file, const Layout& layout,
                                          const TableBytes& input) {
  TextSchema schema = infer_schema(open_rows(file, layout, input.name), layout, input);
  return read_rows(open_rows(file, layout, input.name), std::move(schema), input);
}

std::unique_ptr<TableReader> read_rows(std::unique_ptr<RecordReader> records, TextSchema schema,
                                       const TableBytes& input) {
  return std::make_unique<TextTableReader>(std::move(records), std::move(schema),
                                           input.options.resources.thread_count());
}

}  // namespace adql::text_table
