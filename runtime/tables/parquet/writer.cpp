#include <fmt/core.h>

#include <future>

#include "base/text.h"
#include "runtime/rows/channel.h"
#include "runtime/tables/common/binary.h"
#include "runtime/tables/parquet/codec.h"
#include "runtime/tables/parquet/parquet.h"
#include "runtime/tables/parquet/scan.h"
#include "runtime/tables/parquet/text_lengths.h"

namespace adql {
namespace parquet {
namespace {

/// With no type, numbers are the best guess.
Table with_known_types(Table table) {
  name_columns(table.columns);
  for (Column& column : table.columns) {
    if (column.type == Type::Number) column.type = Type::Double;
  }
  return table;
}

/// SQL for the cells that the file gets, from those of the batches.
std::string stored_value(const Column& column, const std::string& value) {
  if (column.type == Type::HugeInt) return fmt::format("CAST({} AS UBIGINT)", value);
  if (column.type == Type::Timestamp) return fmt::format("CAST({} AS TIMESTAMP)", value);
  const Type element = element_type(column);
  if (element == Type::Unknown) return value;
  // A missing element is NaN or '?', and only a float has a value for that.
  return fmt::format("list_transform(string_split({}, ' '), lambda word: CAST({} AS {}))", value,
                     is_floating(element) ? "word" : "nullif(nullif(word, 'NaN'), '?')",
                     scanned_type(element));
}

/// DuckDB's COPY takes rows when it wants them, so it runs on a thread of its own.
class ParquetWriter final : public TableWriter {
 public:
  ParquetWriter(std::unique_ptr<ByteSink> sink, const Table& table)
      : sink_(std::move(sink)),
        table_(with_known_types(table)),
        rows_(table_.columns),
        lengths_(table_) {
    if (sink_->descriptor() < 0) draft_ = DiskFile::temporary();
    copying_ = std::async(std::launch::async, [this] {
      const std::shared_ptr<void> closer(nullptr, [this](void*) { channel_.close(); });
      copy();
    });
  }

  ~ParquetWriter() override {
    channel_.close(std::make_exception_ptr(Error("cancelled"_code, "the file was given up")));
  }

  void write(const Row& row) override {
    rows_.add(row);
    if (rows_.is_full()) send(rows_.finish());
  }

  void write_batch(const Batch& batch) override {
    send(rows_.finish());
    send(batch);
  }

  void finish() override {
    send(rows_.finish());
    channel_.close();
    copying_.get();
    lengths_.fill_in(path());
    if (draft_) copy_bytes(*draft_->source(), *sink_);
    sink_->close();
  }

 private:
  std::string path() const {
    return draft_ ? draft_->path() : path_of_descriptor(sink_->descriptor());
  }

  void send(Batch batch) {
    if (batch.rows == 0) return;
    lengths_.add(batch);
    if (!channel_.push(std::move(batch))) copying_.get();  // It has failed.
  }

  void copy() {
    const auto source = std::make_shared<duck::BatchTable>();
    source->start = [this] { return std::bind_front(&Channel::pop, &channel_); };
    const std::vector<std::string> names = stored_names(table_);
    std::vector<std::string> items;
    for (const Column& column : table_.columns) {
      source->types.push_back(duck::vector_type(column.type));
      items.push_back(fmt::format("{} AS {}",
                                  stored_value(column, fmt::format("c{}", items.size())),
                                  duck::name_in_sql(names[items.size()])));
    }
    try {
      Codec& codec = Codec::instance();
      codec.connect().execute(
          fmt::format("COPY (SELECT {} FROM {}) TO '{}' (FORMAT parquet, USE_TMP_FILE false, {})",
                      join(items, ", "), codec.batch_tables().add(source), path(), options()));
    } catch (const EngineError& error) {
      const std::string_view cause = error.what();
      throw Error("write-failed"_code, fmt::format("cannot write the Parquet file: {}",
                                                   cause.substr(cause.rfind(": ") + 2)));
    }
  }

  std::string options() const {
    std::vector<std::string> pairs;
    for (const auto& [key, value] : lengths_.metadata()) {
      pairs.push_back(fmt::format("{}: encode({})", quoted_text(key), quoted_text(value)));
    }
    // A row group is held in memory, so that of a wide table has fewer rows.
    const std::size_t rows =
        std::clamp<std::size_t>(4'000'000 / table_.columns.size(), 2048, 122'880);
    return fmt::format("ROW_GROUP_SIZE {}, DICTIONARY_SIZE_LIMIT 1024, KV_METADATA {{{}}}", rows,
                       join(pairs, ", "));
  }

  std::unique_ptr<ByteSink> sink_;
  Table table_;
  BatchBuilder rows_;
  TextLengths lengths_;
  std::shared_ptr<DiskFile> draft_;  ///< For a sink that is no file of its own.
  Channel channel_{std::size_t{32} << 20U};
  std::future<void> copying_;
};

}  // namespace
}  // namespace parquet

std::unique_ptr<TableWriter> write_parquet(std::unique_ptr<ByteSink> sink, const Table& table) {
  return std::make_unique<parquet::ParquetWriter>(std::move(sink), table);
}

}  // namespace adql
