#include "runtime/tables/file_set.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "runtime/rows/batches.h"
#include "runtime/tables/common/cells.h"
#include "runtime/tables/common/format.h"
#include "runtime/tables/folder_keys.h"
#include "runtime/tables/parquet/scan.h"

namespace adql {
namespace {

/// Any more are opened again when their turn comes, since each holds a descriptor and a buffer.
constexpr std::size_t most_open_files = 100;

/// The type that holds the values of both, if there is one.
std::optional<Type> type_for_both(Type a, Type b) {
  if (a > b) std::swap(a, b);
  if (a == b || a == Type::Unknown) return b;
  if (a == Type::Boolean || !is_numeric(a) || b > Type::Double) return std::nullopt;
  return is_integer(b) ? b : Type::Double;
}

/// Whether widening may round some of a column's values.
bool may_round(Type own, Type widened) {
  return widened == Type::Double && (own == Type::BigInt || own == Type::HugeInt);
}

/// pandas stores row numbers under this name, but only for those parts that need them.
bool is_unnamed_index(const Column& column) {
  return column.name.starts_with("__index_level_");
}

class FileSet final : public BatchReader<TableReader> {
 public:
  FileSet(const std::string& location, const std::vector<std::string>& paths, ReadOptions options)
      : options_(std::move(options)) {
    options_.is_one_of_many = true;
    const std::vector<std::vector<FolderKey>> keys = folder_keys(location, paths);
    for (std::size_t i = 0; i < paths.size(); ++i) add_file(paths[i], keys[i]);
    options_.warn = nullptr;  // Each file has had its say.
    locate_table(table_);
    wanted_ = all_columns(table_);
    if (std::ranges::all_of(files_, [&](const File& file) { return can_scan(file); })) join_scans();
  }

  const Table& table() const override { return table_; }
  void want_only(const std::vector<std::size_t>& columns) override { wanted_ = columns; }
  bool truncated() const override { return is_truncated_; }
  const ParquetScan* parquet_scan() const override { return scan_ ? &*scan_ : nullptr; }

  bool next_batch(Batch& batch) override {
    for (Batch own; current_ < files_.size(); files_[current_++].reader.reset()) {
      File& file = files_[current_];
      if (!file.is_started) start(file);
      if (file.reader->next_batch(own)) {
        batch = {own.rows, std::vector<Array>(table_.columns.size())};
        for (const std::size_t i : wanted_) batch.columns[i] = cells_of(file, own, i);
        return true;
      }
      is_truncated_ |= file.reader->truncated();
    }
    return false;
  }

 private:
  struct File {
    std::string path;
    std::unique_ptr<TableReader> reader;
    std::optional<ParquetScan> scan;
    std::vector<Column> columns;  ///< Its own, and then its keys.
    Row keys;
    std::vector<std::size_t> places;  ///< Among those, of each of the table's columns.
    bool is_started = false;

    std::size_t own_width() const { return columns.size() - keys.size(); }
  };

  std::unique_ptr<TableReader> open(const std::string& path) const {
    ReadOptions options = options_;
    options.path = path;
    return open_table(open_source(path), path, options);
  }

  void add_file(const std::string& path, const std::vector<FolderKey>& keys) {
    File file{path, open(path)};
    const Table& own = file.reader->table();
    file.columns = own.columns;
    for (const FolderKey& key : keys) {
      if (std::ranges::count(file.columns, key.column.name, &Column::name) > 0) continue;
      file.columns.push_back(key.column);
      file.keys.push_back(key.value);
    }
    if (files_.empty()) {
      table_ = own;
      table_.columns = file.columns;
      std::erase_if(table_.columns, is_unnamed_index);
    } else if (table_.row_count) {
      table_.row_count = own.row_count ? *table_.row_count + *own.row_count : own.row_count;
    }
    if (own.match.epoch != table_.match.epoch) refuse(file, "its positions have another epoch");
    line_up(file);
    if (const ParquetScan* scan = file.reader->parquet_scan()) file.scan = *scan;
    if (files_.size() >= most_open_files) file.reader.reset();
    files_.push_back(std::move(file));
  }

  void line_up(File& file) {
    for (Column& column : table_.columns) {
      auto found = std::ranges::find(file.columns, column.name, &Column::name);
      if (found == file.columns.end()) {
        found = std::ranges::find_if(file.columns, [&](const Column& one) {
          return equal_ignoring_case(one.name, column.name) &&
                 std::ranges::count(table_.columns, one.name, &Column::name) == 0;
        });
      }
      if (found == file.columns.end()) refuse(file, "it has no column " + column.name);
      file.places.push_back(static_cast<std::size_t>(found - file.columns.begin()));
      widen(column, *found, file);
    }
    for (std::size_t i = 0; i < file.columns.size(); ++i) {
      if (std::ranges::count(file.places, i) != 1 && !is_unnamed_index(file.columns[i]))
        refuse(file, "it has the extra column " + file.columns[i].name);
    }
  }

