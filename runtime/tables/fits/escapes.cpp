#include "runtime/tables/fits/escapes.h"

#include <fmt/core.h>

#include <charconv>

#include "runtime/tables/common/cells.h"

namespace adql::fits {
namespace {

bool is_printable(unsigned char c) {
  return c >= ' ' && c <= '~';
}

}  // namespace

std::string escape(std::string_view text) {
  std::string escaped;
  for (const unsigned char c : text)
    escaped += is_printable(c) ? fmt::format("{:c}", c) : fmt::format("\\x{:02x}", c);
  return escaped;
}

std::string unescape(const std::string& text) {
  std::string plain = text;
  for (std::size_t at = 0; (at = plain.find("\\x", at)) < plain.size() && at + 4 <= plain.size();
       ++at) {
    unsigned char byte = 0;
    const char* const end = plain.data() + at + 4;
    if (std::from_chars(end - 2, end, byte, 16).ptr == end && !is_printable(byte)) {
      plain.replace(at, 4, 1, static_cast<char>(byte));
    }
  }
  return is_valid_text(plain) ? plain : text;
}

}  // namespace adql::fits
