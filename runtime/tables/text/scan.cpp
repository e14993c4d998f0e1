#include "runtime/tables/text/scan.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.h"
#include "runtime/tables/text/parts.h"
#include "runtime/tables/text/service_notes.h"
#include "runtime/tables/text/type_inference.h"

namespace adql::text_table {
namespace {

class TableScanner {
 public:
  TableScanner(const Layout& layout, const TableBytes& input)
      : input_(input),
        layout_(layout),
        schema_{.columns = layout.columns, .skips = Skips::RowsWithNoValue},
        statistics_(layout.columns.begin(), layout.columns.end()),
        named_width_(statistics_.size()) {
    while (named_width_ > 1 && layout.columns[named_width_ - 1].name.empty()) --named_width_;
    name_columns(schema_.columns);
  }

  void add_row(const RecordReader& records) {
    const std::vector<Field>& fields = records.fields();
    const std::size_t width = std::clamp(fields.size(), named_width_, statistics_.size());
    check_width(records, width);
    if (repeats_header(fields)) {
      schema_.lines_of_repeated_headers.push_back(records.line());
      return;
    }
    if (layout_.syntax.is_comment) refuse_hash(fields[0], records.line());
    for (std::size_t i = 0; i < width; ++i) {
      const std::string_view text = fields[i].text;
      all_quoted_ &= fields[i].quoted;
      if (text.empty() || statistics_[i].add(text, records.line()) != Spelling::Text) continue;
      if (!is_valid_text(text)) {
        throw Error::in_file("bad-cell"_code, input_.name, records.line(),
                             describe_bad_cell(text, schema_.columns[i]), "save the file as UTF-8");
      }
    }
    if (rows_++ == 0) first_line_ = records.line();
    last_line_ = records.line();
    inner_blanks_ = blanks_;
  }

  void add_blank(const RecordReader& records) {
    const bool is_row = records.fields().size() == layout_.columns.size();
    ++(is_row ? blanks_.rows : blanks_.other_lines);
    if (is_row) inner_blanks_.other_lines = blanks_.other_lines;
  }

  /// Scans a part of the file by itself. It gives up unless each line there is a plain row.
  std::optional<TableScanner> of_part(RecordReader& records) const {
    TableScanner part = *this;
    bool has_comment = false;
    if (layout_.syntax.is_comment)
      records.syntax().is_comment = [&](std::string_view) { return has_comment = true; };
    while (records.next()) {
      if (records.is_blank()) return std::nullopt;
      part.add_row(records);
    }
    if (has_comment || !part.schema_.lines_of_repeated_headers.empty()) return std::nullopt;
    return part;
  }

  /// `lines` come before the part.
  void add_part(const TableScanner& part, std::size_t lines) {
    if (part.rows_ == 0) return;
    for (std::size_t i = 0; i < statistics_.size(); ++i)
      statistics_[i].add(part.statistics_[i], lines);
    all_quoted_ &= part.all_quoted_;
    if (rows_ == 0) first_line_ = lines + part.first_line_;
    rows_ += part.rows_;
    last_line_ = lines + part.last_line_;
    inner_blanks_ = blanks_;
  }

  TextSchema finish() {
    resolve_repeated_headers();
    drop_margins();
    refuse_totals();
    refuse_second_header();
    infer_types(statistics_, layout_.syntax.delimiter, input_, schema_);
    count_null_rows();
    schema_.row_count = rows_;
    // Between blanks, quotes are the only way to write an empty field.
    schema_.quoted_empty_is_null =
        (all_quoted_ && statistics_.size() > 1) || layout_.syntax.delimiter == ' ';
    return std::move(schema_);
  }

  /// Files that were joined end to end have the header again among their rows.
  bool repeats_header(const std::vector<Field>& fields) const {
    if (fields.size() < named_width_) return false;
    for (std::size_t i = named_width_; i-- > 0;) {
      if (without_byte_order_mark(fields[i].text) != layout_.columns[i].name) return false;
    }
    return named_width_ > 1;
  }

 private:
  /// "#M32,10.7" may be a row, or one that was commented out.
  void refuse_hash(const Field& first, std::size_t line) const {
    if (first.quoted || !first.text.starts_with('#')) return;
    throw Error::in_file(
        "hash-row"_code, input_.name, line,
        fmt::format("{} may start a row or a comment", quote_cell(first.text)),
        "for a comment, put a blank after the #; for a row, put the field in double quotes");
  }

  /// Lines that repeat the header are skipped if a column of numbers shows that they are not rows.
  void resolve_repeated_headers() {
    std::vector<std::size_t>& lines = schema_.lines_of_repeated_headers;
    if (lines.empty()) return;
    for (std::size_t i = 0; i < named_width_; ++i) {
      if (statistics_[i].numbers() == 0 || statistics_[i].has(Spelling::Text)) continue;
      input_.warn("skipped-title"_code, lines[0], "this line repeats the header, and is skipped");
      return;
    }
    for (std::size_t i = 0; i < named_width_; ++i) {
      if (!layout_.columns[i].name.empty()) statistics_[i].add(layout_.columns[i].name, lines[0]);
    }
    rows_ += std::ssize(std::exchange(lines, {}));
  }

  /// Spreadsheets and ruled tables have columns with no name and no values, on either side.
  void drop_margins() {
    while (statistics_.size() > named_width_ && statistics_.back().is_empty())
      statistics_.pop_back();
    schema_.columns.resize(statistics_.size());
    std::size_t& margin = schema_.margin;
    while (margin + 1 < named_width_ && layout_.columns[margin].name.empty() &&
           statistics_[margin].is_empty()) {
      ++margin;
    }
    const auto count = static_cast<std::ptrdiff_t>(margin);
    statistics_.erase(statistics_.begin(), statistics_.begin() + count);
    schema_.columns.erase(schema_.columns.begin(), schema_.columns.begin() + count);
  }

