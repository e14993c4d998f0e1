#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace adql {

/// Eight bytes of text, tested at once. A loop over single bytes takes several times as long, since
/// the processor cannot foresee where it will end.
class EightBytes {
 public:
  explicit EightBytes(const char* first) { std::memcpy(&bytes_, first, sizeof bytes_); }

  /// These set the top bit of the first such byte, and of no byte before it.
  std::uint64_t equal_to(char wanted) const {
    const std::uint64_t difference = bytes_ ^ each(static_cast<std::uint8_t>(wanted));
    return (difference - each(1)) & ~difference & each(0x80);
  }
  std::uint64_t not_digits() const {
    const std::uint64_t offsets = bytes_ ^ each('0');
    return ((offsets + each(0x76)) | offsets) & each(0x80);
  }

  /// The place of the first byte that is marked; 8 if none is.
  static std::size_t first_of(std::uint64_t marks) {
    return static_cast<std::size_t>(std::countr_zero(marks)) / 8;
  }

 private:
  static constexpr std::uint64_t each(std::uint8_t byte) { return 0x0101010101010101U * byte; }

  std::uint64_t bytes_ = 0;
};

/// Where the digits that start at `first` end.
inline const char* end_of_digits(const char* first, const char* end) {
  for (; end - first >= 8; first += 8) {
    if (const std::uint64_t others = EightBytes(first).not_digits())
      return first + EightBytes::first_of(others);
  }
  while (first != end && *first >= '0' && *first <= '9') ++first;
  return first;
}

}  // namespace adql
