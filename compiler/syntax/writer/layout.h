#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace adql {

/// Lays text out in lines. A group goes on one line if it fits; otherwise its own breaks, though
/// not those of the groups inside it, become new lines.
class Layout {
 public:
  enum class Step : std::uint8_t {
    Text,
    Space,
    Break,       ///< A space or a new line.
    TightBreak,  ///< Nothing or a new line.
    NewLine,     ///< Also breaks the groups around it.
    Trailer,     ///< Text that stays on the current line, ahead of any break that is due.
    Indent,
    Outdent,
    OpenGroup,
    CloseGroup,
  };

  Layout& operator<<(Step step) { return add(step, {}); }
  Layout& operator<<(std::string_view text) { return add(Step::Text, text); }
  Layout& add(Step step, std::string_view text);

  bool has_text() const { return !text_.empty(); }
  std::string render(std::size_t width) const;

 private:
  struct Item {
    Step step;
    std::size_t size;  ///< Of its text, or for OpenGroup of the whole group on one line.
  };
  struct Group {
    std::size_t item;
    std::size_t start;
  };

  std::vector<Item> items_;
  std::string text_;
  std::vector<Group> open_;
  std::size_t length_ = 0;  ///< Of everything so far, on one line.
};

}  // namespace adql
