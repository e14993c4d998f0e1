#include "runtime/tables/hats/properties.h"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <sstream>

#include "base/text.h"
#include "runtime/io/bytes.h"
#include "runtime/tables/common/cells.h"

namespace adql::hats {
namespace {

std::string unescaped(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\\' || i + 1 == text.size()) {
      plain += text[i];
    } else if (text[++i] != 'u' || i + 5 > text.size()) {
      plain += text[i] == 'n' ? '\n' : text[i] == 't' ? '\t' : text[i];
    } else {
      std::uint16_t code = 0;
      std::from_chars(&text[i + 1], text.data() + i + 5, code, 16);
      std::array<utf8proc_uint8_t, 4> bytes{};
      plain.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(code, bytes.data()));
      i += 4;
    }
  }
  return plain;
}

}  // namespace

std::optional<Properties> read_properties(const std::string& location) {
  const std::unique_ptr<ByteSource> source = open_source_if_any(location);
  if (!source) return std::nullopt;
  const std::string bytes = replace_all(
      replace_all(read_bytes(*source, std::size_t{1} << 20U), "\r\n", "\n"), "\r", "\n");
  std::istringstream lines(replace_all(without_byte_order_mark(bytes), "\\\n", ""));
  Properties properties;
  for (std::string whole; std::getline(lines, whole);) {
    const std::string_view line = trim(whole);
    const std::size_t end = line.find_first_of("=:");
    if (line.starts_with('#') || line.starts_with('!') || end == std::string_view::npos) continue;
    properties[to_lower(trim(line.substr(0, end)))] = unescaped(trim(line.substr(end + 1)));
  }
  return properties;
}

std::string spell_properties(const Properties& properties) {
  std::string text;
  for (const auto& [key, value] : properties) {
    text += key + "=";
    const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(value.data());
    for (utf8proc_ssize_t at = 0; at < std::ssize(value);) {
      utf8proc_int32_t code = '?';
      at += std::max<utf8proc_ssize_t>(utf8proc_iterate(bytes + at, std::ssize(value) - at, &code),
                                       1);
      if (code > ' ' && code < 127 && code != '\\') {
        text += static_cast<char>(code);
      } else {
        text += fmt::format("\\u{:04x}", code >= 0 && code <= 0xffff ? code : '?');
      }
    }
    text += '\n';
  }
  return text;
}

}  // namespace adql::hats
