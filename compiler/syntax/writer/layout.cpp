#include "compiler/syntax/writer/layout.h"

#include <algorithm>

namespace adql {

Layout& Layout::add(Step step, std::string_view text) {
  constexpr std::size_t wider_than_any_line = 10'000;
  if (step == Step::OpenGroup) open_.push_back({items_.size(), length_});
  if (step == Step::CloseGroup) {
    items_[open_.back().item].size = length_ - open_.back().start;
    open_.pop_back();
  }
  if (step == Step::Space || step == Step::Break || step == Step::Trailer) ++length_;
  length_ += step == Step::NewLine ? wider_than_any_line : text.size();
  items_.push_back({step, text.size()});
  text_ += text;
  return *this;
}

std::string Layout::render(std::size_t width) const {
  enum class Gap : std::uint8_t { None, Space, Line };
  std::string out;
  std::string_view text = text_;
  std::vector<bool> broken{true};
  std::size_t line_start = 0;
  std::size_t indent = 0;
  Gap gap = Gap::None;  // Written only before the next text, so that gaps merge.
  const auto write = [&](std::size_t size) {
    out += text.substr(0, size);
    text.remove_prefix(size);
  };
  for (const auto& [step, size] : items_) {
    switch (step) {
      case Step::Text:
        if (gap == Gap::Space) out += ' ';
        if (gap == Gap::Line && !out.empty()) {
          out += '\n';
          line_start = out.size();
          out.append(indent, ' ');
        }
        gap = Gap::None;
        write(size);
        break;
      case Step::Trailer:
        out += ' ';
        write(size);
        break;
      case Step::Space: gap = std::max(gap, Gap::Space); break;
      case Step::Break: gap = std::max(gap, broken.back() ? Gap::Line : Gap::Space); break;
      case Step::TightBreak:
        if (broken.back()) gap = Gap::Line;
        break;
      case Step::NewLine: gap = Gap::Line; break;
      case Step::Indent: indent += 2; break;
      case Step::Outdent: indent -= 2; break;
      case Step::OpenGroup:
        broken.push_back((gap == Gap::Line ? indent : out.size() - line_start + 1) + size > width);
        break;
      case Step::CloseGroup: broken.pop_back(); break;
    }
  }
  return out;
}

}  // namespace adql
