#include "runtime/tables/ipac/ipac.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "runtime/tables/common/angles.h"
#include "runtime/tables/text/rows.h"

namespace adql::text_table {
namespace {

struct IpacHeader {
  /// Names, types, units and the words for NULL. All but the first may be absent.
  std::vector<std::vector<std::string>> lines;
  Layout layout;

  std::string cell(std::size_t line, std::size_t column) const {
    return line < lines.size() && column < lines[line].size() ? lines[line][column] : "";
  }
};

/// A type may be cut short, down to one letter.
Type ipac_type(std::string_view word) {
  static constexpr std::array<std::pair<std::string_view, Type>, 7> types{
      {{"integer", Type::Integer},
       {"long", Type::BigInt},
       {"double", Type::Double},
       {"float", Type::Double},
       {"real", Type::Double},
       {"char", Type::Text},
       {"date", Type::Text}}};
  for (const auto& [name, type] : types) {
    if (!word.empty() && name.starts_with(to_lower(word))) return type;
  }
  return Type::Unknown;
}

/// The cells between the bars. Dashes may pad names and types.
std::vector<std::string> header_cells(std::string_view line, std::string_view padding) {
  std::vector<std::string> cells;
  for (std::size_t bar = 0, next = 0; (next = line.find('|', bar + 1)) != std::string_view::npos;
       bar = next) {
    std::string_view cell = line.substr(bar + 1, next - bar - 1);
    cell.remove_prefix(std::min(cell.find_first_not_of(padding), cell.size()));
    cells.emplace_back(cell.substr(0, cell.find_last_not_of(padding) + 1));
  }
  return cells;
}

std::vector<Span> spans_between_bars(std::string_view line) {
  std::vector<Span> spans;
  std::size_t place = 0;
  for (const char c : line) {
    if (c == '|' && !spans.empty()) spans.back().end = place;
    if (!is_continuation_byte(c)) ++place;
    if (c == '|') spans.push_back({place});
  }
  spans.pop_back();
  return spans;
}

/// Nothing for other tables that are ruled with bars: those have bars in their rows too.
std::optional<IpacHeader> read_ipac_header(DiskFile& file, const std::string& name) {
  IpacHeader header;
  RecordReader lines(file.source(), name, {.splits = false});
  bool has_rows = false;
  while (!has_rows && lines.next()) {
    const std::string_view line = lines.fields()[0].text;
    if (line.starts_with('|') && header.lines.size() < 4 && is_valid_text(line)) {
      if (header.lines.empty()) header.layout.syntax.spans = spans_between_bars(line);
      header.lines.push_back(header_cells(line, header.lines.size() < 2 ? " -" : " "));
      header.layout.data = lines.end();
    } else if (!trim(line).empty() && !(line.starts_with('\\') && header.lines.empty())) {
      if (!line.starts_with(' ')) return std::nullopt;
      has_rows = true;
    }
  }
  if (header.lines.empty() || header.lines[0].empty()) return std::nullopt;
  const auto is_type = [](const std::string& word) { return ipac_type(word) != Type::Unknown; };
  const bool is_ipac = header.lines.size() == 1
                           ? has_rows
                           : header.lines[1].size() == header.lines[0].size() &&
                                 std::ranges::all_of(header.lines[1], is_type);
  return is_ipac ? std::optional(std::move(header)) : std::nullopt;
}

}  // namespace

std::unique_ptr<TableReader> read_ipac(DiskFile& file, const TableBytes& input) {
  std::optional<IpacHeader> header = read_ipac_header(file, input.name);
  if (!header) return nullptr;
  Layout& layout = header->layout;
  TextSchema schema{.skips = Skips::RowsWithNoValue};
  for (std::size_t i = 0; i < header->lines[0].size(); ++i) {
    Column column{.name = header->cell(0, i),
                  .type = ipac_type(header->cell(1, i)),
                  .unit = header->cell(2, i)};
    schema.formats.push_back({adopt_sexagesimal_unit(column), header->cell(3, i)});
    schema.columns.push_back(std::move(column));
  }
  if (header->lines.size() == 1) {
    layout.columns = std::move(schema.columns);
    return read_untyped(file, layout, input);
  }
  return read_rows(open_rows(file, layout, input.name), std::move(schema), input);
}

}  // namespace adql::text_table
