#include "runtime/tables/cds/cds.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <span>
#include <utility>

#include "base/text.h"
#include "runtime/tables/cds/position.h"
#include "runtime/tables/common/angles.h"
#include "runtime/tables/common/frames.h"
#include "runtime/tables/text/rows.h"

// The format is that of the CDS's "Standards for Astronomical Catalogues".

namespace adql::text_table {
namespace {

using Lines = std::span<const Line>;
constexpr std::size_t most_header_lines = 20'000;

/// One line of a description, such as " 39- 43  F5.1  0.1pm  EW  ?=-9.9 Equivalent width".
struct Entry {
  Span span;
  std::string format;
  Column column;
};

bool is_heading(const Line& line) {
  const std::string start = to_lower(line.text.substr(0, 25));
  return start.starts_with("byte-by-byte description") ||
         start.starts_with("byte-per-byte description");
}

bool is_rule(const Line& line) {
  const std::string_view text = trim(line.text);
  return text.size() >= 20 &&
         text.find_first_not_of(text[0] == '=' ? '=' : '-') == std::string_view::npos;
}

/// Nothing for a line that goes on with the explanation above it.
std::optional<Entry> parse_entry(std::string_view line) {
  const std::size_t format_start = line.find_first_not_of("0123456789- ");
  if (format_start > 16 || !is_valid_text(line)) return std::nullopt;
  const std::size_t bytes_end = line.rfind(' ', format_start);
  if (bytes_end == std::string_view::npos) return std::nullopt;
  const auto bytes = split_words(line.substr(0, bytes_end), "- ");
  const auto words = split_words(line.substr(bytes_end), " ");
  if (bytes.empty() || bytes.size() > 2 || words.size() < 3) return std::nullopt;
  const auto place = [](std::string_view word) {
    return static_cast<std::size_t>(parse_integer(word).value_or(0));
  };
  return Entry{.span = {place(bytes[0]) - 1, place(bytes.back())},
               .format = to_upper(words[0]),
               .column = {.name = std::string(words[2]),
                          .unit = words[1].starts_with("--") ? "" : std::string(words[1]),
                          .description = std::string(trim({words[2].end(), line.end()}))}};
}

/// An explanation may start with "*", limits such as "[0/60]", and "?=" with the value for NULL.
std::string null_in(std::string_view explanation) {
  if (explanation.starts_with('*')) explanation.remove_prefix(1);
  if (explanation.find_first_of("[]") == 0)
    explanation.remove_prefix(explanation.find_first_of("[]", 1) + 1);
  explanation = trim(explanation);
  if (!explanation.starts_with("?=")) return {};
  return replace_all(explanation.substr(2, explanation.find(' ') - 2), "\"", "");
}

/// An explanation gives the equinox as "(B1950)", "(1900)" or "B1950.0", and perhaps an epoch too.
std::string frame_in(std::string_view explanation) {
  std::string before;
  for (const std::string_view word : split_words(explanation, " (),=")) {
    const auto year = parse_year(word);
    const bool is_epoch = std::exchange(before, to_lower(word)).starts_with("ep");
    if (word == "ICRS" || (year == 2000 && !is_epoch)) break;
    if (!year || *year < 1800 || *year > 2100 || is_epoch) continue;
    return frame_of_system(*year < 1984 && word[0] != 'J' ? "FK4" : "FK5", word);
  }
  return {};
}

/// A format such as "3I2" stands for three columns.
void add_columns(Entry entry, Layout& layout, TextSchema& schema) {
  const std::size_t letter = entry.format.find_first_not_of("0123456789");
  const char kind = entry.format[letter];
  if (kind == 'X') return;
  const auto count = static_cast<std::size_t>(
      std::clamp<std::int64_t>(parse_integer(entry.format.substr(0, letter)).value_or(1), 1, 99));
  const std::size_t width = (entry.span.end - entry.span.begin) / count;
  Column& column = entry.column;
  if (column.name.starts_with("--")) column.name.clear();
  column.type = kind == 'A'   ? Type::Text
                : kind != 'I' ? Type::Double
                : width > 19  ? Type::HugeInt
                : width > 9   ? Type::BigInt
                              : Type::Integer;
  if (column.name.starts_with("RA") || column.name.starts_with("DE"))
    column.frame = frame_in(column.description);
  const CellFormat format{adopt_sexagesimal_unit(column), null_in(column.description)};
  for (std::size_t i = 0; i < count; ++i) {
    layout.syntax.spans.push_back(
        {entry.span.begin + i * width, entry.span.begin + (i + 1) * width});
    schema.formats.push_back(format);
    schema.columns.push_back(column);
    if (i > 0) schema.columns.back().name += fmt::format("_{}", i);
  }
}

/// `lines` start at a heading. Below it come a rule, "Bytes Format...", a rule, the entries and a
/// rule.
std::vector<Entry> parse_description(Lines lines, const std::string& name) {
  std::vector<Entry> entries;
  for (const Line& line : lines.subspan(1)) {
    if (is_rule(line) && !entries.empty()) return entries;
    std::optional<Entry> entry = parse_entry(line.text);
    if (!entry &&
        (entries.empty() || line.text.starts_with("        ") || trim(line.text).empty())) {
      if (!entries.empty() && is_valid_text(line.text))
        (entries.back().column.description += ' ') += trim(line.text);
      continue;
    }
    if (!entry || entry->span.begin >= entry->span.end ||
        entry->span.begin < (entries.empty() ? 0 : entries.back().span.end) ||
        entry->format.find_first_of("AIFEDX") != entry->format.find_first_not_of("0123456789") ||
        parse_integer(entry->format)) {
      throw Error::in_file("bad-table"_code, name, line.end.line - 1,
                           "this line of the byte-by-byte description is not understood",
                           "it gives bytes that follow those above, a format, a unit and a label");
    }
    entries.push_back(std::move(*entry));
  }
  throw Error::in_file("bad-table"_code, name, lines[0].end.line - 1,
                       "the byte-by-byte description is cut short");
}

std::unique_ptr<TableReader> read_described(std::vector<Entry> entries, FilePosition data,
                                            DiskFile& file, const TableBytes& input) {
  const std::string& name = input.name;
  Layout layout{.syntax = {.gap_characters = " \t|"}, .data = data};
  TextSchema schema{.skips = Skips::BlankLines};
  for (Entry& entry : entries) add_columns(std::move(entry), layout, schema);
  if (schema.columns.empty())
    throw Error::in_file("bad-table"_code, name, 0, "the table has no columns");
  return add_position_in_degrees(
      read_rows(open_rows(file, layout, name), std::move(schema), input));
}

/// A heading lists the files that it describes, which may be patterns such as "table*.dat".
bool describes(const Line& heading, const std::filesystem::path& path) {
  const bool is_compressed = path.extension() == ".gz" || path.extension() == ".bz2";
  const std::string name = is_compressed ? path.stem() : path.filename();
  const std::string_view files = std::string_view(heading.text).substr(heading.text.find(':') + 1);
  return is_heading(heading) &&
         std::ranges::any_of(split_words(files, " ,"), [&](std::string_view pattern) {
           return fnmatch(std::string(pattern).c_str(), name.c_str(), 0) == 0;
         });
}

std::unique_ptr<TableReader> read_with_readme(DiskFile& file, const TableBytes& input) {
  const std::filesystem::path path = input.options.path;
  const std::string readme = path.parent_path() / "ReadMe";
  std::error_code ignored;
  if (path.empty() || !std::filesystem::is_regular_file(readme, ignored)) return nullptr;
  const auto lines =
      first_lines(*as_disk_file(*open_local_source(readme), readme), readme, most_header_lines);
  const auto heading =
      std::ranges::find_if(lines, [&](const Line& line) { return describes(line, path); });
  if (heading == lines.end()) return nullptr;
  return read_described(parse_description({heading, lines.end()}, readme), {}, file, input);
}

}  // namespace

std::unique_ptr<TableReader> read_cds(DiskFile& file, const TableBytes& input) {
  if (std::ranges::none_of(first_lines(file, input.name, 300), is_heading))
    return read_with_readme(file, input);
  const std::vector<Line> lines = first_lines(file, input.name, most_header_lines);
  const auto heading = std::ranges::find_if(lines, is_heading);
  // Notes may follow the description. The rows start below the last rule.
  const auto data = std::find_if(lines.rbegin(), lines.rend(), is_rule).base();
  if (data != lines.end() && data->text.starts_with("(End)")) {
    throw Error::in_file("unknown-table-format"_code, input.name, 0,
                         "the file is a ReadMe, which has no rows",
                         "name one of the files that it describes, and keep the ReadMe beside it");
  }
  if (std::any_of(heading + 1, lines.end(), is_heading)) {
    throw Error::in_file("several-tables"_code, input.name, 0, "the file describes several tables",
                         "save each in a file of its own");
  }
  std::vector<Entry> entries = parse_description({heading, lines.end()}, input.name);
  return read_described(std::move(entries), std::prev(data)->end, file, input);
}

}  // namespace adql::text_table
