#include "adql/base/diagnostic.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace adql {
namespace {

Diagnostic make_diagnostic(Severity severity, Code code, SourceRange range, std::string message,
                           std::string hint) {
  return {severity, std::string(code.name), std::move(message), std::move(hint), range, {}};
}

std::string paint(std::string_view text, std::string_view ansi, bool colour) {
  return colour ? fmt::format("\x1b[{}m{}\x1b[0m", ansi, text) : std::string(text);
}

std::string_view ansi_of(Severity severity) {
  switch (severity) {
    case Severity::Note: return "1;36";
    case Severity::Warning: return "1;35";
    default: return "1;31";
  }
}

/// Control characters in a user's text must not steer the terminal.
std::string printable(std::string_view text) {
  std::string result(text);
  const auto is_control = [](unsigned char c) { return (c < ' ' && c != '\n') || c == 0x7f; };
  std::replace_if(result.begin(), result.end(), is_control, ' ');
  return result;
}

std::string excerpt(const Diagnostic& diagnostic, std::string_view source, bool colour) {
  constexpr std::size_t context = 100;  // Bytes shown on each side, for very long lines.
  const std::size_t begin = diagnostic.range.begin;
  std::size_t first = begin;
  while (first > 0 && source[first - 1] != '\n' && begin - first < context) --first;
  while (first < begin && is_continuation_byte(source[first])) ++first;
  const std::string_view shown = source.substr(0, begin + context);
  std::size_t last = std::min(shown.find_first_of("\r\n", begin), shown.size());
  while (last < source.size() && is_continuation_byte(source[last])) ++last;

  const std::size_t end = std::clamp<std::size_t>(diagnostic.range.end, begin, last);
  std::string caret(std::max<std::size_t>(count_characters(source.substr(begin, end - begin)), 1),
                    '~');
  caret.front() = '^';
  return fmt::format("{:5} | {}\n      | {}{}\n", diagnostic.range.line,
                     printable(source.substr(first, last - first)),
                     std::string(count_characters(source.substr(first, begin - first)), ' '),
                     paint(caret, ansi_of(diagnostic.severity), colour));
}

}  // namespace

std::string_view to_string(Severity severity) {
  switch (severity) {
    case Severity::Note: return "note";
    case Severity::Warning: return "warning";
    default: return "error";
  }
}

Error::Error(Code code, SourceRange range, std::string message, std::string hint)
    : Error(make_diagnostic(Severity::Error, code, range, std::move(message), std::move(hint))) {}

Error::Error(Code code, std::string message, std::string hint)
    : Error(code, SourceRange{}, std::move(message), std::move(hint)) {}

Error::Error(Diagnostic diagnostic) : diagnostic_(std::move(diagnostic)) {}

Error Error::in_file(Code code, std::string file, std::size_t line, std::string message,
                     std::string hint) {
  Error error(code, SourceRange{.line = static_cast<std::uint32_t>(line)}, std::move(message),
              std::move(hint));
  error.diagnostic_.file = std::move(file);
  return error;
}

void Diagnostics::add(Diagnostic diagnostic) {
  constexpr std::size_t most = 100;
  const bool is_first_error = diagnostic.severity == Severity::Error && !has_errors();
  if (list_.size() >= most && !is_first_error) return;
  const bool repeated = std::any_of(list_.begin(), list_.end(), [&](const Diagnostic& other) {
    return other.range.begin == diagnostic.range.begin && other.message == diagnostic.message &&
           other.file == diagnostic.file;
  });
  if (!repeated) list_.push_back(std::move(diagnostic));
}

void Diagnostics::add(const Diagnostics& others) {
  for (const Diagnostic& diagnostic : others) add(diagnostic);
}

void Diagnostics::error(Code code, SourceRange range, std::string message, std::string hint) {
  add(make_diagnostic(Severity::Error, code, range, std::move(message), std::move(hint)));
}

void Diagnostics::warning(Code code, SourceRange range, std::string message, std::string hint) {
  add(make_diagnostic(Severity::Warning, code, range, std::move(message), std::move(hint)));
}

void Diagnostics::note(Code code, SourceRange range, std::string message, std::string hint) {
  add(make_diagnostic(Severity::Note, code, range, std::move(message), std::move(hint)));
}

bool Diagnostics::has_errors() const {
  return std::any_of(list_.begin(), list_.end(),
                     [](const Diagnostic& d) { return d.severity == Severity::Error; });
}

std::string render(const Diagnostic& diagnostic, std::string_view source,
                   const RenderOptions& options) {
  const SourceRange& range = diagnostic.range;
  const bool in_query = diagnostic.file.empty() && range.line > 0;
  std::string place = in_query ? options.source_name : diagnostic.file;
  if (range.line > 0) place += fmt::format(":{}", range.line);
  if (range.column > 0) place += fmt::format(":{}", range.column);

  std::string text = place.empty() ? "" : paint(printable(place) + ": ", "1", options.colour);
  text += paint(fmt::format("{}[{}]", to_string(diagnostic.severity), diagnostic.code),
                ansi_of(diagnostic.severity), options.colour);
  text += fmt::format(": {}\n", printable(diagnostic.message));
  if (in_query && !source.empty() && range.begin <= source.size()) {
    text += excerpt(diagnostic, source, options.colour);
  }
  if (!diagnostic.hint.empty()) {
    text += fmt::format("      = {}\n", printable(diagnostic.hint));
  }
  return text;
}

}  // namespace adql
