#include "adql/runtime/tables/tables.h"

#include <fmt/core.h>

#include <map>

#include "base/text.h"
#include "runtime/tables/cds/cds.h"
#include "runtime/tables/common/cells.h"
#include "runtime/tables/common/locations.h"
#include "runtime/tables/common/plainest_types.h"
#include "runtime/tables/csv/csv.h"
#include "runtime/tables/ecsv/ecsv.h"
#include "runtime/tables/file_set.h"
#include "runtime/tables/fits/fits.h"
#include "runtime/tables/fixed_width/fixed_width.h"
#include "runtime/tables/hats/scan.h"
#include "runtime/tables/hats/writer.h"
#include "runtime/tables/ipac/ipac.h"
#include "runtime/tables/parquet/parquet.h"
#include "runtime/tables/sextractor/sextractor.h"
#include "runtime/tables/text/text_columns.h"
#include "runtime/tables/votable/votable.h"

namespace adql {
namespace {

/// Shows a source's first bytes without using them up, and holds it to a size.
class PeekedSource final : public ByteSource {
 public:
  PeekedSource(std::unique_ptr<ByteSource> source, std::string name,
               std::optional<std::uint64_t> most)
      : source_(std::move(source)),
        name_(std::move(name)),
        most_(most),
        start_(read_bytes(*source_, 512)) {}

  std::string_view start() const { return start_; }
  int descriptor() const override { return most_ ? -1 : source_->descriptor(); }

  std::size_t read(char* buffer, std::size_t size) override {
    const std::size_t count =
        offset_ < start_.size() ? start_.copy(buffer, size, offset_) : source_->read(buffer, size);
    offset_ += count;
    if (most_ && offset_ > *most_) {
      throw Error::in_file("table-too-large"_code, name_, 0,
                           fmt::format("the table is larger than the limit of {} bytes", *most_));
    }
    return count;
  }

