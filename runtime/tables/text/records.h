#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/io/disk_file.h"

namespace adql::text_table {

struct Field {
  std::string_view text;  ///< Without its quotes.
  bool quoted = false;
};

/// Where a field of fixed width lies in its line, in characters counted from 0.
struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;
};

struct Syntax {
  char delimiter = ',';
  /// Whether blanks around a field are dropped.
  bool trims = true;
  /// Asked about each line that starts with '#'. Without it, none is a comment.
  std::function<bool(std::string_view line)> is_comment;
  /// If false, each line is one field, just as it stands.
  bool splits = true;
  /// The fields, from left to right, if their widths are fixed.
  std::vector<Span> spans;
  std::string_view gap_characters = " \t";  ///< All that may stand outside the spans.
  std::string closing_line;  ///< A rule or a word that follows the rows, and is not one.
};

/// A place in a file from which reading can start again.
struct FilePosition {
  std::size_t offset = 0;
  std::size_t line = 1;
};

/// Splits delimited text into records as RFC 4180 does, with any kind of line end.
class RecordReader {
 public:
  /// `start` is where in its file the source begins.
  RecordReader(std::unique_ptr<ByteSource> source, std::string name, Syntax syntax,
               FilePosition start = {});
  /// Such a reader can also seek().
  RecordReader(DiskFile& file, std::string name, Syntax syntax, FilePosition start = {});

  const std::shared_ptr<DiskFile>& file() const { return file_; }
  void seek(FilePosition position);

  /// Returns false at the end.
  bool next();
  /// These last until the next call of next().
  const std::vector<Field>& fields() const { return fields_; }
  /// True for an empty line, bare delimiters or a rule such as "+---+". False for `"",,`, which is
  /// how we write a row that is all NULL.
  bool is_blank() const;
  /// The line on which the record starts.
  std::size_t line() const { return line_; }
  FilePosition start() const { return {start_offset_, line_}; }
  FilePosition end() const { return next_; }

  Syntax& syntax() { return syntax_; }
  const std::string& name() const { return name_; }

 private:
  /// These return where the thing ends, or null if the buffer ends first.
  char* split_record(char* at);
  char* split_quoted(char* at);
  char* split_plain(char* at);
  char* split_by_place(char* at);
  char* skip_blanks(char* at) const;
  char* skip_line_end(char* at) const;
  char* skip_comment(char* at) const;

  bool is_padding(char c) const {
    return c == ' ' || (c == '\t' && syntax_.delimiter != '\t' && syntax_.delimiter != ' ');
  }
  void advance_to(const char* at);
  void refill();
  void undouble_quotes();
  [[noreturn]] void fail(std::string message, std::string hint) const;

  std::shared_ptr<DiskFile> file_;
  std::unique_ptr<ByteSource> source_;
  std::string name_;
  Syntax syntax_;
  std::string buffer_;
  char* begin_ = nullptr;
  char* end_ = nullptr;  ///< Points at a sentinel line end, so scans need no bounds check.
  bool exhausted_ = false;
  std::vector<Field> fields_;
  std::vector<std::size_t> with_quotes_;  ///< The fields that hold doubled quotes.
  std::size_t inner_lines_ = 0;
  std::size_t line_ = 0;
  std::size_t start_offset_ = 0;
  FilePosition next_;
};

/// The first lines of a file, each with the position at which the next starts.
struct Line {
  std::string text;
  FilePosition end;
};
std::vector<Line> first_lines(DiskFile& file, const std::string& name, std::size_t count);

}  // namespace adql::text_table
