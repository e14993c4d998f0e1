#include "runtime/watch/growing_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <csignal>
#include <string_view>

#include "adql/runtime/watch/watch.h"
#include "base/text.h"

namespace adql::watch {
namespace {

/// Finds where the last whole record of a text table ends. A line end inside quotes ends none.
class RecordEnds {
 public:
  void read(std::string_view bytes) {
    for (const char c : bytes) read(c);
  }

  std::size_t size() const { return size_; }
  /// The bytes that are safe to read: all but an unfinished last line that may be a row.
  std::size_t finished() const { return is_blank_ || (end_ == 0 && !has_number_) ? size_ : end_; }

 private:
  enum class Place { FieldStart, Plain, Quoted, AfterQuote, Comment };

  void read(char c) {
    ++size_;
    const bool is_space = std::isspace(static_cast<unsigned char>(c)) != 0;
    const bool starts_line = is_blank_ && !is_space;
    is_blank_ = is_blank_ && is_space;
    // A first line in which no field starts with a number is a header.
    has_number_ |= place_ == Place::FieldStart && std::string_view("0123456789+-.").find(c) != npos;
    if (place_ == Place::Quoted) {
      if (c == '"') place_ = Place::AfterQuote;
    } else if (c == '\n' || c == '\r') {
      end_ = size_;
      is_blank_ = true;
      place_ = Place::FieldStart;
    } else if (place_ == Place::Comment || (starts_line && (c == '#' || c == '\\'))) {
      place_ = Place::Comment;
    } else if (c == '"' && place_ != Place::Plain) {
      place_ = Place::Quoted;
    } else if (is_delimiter(c)) {
      place_ = Place::FieldStart;
    } else if (!is_space) {
      place_ = Place::Plain;
    }
  }

  /// The first of the usual delimiters to appear is the file's. Until then, blanks are.
  bool is_delimiter(char c) {
    if (delimiter_ == ' ' && std::string_view(",\t;|").find(c) != npos) delimiter_ = c;
    return c == delimiter_;
  }

  static constexpr std::size_t npos = std::string_view::npos;
  Place place_ = Place::FieldStart;
  char delimiter_ = ' ';
  bool is_blank_ = true;  ///< The line so far.
  bool has_number_ = false;
  std::size_t size_ = 0;
  std::size_t end_ = 0;
};

std::shared_ptr<DiskFile> copy_text(ByteSource& text, RecordEnds& ends) {
  constexpr std::size_t block = 1 << 16;
  auto copy = DiskFile::temporary();
  for (std::string bytes; !(bytes = read_bytes(text, block)).empty();) {
    ends.read(bytes);
    copy->append(bytes);
  }
  return copy;
}

void cut_at(const DiskFile& file, std::size_t size) {
  if (ftruncate(file.descriptor(), static_cast<off_t>(size)) != 0) fail_to_write(file.path());
}

/// Linux refuses a read lease on a file that any process has open for writing; see fcntl(2). Only
/// the file's owner may ask.
bool is_open_for_writing(const std::string& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) fail_to_read(path);
  const DiskFile closer(descriptor, path);
  fcntl(descriptor, F_SETSIG, SIGURG);  // A writer that opens it now would otherwise kill us.
  return fcntl(descriptor, F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
}

bool holds_stream(const Archive& archive, const TableFile& file, const Stream& stream) {
  const auto is_stream = [&](const std::string& owner, const std::string& table) {
    return equal_ignoring_case(owner, stream.archive) && equal_ignoring_case(table, stream.table);
  };
  return is_stream(archive.node.archive, file.table) ||
         std::ranges::any_of(archive.publications, [&](const Publication& one) {
           return equal_ignoring_case(one.table, file.table) && is_stream(one.archive, one.name);
         });
}

}  // namespace

void GrowingFiles::begin_poll(const Federation& federation) {
  files_.clear();
  unterminated_.clear();
  warnings_ = {};
  for (const StreamState& known : state_.streams()) {
    for (const Archive& archive : federation.archives) {
      for (const TableFile& table : archive.node.files) {
        if (!holds_stream(archive, table, known.stream)) continue;
        File& file = files_[displayed_location(table.location)];
        file.location = table.location;
        file.streams.insert(known.stream);
      }
    }
  }
}

/// Nothing in the bytes tells a last row with no line end from half a row. So the writer is taken
/// to have finished when the file has been still for a minute, and is not open for writing.
bool GrowingFiles::seems_finished(const File& file, const std::string& name, std::size_t size) {
  constexpr double quiet_seconds = 60;
  struct stat status {};
  const bool is_local = stat(file.location.c_str(), &status) == 0;
  if (file.location == "-" || (is_local && !S_ISREG(status.st_mode)))
    return true;  // A closed pipe.
  const double now = time_now();
  double since = state_.seen_since(name, static_cast<std::int64_t>(size), now);
  if (is_local) since = std::min(since, static_cast<double>(status.st_mtime + 1));
  return now - since >= quiet_seconds && !(is_local && is_open_for_writing(file.location));
}

std::unique_ptr<ByteSource> GrowingFiles::finished_lines(std::unique_ptr<ByteSource> text,
                                                         const std::string& name) {
  const std::scoped_lock lock(mutex_);
  const auto found = files_.find(name);
  if (found == files_.end()) return text;
  File& file = found->second;
  if (file.copy) return file.copy->source();
  RecordEnds ends;
  file.copy = copy_text(*text, ends);
  if (ends.finished() == ends.size()) return file.copy->source();
  if (seems_finished(file, name, ends.size())) {
    unterminated_.insert(file.streams.begin(), file.streams.end());
  } else {
    cut_at(*file.copy, ends.finished());
    warnings_.warning("unfinished-line"_code, {},
                      "the last line of " + name + " is not finished, so its row must wait",
                      "it is read once it has a line end, or once the file is closed and has been "
                      "still for a minute");
  }
  return file.copy->source();
}

std::unique_ptr<ByteSource> lines_to_describe(std::unique_ptr<ByteSource> text,
                                              const std::string& /*name*/) {
  RecordEnds ends;
  const auto copy = copy_text(*text, ends);
  if (ends.finished() > 0) cut_at(*copy, ends.finished());
  return copy->source();
}

}  // namespace adql::watch
