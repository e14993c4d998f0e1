#include "runtime/tables/csv/csv.h"

#include <algorithm>

#include "base/text.h"
#include "runtime/tables/common/angles.h"
#include "runtime/tables/common/cells.h"
#include "runtime/tables/common/encoding_sink.h"
#include "runtime/tables/csv/layout.h"
#include "runtime/tables/text/rows.h"

namespace adql {
namespace {

class CsvEncoder {
 public:
  CsvEncoder(const Table& table, char delimiter) : delimiter_(delimiter) {
    for (const Column& column : table.columns) types_.push_back(column.type);
    while (first_number_ < types_.size() && !is_numeric(types_[first_number_])) ++first_number_;
  }

  std::string header(const Table& table) const {
    std::string out;
    for (const Column& column : table.columns) {
      if (!out.empty()) out += delimiter_;
      const bool would_split = types_.size() == 1 && column.name.find(' ') != std::string::npos;
      append_text(
          out, column.name,
          would_split || column.name.find_first_of("#!\\") == 0 || looks_numeric(column.name));
    }
    return out + '\n';
  }

  void append_row(const Row& row, std::string& out) const {
    // Readers skip an empty line, or bare delimiters. Among numbers "" can only mean NULL.
    const std::size_t quoted = std::ranges::all_of(row, is_missing) ? first_number_ : types_.size();
    for (std::size_t i = 0; i < types_.size(); ++i) {
      if (i > 0) out += delimiter_;
      if (i == quoted) out += "\"\"";
      if (const auto* text = std::get_if<std::string>(&row[i])) {
        append_text(out, *text, i == 0 && text->starts_with('#'));
      } else {
        append_cell(out, row[i], types_[i]);
      }
    }
    out += '\n';
  }

 private:
  bool needs_quotes(std::string_view text) const {
    // With one column, a reader might take any of these for the delimiter.
    const auto is_special = [&](char c) {
      return c == delimiter_ || c == '"' || c == '\n' || c == '\r' ||
             (types_.size() == 1 && (c == ',' || c == ';' || c == '|' || c == '\t'));
    };
    return text.empty() || trim(text).size() < text.size() || std::ranges::any_of(text, is_special);
  }

  void append_text(std::string& out, std::string_view text, bool always_quoted) const {
    if (!always_quoted && !needs_quotes(text)) {
      out += text;
      return;
    }
    out += '"';
    for (const char c : text) out.append(c == '"' ? 2 : 1, c);
    out += '"';
  }

  char delimiter_;
  std::vector<Type> types_;
  std::size_t first_number_ = 0;  ///< The place of the first numeric column, or the width.
};

class CsvWriter final : public TableWriter {
 public:
  CsvWriter(std::unique_ptr<ByteSink> sink, const Table& table, const CsvStyle& style,
            const Resources& resources)
      : encoder_(table, style.delimiter),
        out_(
            std::move(sink),
            [this, respell = style.respell](Row& row, std::string& text) {
              if (respell) respell(row);
              encoder_.append_row(row, text);
            },
            resources) {
    out_.write_text(style.preamble + encoder_.header(table));
  }

  void write(const Row& row) override { out_.write(row); }
  void write_batch(const Batch& batch) override { out_.write_batch(batch); }
  void finish() override { out_.close(); }

 private:
  CsvEncoder encoder_;
  EncodingSink out_;
};

}  // namespace

std::unique_ptr<TableReader> read_csv(DiskFile& file, const TableBytes& input) {
  return text_table::read_untyped(file, text_table::find_layout(file, input), input);
}

std::unique_ptr<TableReader> read_known_csv(TableBytes input) {
  using namespace text_table;
  const std::size_t width = input.options.columns.size();
  auto records =
      std::make_unique<RecordReader>(std::move(input.bytes), input.name, Syntax{.trims = false});
  if (!records->next()) throw Error::in_file("bad-table"_code, input.name, 0, "there is no header");
  if (records->fields().size() == 1 && width > 1) {
    records->syntax().delimiter = '\t';
  } else {
    check_width(*records, width);
  }
  return read_rows(std::move(records), {.columns = input.options.columns}, input);
}

std::unique_ptr<TableWriter> write_csv(std::unique_ptr<ByteSink> sink, const Table& table,
                                       const CsvStyle& style, const Resources& resources) {
  return std::make_unique<CsvWriter>(std::move(sink), table, style, resources);
}

}  // namespace adql