 private:
  std::unique_ptr<ByteSource> source_;
  std::string name_;
  std::optional<std::uint64_t> most_;
  std::string start_;
  std::size_t offset_ = 0;
};

bool starts_like_xml(std::string_view start) {
  const std::string tag = to_lower(start.substr(0, 7));
  return tag.starts_with("<?xml") || tag.starts_with("<!") || tag.starts_with("<html") ||
         tag == "<table>" || tag == "<table " ||
         (start.starts_with('<') && start.find("VOTABLE") != std::string_view::npos);
}

/// Names the kinds of file that are mistaken for tables that we read.
void refuse_other_formats(std::string_view start, const std::string& name) {
  static const std::map<std::string_view, std::string_view> signatures{
      {"PK\x03\x04", "a spreadsheet or a zip archive"},
      {"\xd0\xcf\x11\xe0", "a spreadsheet"},
      {"\x89HDF", "HDF5"},
      {"\\begin{", "LaTeX"},
      {"\\documentclass", "LaTeX"},
      {"READ SERR", "QDP"},
      {"READ TERR", "QDP"},
      {"!", "QDP"},
      {"\xfd\x37zXZ", "compressed by xz"},
      {"\x28\xb5\x2f\xfd", "compressed by zstd"},
      {"\x1f\x9d", "compressed by compress"},
      {"\x1f\x8b", "compressed twice"},
      {"[{", "JSON"},
      {"{\"", "JSON"},
      {"{\n", "JSON"},
      {"SQLite format 3", "an SQLite database, which --db sqlite:FILE opens"},
      {"\xff\xfe", "UTF-16 text"},
      {"\xfe\xff", "UTF-16 text"}};
  const auto refuse = [&](std::string_view kind) {
    throw Error::in_file("unknown-table-format"_code, name, 0, fmt::format("the file is {}", kind),
                         "save it as CSV in UTF-8, or as TSV, ECSV, VOTable, FITS or Parquet");
  };
  for (const auto& [signature, kind] : signatures) {
    if (start.starts_with(signature)) refuse(kind);
  }
  if (start.find("DUCK") == 8 && start.find('\0') < 16)
    refuse("a DuckDB database, which --db duckdb:FILE opens");
  if (start.find(std::string_view("\0ustar", 6)) == 256) refuse("a tar archive");
  const bool is_iraf = start.starts_with("#K ") || start.starts_with("#N ");
  if (is_iraf && start.find(" %-") != std::string_view::npos) refuse("IRAF's DAOPHOT output");
}

std::unique_ptr<TableReader> read_any_format(TableBytes input, std::string_view start) {
  if (start.starts_with("SIMPLE  =")) return read_fits(input);
  if (starts_like_xml(trim(start))) return read_votable(std::move(input));
  if (!input.options.part.empty()) {
    throw Error::in_file("no-such-table"_code, input.name, 0,
                         "only a FITS file or a VOTable has several tables to choose from with #");
  }
  // A table of text may start with these letters too, but has no such bytes.
  constexpr std::string_view binary("\x15\0", 2);
  if (start == "PAR1" ||
      (start.starts_with("PAR1") && start.find_first_of(binary) != std::string::npos)) {
    return read_parquet(input);
  }
  if (const auto& filter = input.options.text_filter)
    input.bytes = filter(std::move(input.bytes), input.name);
  if (trim(start).starts_with("# %ECSV")) return read_ecsv(input);
  if (!input.options.columns.empty()) return read_known_csv(std::move(input));
  // These have no signature. Each reader looks at the first lines, and declines another's file.
  using namespace text_table;
  const auto file = input.as_file();
  for (const auto read : {read_cds, read_ipac, read_sextractor, read_fixed_width}) {
    if (auto reader = read(*file, input)) return reader;
  }
  return read_csv(*file, input);
}

bool is_gzip_path(std::string_view path) {
  return to_lower(path).ends_with(".gz");
}

/// With no dot, and ".gz" aside.
std::string_view extension_of(std::string_view path) {
  if (is_gzip_path(path)) path.remove_suffix(3);
  const std::size_t dot = path.find_last_of("./");
  return dot == std::string_view::npos || path[dot] == '/' ? "" : path.substr(dot + 1);
}

}  // namespace

std::optional<TableFormat> format_named(std::string_view name) {
  using enum TableFormat;
  static const std::map<std::string, TableFormat> formats{
      {"csv", Csv},
      {"text/csv", Csv},
      {"text/csv;header=present", Csv},
      {"txt", Csv},
      {"tsv", Tsv},
      {"tab", Tsv},
      {"text/tab-separated-values", Tsv},
      {"ecsv", Ecsv},
      {"text/x-ecsv", Ecsv},
      {"votable", VoTable},
      {"votable/td", VoTable},
      {"vot", VoTable},
      {"xml", VoTable},
      {"text/xml", VoTable},
      {"application/x-votable+xml", VoTable},
      {"application/x-votable+xml;serialization=tabledata", VoTable},
      {"votable-binary", VoTableBinary},
      {"votable/b2", VoTableBinary},
      {"b2vot", VoTableBinary},
      {"application/x-votable+xml;serialization=binary2", VoTableBinary},
      {"fits", Fits},
      {"fit", Fits},
      {"application/fits", Fits},
      {"hats", Hats},
      {"parquet", Parquet},
      {"parq", Parquet},
      {"pq", Parquet},
      {"application/vnd.apache.parquet", Parquet}};
  const auto found = formats.find(replace_all(to_lower(name), " ", ""));
  return found == formats.end() ? std::nullopt : std::optional(found->second);
}

std::optional<TableFormat> format_of_path(std::string_view path) {
  return format_named(extension_of(path));
}

std::string_view media_type(TableFormat format) {
  switch (format) {
    case TableFormat::Csv: return "text/csv;header=present";
    case TableFormat::Tsv: return "text/tab-separated-values";
    case TableFormat::Ecsv: return "text/x-ecsv";
    case TableFormat::VoTable: return "application/x-votable+xml";
    case TableFormat::VoTableBinary: return "application/x-votable+xml;serialization=BINARY2";
    case TableFormat::Fits: return "application/fits";
    case TableFormat::Parquet: return "application/vnd.apache.parquet";
    case TableFormat::Hats: break;
  }
  return {};
}

std::unique_ptr<TableReader> open_table(const std::string& location, const ReadOptions& options) {
  const auto [file, part] = FileAndPart(location);
  ReadOptions located = options;
  if (!part.empty()) located.part = part;
  if (auto catalogue = part.empty() ? hats::find_catalogue(file, options) : nullptr)
    return hats::open_catalogue(std::move(catalogue), options.resources);
  if (names_many_files(file)) return open_file_set(file, list_table_files(file), located);
  if (file != "-") located.path = file;
  return open_table(open_source(file), displayed_location(file), located);
}

std::unique_ptr<TableReader> open_table(std::unique_ptr<ByteSource> source, const std::string& name,
                                        const ReadOptions& options) {
  auto bytes = std::make_unique<PeekedSource>(std::move(source), name, options.most_bytes);
  const bool is_gzip = bytes->start().starts_with("\x1f\x8b");
  if (is_gzip || (bytes->start().starts_with("BZh") && bytes->start().find("1AY&SY") == 4)) {
    auto inflated = (is_gzip ? gunzip : bunzip2)(std::move(bytes), name);
    bytes = std::make_unique<PeekedSource>(std::move(inflated), name, options.most_bytes);
  }
  const std::string start(without_byte_order_mark(bytes->start()));
  refuse_other_formats(start, name);
  auto reader = read_any_format({std::move(bytes), name, options}, start);
  if (!options.columns.empty()) return reader;
  return inspect_text_columns(std::move(reader), name);
}

std::unique_ptr<TableWriter> create_table(const std::string& path, const Table& table,
                                          std::optional<TableFormat> format,
                                          const Resources& resources) {
  if (!format) format = extension_of(path).empty() ? TableFormat::Csv : format_of_path(path);
  if (!format) {
    throw Error(
        "unknown-table-format"_code,
        fmt::format("cannot tell which format to write from the name {}", path),
        "end it with .csv, .tsv, .ecsv, .vot, .b2vot, .fits or .parquet, and .gz to compress it");
  }
  if (format == TableFormat::Hats) {
    hats::check_writable(path, table);
    return with_plainest_types(table, [path, resources](const Table& typed) {
      return hats::write_catalogue(path, typed, resources);
    });
  }
  auto sink = open_sink(path);
  return create_table(is_gzip_path(path) ? gzip(std::move(sink)) : std::move(sink), table, *format,
                      resources);
}

std::unique_ptr<TableWriter> create_table(std::unique_ptr<ByteSink> sink, const Table& table,
                                          TableFormat format, const Resources& resources) {
  if (format == TableFormat::Csv || format == TableFormat::Tsv) {
    return write_csv(std::move(sink), table, {format == TableFormat::Csv ? ',' : '\t'}, resources);
  }
  if (format == TableFormat::Hats)
    throw Error("cannot-write-hats"_code,
                "a HATS catalogue is a folder, and not a stream of bytes");
  // A std::function must be copyable.
  const auto held = std::make_shared<std::unique_ptr<ByteSink>>(std::move(sink));
  return with_plainest_types(table, [held, format, resources](const Table& typed) {
    if (format == TableFormat::Ecsv) return write_ecsv(std::move(*held), typed, resources);
    if (format == TableFormat::Parquet) return write_parquet(std::move(*held), typed);
    if (format == TableFormat::Fits) return write_fits(std::move(*held), typed);
    return write_votable(std::move(*held), typed, format == TableFormat::VoTableBinary, resources);
  });
}

}  // namespace adql