  /// ",," is a row of NULLs when a program writes it, but spacing when a spreadsheet does. It is
  /// taken for spacing if the file has other spacing, or if a table of numbers has a column that
  /// is filled in every other row, as an identifier is. Empty lines that end a lone column of
  /// numbers are spacing too.
  void count_null_rows() {
    if (!layout_.may_have_null_rows || inner_blanks_.other_lines > 0) return;
    const bool has_numbers = std::ranges::any_of(schema_.columns, is_numeric, &Column::type);
    const auto is_filled = [&](const ColumnStatistics& cells) { return cells.values() == rows_; };
    const bool is_lone = layout_.columns.size() == 1;
    if (!is_lone && has_numbers && std::ranges::any_of(statistics_, is_filled)) return;
    rows_ += is_lone && has_numbers ? inner_blanks_.rows : blanks_.rows;
    schema_.skips = is_lone ? Skips::Nothing : Skips::BlankLines;
  }

  /// Units that we do not know, or the real header below a title that was taken for it.
  void refuse_second_header() const {
    std::set<std::string> words;
    for (const ColumnStatistics& cells : statistics_) {
      if (cells.numbers() == 0) continue;
      const ColumnStatistics::Occurrences& word = cells[Spelling::Text];
      if (word.count != 1 || word.line != first_line_) return;
      if (word.text.find_first_of("0123456789") == std::string::npos) words.insert(word.text);
    }
    if (words.size() < 2) return;
    throw Error::in_file("bad-row"_code, input_.name, first_line_,
                         "this row has words wherever the others have numbers, as a header has",
                         "keep one line of names, and start any other with '# '");
  }

  void refuse_totals() const {
    static const std::set<std::string> words{"total", "totals", "total:", "grand total", "sum"};
    const ColumnStatistics::Occurrences& word = statistics_[0][Spelling::Text];
    if (word.line == last_line_ && statistics_[0].numbers() > 0 &&
        words.contains(to_lower(word.text))) {
      throw Error::in_file("bad-row"_code, input_.name, word.line, "the last row holds totals",
                           "remove it, or start its line with '# '");
    }
  }

  const TableBytes& input_;
  const Layout& layout_;
  TextSchema schema_;
  std::vector<ColumnStatistics> statistics_;
  std::size_t named_width_;
  std::int64_t rows_ = 0;
  struct {
    std::int64_t rows = 0;  ///< With an empty field for each column.
    std::int64_t other_lines = 0;
  } blanks_, inner_blanks_;  ///< Records with no value: all of them, and those above some row.
  std::size_t first_line_ = 0;
  std::size_t last_line_ = 0;
  bool all_quoted_ = true;
};

/// Counts the bytes that a reader has passed, as a step of the report that the options name.
class FileProgress {
 public:
  FileProgress(const TableBytes& input, const RecordReader& records)
      : report_(input.options.progress.lock()), records_(records) {
    if (!report_ || !records.file()) return;
    const auto size = static_cast<std::int64_t>(records.file()->size());
    timer_.emplace(*report_, "read " + input.name.substr(input.name.rfind('/') + 1), false, size,
                   "bytes");
  }

  void update() {
    if (timer_)
      timer_->count_rows(records_.end().offset - static_cast<std::size_t>(timer_->rows()));
  }

 private:
  std::shared_ptr<Report> report_;
  const RecordReader& records_;
  std::optional<Report::Timer> timer_;
};

}  // namespace

TextSchema infer_schema(std::unique_ptr<RecordReader> rows, const Layout& layout,
                        const TableBytes& input) {
  const TableScanner blank(layout, input);
  const Parts<TableScanner>::Guess scan_part = std::bind_front(&TableScanner::of_part, &blank);
  Parts<TableScanner> parts(std::move(rows), input.options.resources.thread_count());
  RecordReader& records = parts.records();
  ServiceNotes notes{.is_marked_overflow = layout.is_marked_overflow};
  if (layout.syntax.is_comment) {
    records.syntax().is_comment = [&](std::string_view line) {
      if (!layout.syntax.is_comment(line)) return false;
      notes.read(line, records);
      return true;
    };
  }
  TableScanner scanner = blank;
  FileProgress progress(input, records);
  while (true) {
    progress.update();
    if (parts.is_at_a_part() && !notes.has_new_table) {
      const std::size_t lines = records.end().line - 1;
      if (const std::optional<TableScanner> part = parts.take(scan_part)) {
        scanner.add_part(*part, lines);
        continue;
      }
    }
    if (!records.next()) break;
    if (records.is_blank()) {
      scanner.add_blank(records);
      continue;
    }
    if (notes.has_new_table) {
      input.report_other_table(records.line(), scanner.repeats_header(records.fields()));
      break;
    }
    scanner.add_row(records);
  }
  if (notes.is_marked_overflow) input.refuse_truncated();
  TextSchema schema = scanner.finish();
  schema.is_truncated = notes.is_marked_overflow;
  return schema;
}

void check_width(const RecordReader& records, std::size_t width) {
  std::size_t count = records.fields().size();
  while (count > width && records.fields()[count - 1].text.empty()) --count;
  if (count == width) return;
  throw Error::in_file(
      "bad-row"_code, records.name(), records.line(),
      fmt::format("the row that starts {} has {}, but the header has {}",
                  quote_cell(records.fields()[0].text), count_of(count, "field"), width),
      count > width ? "put a field in double quotes if it holds the delimiter" : "");
}

}  // namespace adql::text_table
