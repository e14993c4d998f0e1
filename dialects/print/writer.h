#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace adql {

/// Collects SQL, keeping track of the indentation and folding long lines.
class SqlWriter {
 public:
  /// Indents the lines that start during its life.
  class Indent {
   public:
    explicit Indent(SqlWriter& writer) : writer_(writer) { ++writer_.depth_; }
    Indent(const Indent&) = delete;
    Indent& operator=(const Indent&) = delete;
    ~Indent() { --writer_.depth_; }

   private:
    SqlWriter& writer_;
  };

  /// Writes text as it is. Throws Error once a statement is larger than any engine would take.
  SqlWriter& operator<<(std::string_view text);
  /// Writes keywords and operators, before which a long line may be folded.
  void flow(std::string_view sql);
  void new_line();
  std::string take();

 private:
  std::string text_;
  std::size_t line_start_ = 0;
  std::size_t depth_ = 0;
};

}  // namespace adql
