#include "runtime/tables/fixed_width/fixed_width.h"

#include <algorithm>
#include <span>
#include <utility>

#include "base/text.h"
#include "runtime/tables/common/angles.h"
#include "runtime/tables/text/rows.h"
#include "schema/units.h"

namespace adql::text_table {
namespace {

using Lines = std::span<const Line>;
constexpr std::size_t unbounded = std::string::npos;

/// The stretches of characters in which some line has something other than a blank.
std::vector<Span> filled_spans(Lines lines) {
  std::string filled;
  for (const Line& line : lines) {
    std::size_t place = 0;
    for (const char c : line.text) {
      if (is_continuation_byte(c)) continue;
      if (place == filled.size()) filled += ' ';
      if (c != ' ') filled[place] = 'x';
      ++place;
    }
  }
  std::vector<Span> spans;
  for (const std::string_view word : split_words(filled, " ")) {
    const auto begin = static_cast<std::size_t>(word.data() - filled.data());
    spans.push_back({begin, begin + word.size()});
  }
  return spans;
}

std::vector<std::string> cells_of(const Line& line, const std::vector<Span>& spans) {
  std::vector<std::string> cells(spans.size());
  std::size_t characters = 0;
  std::size_t i = 0;
  for (const char c : line.text) {
    if (!is_continuation_byte(c)) ++characters;
    while (i < spans.size() && characters > spans[i].end) ++i;
    if (i < spans.size() && characters > spans[i].begin) cells[i] += c;
  }
  for (std::string& cell : cells) cell = std::string(trim(cell));
  return cells;
}

bool is_rule(const Line& line) {
  return line.text.find_first_not_of("-= ") == std::string::npos && trim(line.text).size() > 2;
}

bool has_number(const Line& line) {
  return std::ranges::any_of(split_words(line.text, " "), looks_numeric);
}

bool has_delimiter(const Line& line) {
  return line.text.find_first_of(",;|\t") != std::string::npos;
}

/// `header` has the names, and perhaps a line of units.
Layout layout_of(Lines header, std::vector<Span> spans, FilePosition data) {
  Layout layout{
      .syntax = {.is_comment = [](std::string_view line) { return line.starts_with("# "); }},
      .data = data};
  const auto units =
      header.size() > 1 ? cells_of(header[1], spans) : std::vector<std::string>(spans.size());
  for (std::string& name : cells_of(header[0], spans)) {
    layout.columns.push_back({.name = std::move(name), .unit = units[layout.columns.size()]});
  }
  layout.syntax.spans = std::move(spans);
  return layout;
}

/// A rule such as "---- ------" gives the columns. Directly above it are their names and perhaps
/// their units. Any title ends with an empty line or another rule.
std::optional<Layout> ruled_layout(Lines lines, const TableBytes& input) {
  const auto rule = std::find_if(lines.begin() + 1, lines.end(), is_rule);
  if (rule == lines.end()) return std::nullopt;
  auto first = rule;
  while (first != lines.begin() && first[-1].end.line + 1 == first->end.line && !is_rule(first[-1]))
    --first;
  const Lines title(lines.begin(), first);
  const Lines header(first, rule);
  if (header.empty() || header.size() > 2 || has_delimiter(header[0]) ||
      std::ranges::count_if(title, has_number) > 1)
    return std::nullopt;
  lines = lines.subspan(title.size());
  std::vector<Span> spans = filled_spans({rule, 1});
  // An underlined title has lines below it that are wider, or are delimited.
  const bool is_title = spans.size() == 1 && (filled_spans(lines).back().end > spans[0].end ||
                                              std::ranges::any_of(lines, has_delimiter) ||
                                              rule->end.line > header.size() + 2);
  // "-- --" may be a row of missing values, and then the header's words do not line up with it.
  if (is_title || filled_spans({first, rule + 1}).size() != spans.size()) return std::nullopt;
  for (std::size_t i = 0; i < spans.size(); ++i)
    spans[i].end = i + 1 < spans.size() ? spans[i + 1].begin - 1 : unbounded;
  spans[0].begin = 0;
  Layout layout = layout_of(header, std::move(spans), rule->end);
  layout.syntax.closing_line = trim(rule->text);
  const auto has_unit = [](const Column& column) {
    return column.unit.empty() || is_known_unit(column.unit);
  };
  if (!std::ranges::all_of(layout.columns, has_unit)) return std::nullopt;
  if (!std::ranges::all_of(title, is_rule)) input.warn_of_title(header[0].end.line - 1);
  return layout;
}

/// Joins the stretches that have no name above them to a neighbour, as the "12" of "Kelm 12" must
/// be. Between two names the widest gap divides the columns. Empty if gaps tie for that.
std::vector<Span> join_unnamed(const std::vector<Span>& spans,
                               const std::vector<std::string>& names) {
  std::vector<Span> columns{spans[0]};
  std::size_t widest = 0;
  std::size_t split = 0;  // The stretch after the widest gap since the last name; 0 after a tie.
  bool has_name = !names[0].empty();
  for (std::size_t i = 1; i < spans.size(); ++i) {
    const std::size_t gap = spans[i].begin - spans[i - 1].end;
    if (gap >= widest) split = gap > widest ? i : 0;
    widest = std::max(widest, gap);
    if (names[i].empty()) continue;
    // Before the first name, a wide gap follows the index of a data frame.
    if (has_name || widest > 1) {
      if (split == 0) return {};
      columns.back().end = spans[split - 1].end;
      columns.push_back(spans[split]);
    }
    has_name = true;
    widest = 0;
  }
  columns.back().end = unbounded;
  return widest > 1 ? std::vector<Span>() : columns;
}

/// With no rule, the columns are divided where every line has a blank.
std::optional<Layout> aligned_layout(Lines lines) {
  const std::size_t width = split_words(lines[0].text, " ").size();
  const auto any_line = [&](const auto& test) {
    return std::ranges::any_of(lines, test, &Line::text);
  };
  if (width < 2 || std::ranges::any_of(lines, is_rule) || !is_valid_text(lines[0].text) ||
      has_delimiter(lines[0]) || has_number(lines[0]) ||
      !any_line([&](auto& text) { return split_words(text, " ").size() != width; }) ||
      !any_line([](auto& text) { return text.find("  ") != std::string::npos; }) ||
      any_line([](auto& text) {
        return text.find(" \"") != std::string::npos || text.starts_with('"');
      })) {
    return std::nullopt;
  }
  const std::vector<Span> filled = filled_spans(lines);
  const std::vector<std::string> names = cells_of(lines[0], filled);
  std::vector<Span> spans = join_unnamed(filled, names);
  if (spans.size() < width ||
      std::ssize(names) - std::ranges::count(names, "") != static_cast<std::ptrdiff_t>(width))
    return std::nullopt;
  // Rows further down may be wider. Numbers grow to the left, and text to the right.
  const std::vector<std::string> last = cells_of(lines.back(), spans);
  for (std::size_t i = 0; i + 1 < spans.size(); ++i) {
    if (!looks_numeric(last[i])) spans[i].end = spans[i + 1].begin - 1;
    spans[i + 1].begin = spans[i].end + 1;
  }
  spans[0].begin = 0;
  if (std::ranges::none_of(lines, has_number)) return std::nullopt;
  return layout_of(lines.first(1), std::move(spans), lines[0].end);
}

}  // namespace

std::unique_ptr<TableReader> read_fixed_width(DiskFile& file, const TableBytes& input) {
  std::vector<Line> lines;
  std::optional<Line> comment;
  for (Line& line : first_lines(file, input.name, 1000)) {
    if (trim(line.text).empty()) continue;
    if (!line.text.starts_with(lines.empty() ? "#" : "# ")) {
      lines.push_back(std::move(line));
    } else if (lines.empty()) {
      comment = std::move(line);
    }
  }
  if (lines.empty()) return nullptr;
  std::optional<Layout> layout = ruled_layout(lines, input);
  if (!layout && comment && has_number(lines[0])) {
    comment->text[0] = ' ';
    lines.insert(lines.begin(), *comment);
  }
  if (!layout) layout = aligned_layout(lines);
  const auto is_valid = [](const Column& column) {
    return is_valid_text(column.name + column.unit);
  };
  return layout && std::ranges::all_of(layout->columns, is_valid)
             ? read_untyped(file, *layout, input)
             : nullptr;
}

}  // namespace adql::text_table
