#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "base/text.h"
#include "runtime/duck/types.h"
#include "runtime/rows/batches.h"
#include "runtime/tables/common/cells.h"
#include "runtime/tables/parquet/codec.h"
#include "runtime/tables/parquet/metadata.h"
#include "runtime/tables/parquet/parquet.h"
#include "runtime/tables/parquet/scan.h"

namespace adql {
namespace parquet {
namespace {

std::string as_text(const Value& cell) {
  return is_null(cell) ? "" : std::get<std::string>(cell);
}

std::int64_t as_count(const Value& cell) {
  return static_cast<std::int64_t>(nearest_double(cell).value_or(0));
}

/// Works out, from a file's footer, its table and the SQL that reads each column.
class Describer {
 public:
  Describer(const TableBytes& input, const std::string& path)
      : input_(input), path_(quoted_text(path)), part_{.paths = {path}} {
    read_columns();
    const KeysAndValues metadata = keys_and_values();
    const std::vector<Mask> masks = apply_metadata(metadata, input, table_);
    std::vector<std::string> sources(part_.stored.size());
    for (std::size_t i = 0; i < sources.size(); ++i) sources[i] = fmt::format("c{}", i);
    for (const Mask& mask : masks) apply(mask, sources);
    std::vector<Column> shown;
    for (std::size_t i = 0; i < sources.size(); ++i) {
      if (sources[i].empty()) continue;
      part_.values.push_back(value_of(i, sources[i]));
      part_.sources.push_back({i});
      if (masks_.contains(i)) part_.sources.back().push_back(masks_.at(i));
      shown.push_back(table_.columns[i]);
    }
    table_.columns = std::move(shown);
    if (const std::optional<RangeIndex> index = named_range_index(metadata)) {
      table_.columns.push_back({index->name, Type::BigInt});
      part_.values.push_back(fmt::format("{} + {} * file_row_number", index->start, index->step));
      part_.sources.emplace_back();
    }
    count_rows();
    locate_table(table_);
  }

  const Table& table() const { return table_; }
  const ParquetScan::Part& part() const { return part_; }

 private:
  std::vector<Row> ask(std::string_view query) {
    return connection_.select(fmt::format(fmt::runtime(query), path_));
  }

  /// DuckDB would rename columns that differ only in letter case, so names come from the schema.
  void read_columns() {
    const std::vector<Row> schema =
        ask("SELECT name, num_children, logical_type, precision FROM parquet_schema({})");
    for (const Row& row : ask("DESCRIBE FROM read_parquet({}, hive_partitioning = false)"))
      part_.stored.emplace_back(as_text(row[0]), as_text(row[1]));
    std::int64_t members_left = 0;
    for (std::size_t i = 1; i < schema.size() && table_.columns.size() < part_.stored.size(); ++i) {
      if (members_left > 0) {
        --members_left;
      } else {
        table_.columns.push_back(duck::column_of_type(part_.stored[table_.columns.size()].second));
        table_.columns.back().name = as_text(schema[i][0]);
      }
      members_left += as_count(schema[i][1]);
      // DuckDB's types show neither of these.
      if (schema[i][2] == Value("NullType()") &&
          part_.stored[table_.columns.size() - 1].second == "INTEGER")
        table_.columns.back().holds_only_null = true;
      if (as_count(schema[i][3]) > 38) too_precise_.insert(table_.columns.size() - 1);
    }
    table_.columns.resize(part_.stored.size());
  }

  KeysAndValues keys_and_values() {
    KeysAndValues metadata;
    for (const Row& row :
         ask("SELECT TRY(decode(key)), TRY(decode(value)) FROM parquet_kv_metadata({})")) {
      metadata[as_text(row[0])] = as_text(row[1]);
    }
    return metadata;
  }