  void widen(Column& column, const Column& other, const File& file) const {
    const auto differ = [&](std::string_view what, std::string_view own, std::string_view first) {
      refuse(file,
             fmt::format("its column {} has the {} '{}', not '{}'", other.name, what, own, first));
    };
    const std::optional<Type> type = type_for_both(column.type, other.type);
    if (!type) differ("type", to_string(other.type), to_string(column.type));
    if (other.type == Type::Unknown) return;
    if (column.type == Type::Unknown) column = other;
    if (other.unit != column.unit) differ("unit", other.unit, column.unit);
    if (other.frame != column.frame) differ("frame", other.frame, column.frame);
    if (other.array_type != column.array_type)
      differ("element type", other.array_type, column.array_type);
    if (other.array_size != column.array_size) column.array_size = "*";
    if (!column.stray_text) column.stray_text = other.stray_text;
    column.type = type.value_or(column.type);
  }

  [[noreturn]] void refuse(const File& file, const std::string& difference) const {
    const std::string& first = files_.empty() ? file.path : files_.front().path;
    throw Error::in_file("unlike-files"_code, file.path, 0,
                         fmt::format("the file is unlike {}: {}", first, difference),
                         "choose like files with a pattern, as in 'folder/*.parquet'");
  }

  void start(File& file) const {
    if (!file.reader) file.reader = open(file.path);
    if (file.reader->table().columns.size() != file.own_width()) refuse(file, "it has changed");
    std::vector<std::size_t> own;
    for (const std::size_t i : wanted_) {
      if (file.places[i] < file.own_width()) own.push_back(file.places[i]);
    }
    file.reader->want_only(own);
    file.is_started = true;
  }

  void check_exact(const File& file, const Batch& own, std::size_t place) const {
    Value cell;
    for (std::size_t row = 0; row < own.rows; ++row) {
      own.columns[place].get(row, cell);
      if (std::abs(nearest_double(cell).value_or(0)) < 0x1p53) continue;
      throw Error::in_file(
          "unlike-files"_code, file.path, 0,
          fmt::format("its column {} has integers that the other files' doubles would round",
                      file.columns[place].name));
    }
  }

  Array cells_of(const File& file, const Batch& own, std::size_t column) const {
    const std::size_t place = file.places[column];
    const Type type = table_.columns[column].type;
    if (place < file.own_width()) {
      if (may_round(file.columns[place].type, type)) check_exact(file, own, place);
      return file.columns[place].type == type ? own.columns[place]
                                              : converted(own.columns[place], own.rows, type);
    }
    ArrayBuilder cells(type);
    for (std::size_t i = 0; i < own.rows; ++i) cells.add(file.keys[place - file.own_width()]);
    return cells.finish();
  }

  bool can_scan(const File& file) const {
    for (std::size_t i = 0; i < table_.columns.size(); ++i) {
      if (may_round(file.columns[file.places[i]].type, table_.columns[i].type)) return false;
    }
    return file.scan.has_value();
  }

  std::string sql_for(const File& file, const ParquetScan::Part& part, std::size_t column) const {
    const std::size_t place = file.places[column];
    const Type type = table_.columns[column].type;
    std::string value;
    if (place < file.own_width()) {
      value = part.values[place];
      if (file.columns[place].type == type) return value;
    } else {
      const Value& key = file.keys[place - file.own_width()];
      append_cell(value, key, type);
      value = is_null(key) ? "NULL" : quoted_text(value);
    }
    return fmt::format("CAST({} AS {})", value, scanned_type(type));
  }

  void join_scans() {
    ParquetScan whole;
    for (const File& file : files_) {
      const ParquetScan own = file.scan.value_or(ParquetScan{});
      ParquetScan::Part part = own.parts.front();
      part.values.clear();
      part.sources.assign(table_.columns.size(), {});
      for (std::size_t i = 0; i < table_.columns.size(); ++i) {
        part.values.push_back(sql_for(file, own.parts.front(), i));
        if (file.places[i] < file.own_width())
          part.sources[i] = own.parts.front().sources[file.places[i]];
      }
      if (!whole.parts.empty() && whole.parts.back().is_like(part)) {
        whole.parts.back().paths.push_back(part.paths.front());
      } else {
        whole.parts.push_back(std::move(part));
      }
      whole.open_files.insert(whole.open_files.end(), own.open_files.begin(), own.open_files.end());
    }
    // A longer UNION would take DuckDB longer to plan than the files take us to read.
    if (whole.parts.size() <= 300) scan_ = std::move(whole);
  }

  ReadOptions options_;
  Table table_;
  std::vector<File> files_;
  std::optional<ParquetScan> scan_;
  std::vector<std::size_t> wanted_;
  std::size_t current_ = 0;
  bool is_truncated_ = false;
};

}  // namespace

std::unique_ptr<TableReader> open_file_set(const std::string& location,
                                           const std::vector<std::string>& paths,
                                           const ReadOptions& options) {
  return std::make_unique<FileSet>(location, paths, options);
}

}  // namespace adql
