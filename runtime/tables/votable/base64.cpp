#include "runtime/tables/votable/base64.h"

#include <algorithm>
#include <array>

namespace adql::votable {
namespace {

constexpr std::string_view alphabet =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr std::size_t bytes_in_line = 57;

constexpr auto digit_values = [] {
  std::array<std::uint8_t, 256> values{};
  values.fill(0xff);
  for (std::uint8_t i = 0; i < 64; ++i) values[static_cast<unsigned char>(alphabet[i])] = i;
  return values;
}();

void encode_line(std::string_view bytes, std::string& text) {
  std::array<char, bytes_in_line / 3 * 4> line;
  std::size_t length = 0;
  for (std::size_t i = 0; i < bytes.size(); i += 3) {
    const std::size_t count = std::min<std::size_t>(bytes.size() - i, 3);
    std::uint32_t bits = 0;
    for (std::size_t k = 0; k < 3; ++k) {
      bits = bits << 8U | (k < count ? static_cast<unsigned char>(bytes[i + k]) : 0U);
    }
    for (std::size_t k = 0; k < 4; ++k) {
      line[length++] = k <= count ? alphabet[bits >> (18 - 6 * k) & 63U] : '=';
    }
  }
  text.append(line.data(), length) += '\n';
}

}  // namespace

bool Base64Decoder::decode(std::string_view text, std::string& bytes) {
  for (const char c : text) {
    const std::uint8_t digit = digit_values[static_cast<unsigned char>(c)];
    if (digit < 64) {
      bits_ = bits_ << 6U | digit;
      bit_count_ += 6;
      if (bit_count_ >= 8) bytes += static_cast<char>(bits_ >> (bit_count_ -= 8));
    } else if (c == '=') {
      bit_count_ = 0;
    } else if (c != '\n' && c != '\r' && c != ' ' && c != '\t') {
      return false;
    }
  }
  return true;
}

void encode_base64(std::string& bytes, std::string& text, bool is_last) {
  const std::size_t end = is_last ? bytes.size() : bytes.size() - bytes.size() % bytes_in_line;
  for (std::size_t i = 0; i < end; i += bytes_in_line) {
    encode_line(std::string_view(bytes).substr(i, bytes_in_line), text);
  }
  bytes.erase(0, end);
}

}  // namespace adql::votable
