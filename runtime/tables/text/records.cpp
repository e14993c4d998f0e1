#include "runtime/tables/text/records.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "adql/base/diagnostic.h"
#include "base/text.h"
#include "runtime/tables/common/cells.h"
#include "runtime/tables/common/eight_bytes.h"
#include "runtime/tables/common/format.h"

namespace adql::text_table {
namespace {

constexpr std::size_t most_fields = 100'000;
constexpr const char* quoting_hint =
    "a quoted field ends with a quote, and each quote inside it is doubled";

bool is_line_end(char c) {
  return c == '\n' || c == '\r';
}

}  // namespace

RecordReader::RecordReader(std::unique_ptr<ByteSource> source, std::string name, Syntax syntax,
                           FilePosition start)
    : source_(std::move(source)),
      name_(std::move(name)),
      syntax_(std::move(syntax)),
      buffer_(std::size_t{1} << 17U, 0),
      begin_(buffer_.data()),
      end_(begin_),
      next_(start) {
  refill();
  if (start.offset == 0) advance_to(without_byte_order_mark({begin_, end_}).data());
}

RecordReader::RecordReader(DiskFile& file, std::string name, Syntax syntax, FilePosition start)
    : RecordReader(file.source(start.offset), std::move(name), std::move(syntax), start) {
  file_ = file.shared_from_this();
}

void RecordReader::seek(FilePosition position) {
  source_ = file_->source(position.offset);
  next_ = position;
  exhausted_ = false;
  begin_ = end_ = buffer_.data();
  *end_ = '\n';
}

bool RecordReader::next() {
  while (begin_ < end_ || !exhausted_) {
    line_ = next_.line;
    start_offset_ = next_.offset;
    inner_lines_ = 0;
    char* const first = skip_blanks(begin_);
    char* const comment_end = *first == '#' ? skip_comment(first) : first;
    const bool is_record = comment_end == first;
    const char* const end = is_record ? split_record(begin_) : comment_end;
    if (end == nullptr) {
      refill();
      continue;
    }
    advance_to(end);
    next_.line += 1 + inner_lines_;
    if (is_record) {
      undouble_quotes();
      return true;
    }
  }
  return false;
}

bool RecordReader::is_blank() const {
  if (syntax_.delimiter == '|' && fields_.size() == 1 && !fields_[0].quoted) {
    return fields_[0].text.find_first_not_of("+-=") == std::string_view::npos;
  }
  if (fields_.size() == 1) {
    return !fields_[0].quoted &&
           (fields_[0].text.empty() || fields_[0].text == syntax_.closing_line);
  }
  if (!std::ranges::all_of(fields_, [](const Field& field) { return field.text.empty(); }))
    return false;
  const auto quoted = std::ranges::count_if(fields_, &Field::quoted);
  return quoted == 0 || (quoted == std::ssize(fields_) && syntax_.delimiter != ' ');
}

char* RecordReader::split_record(char* at) {
  fields_.clear();
  with_quotes_.clear();
  if (!syntax_.splits || !syntax_.spans.empty()) return split_by_place(at);
  while (true) {
    if (syntax_.trims) at = skip_blanks(at);
    at = *at == '"' ? split_quoted(at) : split_plain(at);
    if (at == nullptr) return nullptr;
    if (syntax_.delimiter == ' ' && is_line_end(*skip_blanks(at))) at = skip_blanks(at);
    if (*at != syntax_.delimiter) return skip_line_end(at);
    if (fields_.size() == most_fields)
      fail(fmt::format("a row has over {} fields", most_fields), {});
    ++at;
  }
}

inline char* RecordReader::split_plain(char* at) {
  const char* const first = at;
  const char delimiter = syntax_.delimiter;
  for (std::size_t length = 8; length == 8; at += length) {
    const EightBytes next(at);
    length =
        EightBytes::first_of(next.equal_to(delimiter) | next.equal_to('\n') | next.equal_to('\r'));
  }
  const char* last = at;
  while (syntax_.trims && last > first && is_padding(last[-1])) --last;
  fields_.emplace_back().text = {first, last};
  return at;
}

char* RecordReader::split_by_place(char* at) {
  char* const line_end = std::find_if(at, end_, is_line_end);
  char* const next_line = skip_line_end(line_end);
  if (next_line == nullptr || !syntax_.splits || trim({at, line_end}) == syntax_.closing_line) {
    fields_.push_back({syntax_.splits ? "" : std::string_view(at, line_end)});
    return next_line;
  }
  std::size_t place = 0;
  const auto take_until = [&](std::size_t end) {
    const char* const first = at;
    for (; at < line_end && (place < end || is_continuation_byte(*at)); ++at) {
      if (!is_continuation_byte(*at)) ++place;
    }
    return std::string_view(first, at);
  };
  const auto skip_gap = [&](std::size_t end) {
    const std::size_t begin = place;
    const std::size_t text = take_until(end).find_first_not_of(syntax_.gap_characters);
    if (text == std::string_view::npos) return;
    fail(fmt::format("the row has text at character {}, where the header has no column",
                     begin + text + 1),
         "in a table of fixed width, each value stays within its column");
  };
  for (const Span& span : syntax_.spans) {
    skip_gap(span.begin);
    fields_.push_back({trim(take_until(span.end))});
  }
  skip_gap(std::string_view::npos);
  return next_line;
}

char* RecordReader::split_quoted(char* at) {
  char* const first = ++at;
  for (;; at += 2) {
    at = static_cast<char*>(std::memchr(at, '"', static_cast<std::size_t>(end_ - at)));
    if (at == nullptr && exhausted_) fail("a quote is never closed", quoting_hint);
    if (at == nullptr) return nullptr;
    if (at[1] != '"') break;
    if (with_quotes_.empty() || with_quotes_.back() != fields_.size()) {
      with_quotes_.push_back(fields_.size());
    }
  }
  char* const next = syntax_.delimiter == ' ' ? at + 1 : skip_blanks(at + 1);
  if (*next == syntax_.delimiter || is_line_end(*next)) {
    fields_.push_back({{first, at}, true});
    inner_lines_ += static_cast<std::size_t>(std::count(first, at, '\n'));
    return next;
  }
  // Many programs write TSV with no quoting at all.
  if (syntax_.delimiter != '\t' || std::any_of(first, at, is_line_end)) {
    fail(fmt::format("field {} goes on after its closing quote", fields_.size() + 1), quoting_hint);
  }
  if (!with_quotes_.empty() && with_quotes_.back() == fields_.size()) with_quotes_.pop_back();
  return split_plain(first - 1);
}

char* RecordReader::skip_blanks(char* at) const {
  while (is_padding(*at)) ++at;
  return at;
}

char* RecordReader::skip_line_end(char* at) const {
  // A CR that ends the buffer may be half of a CRLF.
  if (!exhausted_ && at + (*at == '\r' ? 1 : 0) >= end_) return nullptr;
  return std::min(at + (at[0] == '\r' && at[1] == '\n' ? 2 : 1), end_);
}

char* RecordReader::skip_comment(char* at) const {
  if (!syntax_.is_comment) return at;
  char* const line_end = std::find_if(at, end_, is_line_end);
  char* const next_line = skip_line_end(line_end);
  return next_line == nullptr || syntax_.is_comment({at, line_end}) ? next_line : at;
}

void RecordReader::advance_to(const char* at) {
  next_.offset += static_cast<std::size_t>(at - begin_);
  begin_ += at - begin_;
}

void RecordReader::refill() {
  const auto kept = static_cast<std::size_t>(end_ - begin_);
  if (kept >= most_row_bytes) {
    fail(fmt::format("a row is longer than {} MB", most_row_bytes >> 20U), quoting_hint);
  }
  std::memmove(buffer_.data(), begin_, kept);
  if (kept > buffer_.size() / 2) buffer_.resize(buffer_.size() * 2);
  // A row that is cut by the buffer is split again from its start. Doubling what is held each time
  // keeps a long row from taking quadratic time.
  const std::size_t room = buffer_.size() - 8;  // For the sentinel, and EightBytes from there.
  std::size_t size = kept;
  while (!exhausted_ && size < std::min(2 * kept + 4, room)) {
    const std::size_t count = source_->read(&buffer_[size], room - size);
    exhausted_ = count == 0;
    size += count;
  }
  begin_ = buffer_.data();
  end_ = begin_ + size;
  *end_ = '\n';
}

void RecordReader::undouble_quotes() {
  for (const std::size_t index : with_quotes_) {
    std::string_view& text = fields_[index].text;
    char* const first = buffer_.data() + (text.data() - buffer_.data());
    char* out = first;
    for (std::size_t i = 0; i < text.size(); i += out[-1] == '"' ? 2 : 1) *out++ = text[i];
    text = {first, out};
  }
}

void RecordReader::fail(std::string message, std::string hint) const {
  throw Error::in_file("bad-row"_code, name_, line_, std::move(message), std::move(hint));
}

std::vector<Line> first_lines(DiskFile& file, const std::string& name, std::size_t count) {
  std::vector<Line> lines;
  RecordReader reader(file.source(), name, {.splits = false});
  while (lines.size() < count && reader.end().offset < most_row_bytes / 64 && reader.next()) {
    lines.push_back({std::string(reader.fields()[0].text), reader.end()});
  }
  return lines;
}

}  // namespace adql::text_table