  void count_rows() {
    const std::int64_t rows = as_count(ask("SELECT num_rows FROM parquet_file_metadata({})")[0][0]);
    table_.row_count = rows;
    const std::optional<std::uint64_t> most = input_.options.most_bytes;
    if (!most) return;
    const Value bytes = ask("SELECT sum(total_uncompressed_size) FROM parquet_metadata({})")[0][0];
    if (std::cmp_greater(as_count(bytes), *most) ||
        std::cmp_greater(rows, *most / part_.stored.size())) {
      throw Error::in_file("table-too-large"_code, input_.name, 0,
                           fmt::format("the table is larger than the limit of {} bytes", *most));
    }
  }

  /// Whether the first 1,000 blobs of a column are UTF-8.
  bool starts_as_text(std::size_t column) {
    ParquetScan scan{{part_}};
    scan.parts[0].values = {fmt::format("c{} AS x", column)};
    const std::string query = fmt::format(
        "SELECT bool_and(x IS NULL OR TRY(decode(x)) IS NOT NULL AND "
        "NOT contains(TRY(decode(x)), chr(0))) FROM ({} LIMIT 1000)",
        scan.query({0}));
    return connection_.select(query)[0][0] == Value(std::int64_t{1});
  }

  /// The footer has the greatest value of each row group, unless the writer left that out.
  bool has_huge_integers(const Column& column) {
    const Value none = connection_.select(
        fmt::format("SELECT bool_and(coalesce(TRY_CAST(stats_max_value AS BIGINT) >= 0, false)) "
                    "FROM parquet_metadata({}) WHERE path_in_schema = {}",
                    path_, quoted_text(column.name)))[0][0];
    return none != Value(std::int64_t{1});
  }

  std::string failure(const Column& column, std::string_view fault) const {
    return duck::failure_in_sql(Error::in_file("bad-table"_code, input_.name, 0,
                                               fmt::format("column {} {}", column.name, fault),
                                               "leave that column out of the query"));
  }

  std::string value_of(std::size_t i, std::string value) {
    Column& column = table_.columns[i];
    const std::string& stored = part_.stored[i].second;
    column.needs_conversion = false;
    if (too_precise_.contains(i)) {
      return fmt::format("CAST({} AS {})", failure(column, "has decimals of over 38 digits"),
                         scanned_type(column.type));
    }
    // Programs write a column with no values as one of any type.
    if (column.holds_only_null) {
      column.type = Type::Unknown;
      return "NULL";
    }
    // numpy's strings of bytes, as FITS gives them, are written as blobs.
    if (stored == "BLOB" && starts_as_text(i)) {
      column.type = Type::Text;
      column.array_type = column.array_size = "";
      return fmt::format("CASE WHEN {0} IS NOT NULL THEN coalesce(TRY(decode({0})), {1}) END",
                         value,
                         failure(column, "starts as text, but then has bytes that are not UTF-8"));
    }
    if (stored == "UBIGINT" && !has_huge_integers(column)) column.type = Type::BigInt;
    const Column plain = duck::column_of_type(stored);
    if (!plain.array_type.empty()) return fmt::format("adql_array({})", value);
    if (stored.ends_with("TIME ZONE") && plain.type == Type::Timestamp)
      return fmt::format("make_timestamp(epoch_us({}))", value);
    // DuckDB's own cast of a long decimal is not always the nearest double.
    if (stored.starts_with("DECIMAL") && column.type == Type::Double)
      value = fmt::format("CAST({} AS VARCHAR)", value);
    if (column.type == Type::Decimal) return fmt::format("CAST({} AS DECIMAL(38, 18))", value);
    const std::string_view wanted = scanned_type(column.type);
    return stored == wanted ? value : fmt::format("CAST({} AS {})", value, wanted);
  }

  /// `sources` has the SQL for each stored column. That of the mask becomes empty.
  void apply(const Mask& mask, std::vector<std::string>& sources) {
    const auto place_of = [&](const std::string& name) {
      const auto found = std::ranges::find(table_.columns, name, &Column::name);
      return static_cast<std::size_t>(found - table_.columns.begin());
    };
    const std::size_t values = place_of(mask.values);
    const std::size_t flags = place_of(mask.flags);
    if (std::max(values, flags) == sources.size() || values == flags || sources[values].empty() ||
        sources[flags].empty())
      return;
    const std::string& kind = part_.stored[flags].second;
    if (!kind.starts_with("BOOLEAN")) return;
    const std::string each =
        "list_transform(list_zip({1}, {0}), lambda x: CASE WHEN x[1] THEN NULL ELSE x[2] END)";
    sources[values] =
        fmt::format(fmt::runtime(kind == "BOOLEAN" ? "CASE WHEN {1} THEN NULL ELSE {0} END" : each),
                    sources[values], sources[flags]);
    sources[flags].clear();
    masks_[values] = flags;
  }

