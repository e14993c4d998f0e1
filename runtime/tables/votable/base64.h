#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace adql::votable {

/// Decodes text that arrives in pieces.
class Base64Decoder {
 public:
  /// Appends to `bytes`. Returns false at a character that does not belong.
  bool decode(std::string_view text, std::string& bytes);

 private:
  std::uint32_t bits_ = 0;
  unsigned bit_count_ = 0;
};

/// Moves whole lines' worth of `bytes` to `text`; if `is_last`, all of them.
void encode_base64(std::string& bytes, std::string& text, bool is_last);

}  // namespace adql::votable
