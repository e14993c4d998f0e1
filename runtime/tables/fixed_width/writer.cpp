#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>

#include "runtime/tables/common/cells.h"
#include "runtime/tables/fixed_width/fixed_width.h"

namespace adql::text_table {
namespace {

/// Text that is safe to show, and the places that it takes on a terminal.
struct ShownText {
  std::string text;
  std::size_t width = 0;

  explicit ShownText(std::string_view given) {
    while (!given.empty()) {
      utf8proc_int32_t code = 0;
      const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(given.data()),
                                           std::ssize(given), &code);
      const std::string_view bytes = given.substr(0, length > 0 ? length : 1);
      given.remove_prefix(bytes.size());
      if (length > 0 && utf8proc_category(code) != UTF8PROC_CATEGORY_CC) {
        text += bytes;
        width += static_cast<std::size_t>(utf8proc_charwidth(code));
        continue;
      }
      for (const unsigned char byte : bytes) text += fmt::format("\\x{:02x}", byte);
      width += 4 * bytes.size();
    }
  }
};

class FixedWidthWriter final : public TableWriter {
 public:
  FixedWidthWriter(std::unique_ptr<ByteSink> sink, const Table& table)
      : out_(std::move(sink)), columns_(table.columns) {}

  void write(const Row& row) override {
    Line& line = waiting_.emplace_back();
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      std::string text;
      append_cell(text, row[i], columns_[i].type);
      line.emplace_back(text);
    }
    if (!widths_.empty() || waiting_.size() == 1000) write_waiting();
  }

  void finish() override {
    write_waiting();
    out_.close();
  }

 private:
  using Line = std::vector<ShownText>;

  void write_waiting() {
    if (widths_.empty()) write_header();
    for (const Line& line : waiting_) write_line(line);
    waiting_.clear();
  }

  void write_header() {
    Line names;
    Line units;
    Line rule;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      std::size_t width = std::max(names.emplace_back(columns_[i].name).width,
                                   units.emplace_back(columns_[i].unit).width);
      for (const Line& line : waiting_) width = std::max(width, line[i].width);
      widths_.push_back(width);
      rule.emplace_back(std::string(width, '-'));
    }
    write_line(names);
    if (std::ranges::any_of(units, &ShownText::width)) write_line(units);
    write_line(rule);
  }

  void write_line(const Line& line) {
    std::string text;
    for (std::size_t i = 0; i < line.size(); ++i) {
      const std::string padding(widths_[i] - std::min(widths_[i], line[i].width), ' ');
      text += is_numeric(columns_[i].type) ? padding + line[i].text : line[i].text + padding;
      text += "  ";
    }
    text.erase(text.find_last_not_of(' ') + 1);
    out_.write(text + "\n");
  }

  BufferedSink out_;
  std::vector<Column> columns_;
  std::vector<std::size_t> widths_;  ///< None until the header is written.
  std::vector<Line> waiting_;
};

}  // namespace

std::unique_ptr<TableWriter> write_fixed_width(std::unique_ptr<ByteSink> sink, const Table& table) {
  return std::make_unique<FixedWidthWriter>(std::move(sink), table);
}

}  // namespace adql::text_table