  const TableBytes& input_;
  duck::Connection connection_ = Codec::instance().connect();
  std::string path_;  ///< In SQL.
  ParquetScan::Part part_;
  std::set<std::size_t> too_precise_;         ///< DuckDB decodes these columns wrongly.
  std::map<std::size_t, std::size_t> masks_;  ///< By the column that each masks.
  Table table_;
};

/// The error for a file that DuckDB failed to decode.
Error damaged_parquet(const std::string& name, std::string_view cause) {
  const bool lacks_footer = cause.find("magic bytes") != std::string_view::npos ||
                            cause.find("too small") != std::string_view::npos;
  return Error::in_file(
      "bad-table"_code, name, 0,
      lacks_footer
          ? "the Parquet file is cut short: it has no footer"
          : fmt::format("the Parquet file is damaged, or holds what cannot be read ({})", cause));
}

class ParquetReader final : public BatchReader<TableReader> {
 public:
  explicit ParquetReader(const TableBytes& input) : name_(input.name) {
    const std::string path = path_for_duckdb(input);
    blaming_the_file([&] {
      const Describer file(input, path);
      table_ = file.table();
      scan_.parts = {file.part()};
    });
    rewind();
  }

  const Table& table() const override { return table_; }
  const ParquetScan* parquet_scan() const override { return &scan_; }

  void want_only(const std::vector<std::size_t>& columns) override {
    wanted_ = columns.empty() ? std::vector<std::size_t>{0} : columns;
  }

  bool rewind() override {
    result_.reset();
    wanted_ = all_columns(table_);
    return true;
  }

  bool next_batch(Batch& batch) override {
    Batch decoded;
    blaming_the_file([&] {
      if (!connection_) connection_.emplace(Codec::instance().connect());
      if (!result_) result_ = connection_->stream(scan_.query(wanted_));
      if (!result_->next_batch(decoded)) decoded.rows = 0;
    });
    if (decoded.rows == 0) return false;
    batch = {decoded.rows, std::vector<Array>(table_.columns.size())};
    for (std::size_t i = 0; i < wanted_.size(); ++i) batch.columns[wanted_[i]] = decoded.columns[i];
    return true;
  }

 private:
  /// DuckDB takes some characters of a path for a pattern. A descriptor has none, but a process
  /// has too few of those to keep one for each file of a large folder.
  std::string path_for_duckdb(const TableBytes& input) {
    std::error_code ignored;
    std::string path = std::filesystem::canonical(input.options.path, ignored);
    if (input.options.is_one_of_many && input.bytes->descriptor() >= 0 && !path.empty() &&
        path.find_first_of("*?[\\") == std::string::npos) {
      return path;
    }
    return scan_.open_files.emplace_back(input.as_file())->path();
  }

  template <typename Work>
  void blaming_the_file(const Work& work) const {
    try {
      work();
    } catch (const Error& error) {
      if (!error.diagnostic().file.empty()) throw;
      std::string cause = error.what();
      for (const auto& file : scan_.open_files) cause = replace_all(cause, file->path(), name_);
      throw damaged_parquet(name_, cause);
    }
  }

  std::string name_;
  Table table_;
  ParquetScan scan_;
  std::vector<std::size_t> wanted_;
  std::optional<duck::Connection> connection_;
  std::unique_ptr<duck::Result> result_;
};

}  // namespace
}  // namespace parquet

std::unique_ptr<TableReader> read_parquet(const TableBytes& input) {
  return std::make_unique<parquet::ParquetReader>(input);
}

}  // namespace adql
