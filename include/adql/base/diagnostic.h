#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

namespace adql {

/// A stretch of source text. A line of 0 means that there is no place to show.
struct SourceRange {
  std::uint32_t begin = 0;  ///< Offset in bytes.
  std::uint32_t end = 0;
  std::uint32_t line = 0;    ///< From 1.
  std::uint32_t column = 0;  ///< From 1, in characters.
};

/// A stable name for a kind of problem. docs/diagnostics.md lists them all.
struct Code {
  std::string_view name;
};

constexpr Code operator""_code(const char* name, std::size_t size) {
  return Code{{name, size}};
}

enum class Severity { Note, Warning, Error };

std::string_view to_string(Severity severity);

struct Diagnostic {
  Severity severity = Severity::Error;
  std::string code;
  std::string message;
  std::string hint;  ///< What to do about it; may be empty.
  SourceRange range;
  std::string file;  ///< Set when the place is in an input file rather than in the query.
};

/// Stops the current piece of work. The public calls turn it into a diagnostic.
class Error : public std::exception {
 public:
  /// The query is wrong at `range`.
  Error(Code code, SourceRange range, std::string message, std::string hint = {});
  /// Something is wrong that has no place.
  Error(Code code, std::string message, std::string hint = {});
  explicit Error(Diagnostic diagnostic);
  /// An input file is wrong; `line` is 0 where the format has no lines.
  static Error in_file(Code code, std::string file, std::size_t line, std::string message,
                       std::string hint = {});

  const Diagnostic& diagnostic() const { return diagnostic_; }
  const char* what() const noexcept override { return diagnostic_.message.c_str(); }

 private:
  Diagnostic diagnostic_;
};

/// An engine or a node failed, through no fault of the query or its inputs.
class EngineError : public Error {
 public:
  using Error::Error;
};

/// The diagnostics of one piece of work, in the order found and without repeats.
class Diagnostics {
 public:
  void add(Diagnostic diagnostic);
  void add(const Diagnostics& others);
  void error(Code code, SourceRange range, std::string message, std::string hint = {});
  void warning(Code code, SourceRange range, std::string message, std::string hint = {});
  void note(Code code, SourceRange range, std::string message, std::string hint = {});

  bool has_errors() const;
  bool empty() const { return list_.empty(); }
  std::size_t size() const { return list_.size(); }
  const Diagnostic& operator[](std::size_t index) const { return list_[index]; }
  auto begin() const { return list_.begin(); }
  auto end() const { return list_.end(); }

 private:
  std::vector<Diagnostic> list_;
};

struct RenderOptions {
  std::string source_name = "query";
  bool colour = false;
};

/// The message, the line of `source` with a caret under the place, and the hint.
std::string render(const Diagnostic& diagnostic, std::string_view source,
                   const RenderOptions& options = {});

}  // namespace adql
