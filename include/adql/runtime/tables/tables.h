#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "adql/runtime/io/io.h"
#include "adql/runtime/rows/rows.h"

// Reading and writing table files.

namespace adql {

struct ReadOptions {
  /// Takes the rows of a VOTable that is marked OVERFLOW, rather than failing at its end.
  bool allow_truncated = false;
  /// The columns, where the caller knows them. No types are guessed then, so CSV is read only once.
  std::vector<Column> columns;
  /// Hears of what was read in a way that may surprise, such as numbers taken for text.
  std::function<void(const Diagnostic&)> warn;
  /// Refuses a table of more bytes than this, once inflated.
  std::optional<std::uint64_t> most_bytes;
  /// The file that the bytes are from, if any. A CDS ReadMe beside it may describe its columns.
  std::string path;
  /// May replace the bytes of a table in lines of text, once they are decompressed.
  std::function<std::unique_ptr<ByteSource>(std::unique_ptr<ByteSource>, const std::string& name)>
      text_filter;
  /// Which of a file's several tables to read: a name, or a number. The first is 1.
  std::string part;
  bool is_one_of_many = false;  ///< It is a file of a folder, and should hold no descriptor open.
  Resources resources;
  /// For as long as it lives, it hears how far a first pass over a file of text has got.
  std::weak_ptr<Report> progress;
};

struct ParquetScan;
namespace hats {
struct Catalogue;
}

/// The rows of a table file. table() is complete on opening; for CSV and TSV that takes a first
/// pass over the file, which also sets Table::row_count.
class TableReader : public RowReader {
 public:
  /// Says which columns the caller will look at, by position; the cells of the others may be left
  /// NULL, which saves decoding them. Rows keep their width. Call it before next().
  virtual void want_only(const std::vector<std::size_t>& columns) = 0;
  /// Whether the source marked its rows as cut short. Known once next() has returned false.
  virtual bool truncated() const { return false; }
  /// Goes back to the first batch, with all columns wanted. Returns false if it cannot.
  virtual bool rewind() { return false; }
  /// How the embedded engine can read the rows for itself, if they are in Parquet files.
  virtual const ParquetScan* parquet_scan() const { return nullptr; }
  /// Null unless the rows are a HATS catalogue, which can be read a part of the sky at a time.
  virtual std::shared_ptr<const hats::Catalogue> catalogue() const { return nullptr; }
};

/// Writes rows with `table`'s columns. Destroying it before finish() leaves no file.
class TableWriter : public RowWriter {
 public:
  /// Before finish(): notes in the output, if its format can, that rows were left out.
  virtual void mark_truncated() {}
  /// Instead of finish(), for a stream already under way: ends it with the error, if its format
  /// can say so, and returns whether it could.
  virtual bool finish_with_error(std::string_view /*message*/) { return false; }
};

enum class TableFormat { Csv, Tsv, Ecsv, VoTable, VoTableBinary, Fits, Parquet, Hats };

/// The format of a name ("csv", "votable", "votable-binary", "fits") or of a media type.
std::optional<TableFormat> format_named(std::string_view name);
/// The format that a path's extension stands for, a final ".gz" aside.
std::optional<TableFormat> format_of_path(std::string_view path);
std::string_view media_type(TableFormat format);

/// Opens a path, an http(s) URL, "-", a HATS catalogue, or a folder or a pattern of like files. Any
/// may end in #PART for one table of several. The format and any compression are known by content.
std::unique_ptr<TableReader> open_table(const std::string& location,
                                        const ReadOptions& options = {});
/// The same over any bytes; `name` is what messages call them.
std::unique_ptr<TableReader> open_table(std::unique_ptr<ByteSource> source, const std::string& name,
                                        const ReadOptions& options = {});

/// A MOC in FITS, ASCII or JSON, at a path or an http(s) URL, as a footprint with no parameters.
Footprint read_moc_file(const std::string& name, const std::string& location);

/// Writes to a path, or to standard output for "-". Without `format` the extension decides; a
/// name with no extension gets CSV. A final ".gz" compresses. HATS is a folder, and so needs a
/// path.
std::unique_ptr<TableWriter> create_table(const std::string& path, const Table& table,
                                          std::optional<TableFormat> format = {},
                                          const Resources& resources = {});
std::unique_ptr<TableWriter> create_table(std::unique_ptr<ByteSink> sink, const Table& table,
                                          TableFormat format, const Resources& resources = {});

}  // namespace adql
