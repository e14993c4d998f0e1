#include "runtime/tables/text/text_columns.h"

#include <fmt/core.h>

#include <deque>
#include <exception>
#include <map>
#include <utility>

#include "base/text.h"
#include "runtime/rows/batches.h"
#include "runtime/tables/common/format.h"
#include "runtime/tables/text/column_statistics.h"

namespace adql {
namespace {

using text_table::ColumnStatistics;
using text_table::Spelling;
using StatisticsByColumn = std::map<std::size_t, ColumnStatistics>;

/// Plain unless every value is a sexagesimal angle.
Notation angle_notation(const ColumnStatistics& cells) {
  const auto is_all = [&](Spelling s) { return cells.has(s) && cells.count(s) == cells.values(); };
  if (is_all(Spelling::TooManyHours)) return Notation::DegreesMinutesSeconds;
  return is_all(Spelling::Sexagesimal) || cells.is_all_packed() ? cells.heading().notation
                                                                : Notation::Plain;
}

/// Whole numbers among words are often names, so those need a limit such as ">20" among them.
bool is_meant_as_numbers(const ColumnStatistics& cells, bool has_more) {
  if (cells.numbers() < cells.count(Spelling::Text)) return false;
  if (cells.has(Spelling::Point, Spelling::PointOrGroup))
    return cells.has(Spelling::Text) || has_more;
  return cells.has(Spelling::Text) && is_marked_number(cells[Spelling::Text].text);
}

class InspectedReader final : public BatchReader<TableReader> {
 public:
  InspectedReader(std::unique_ptr<TableReader> reader, StatisticsByColumn statistics,
                  std::string name)
      : reader_(std::move(reader)), table_(reader_->table()), name_(std::move(name)) {
    const bool has_more = sample(statistics);
    for (const auto& [i, cells] : statistics) {
      Column& column = table_.columns[i];
      const Notation notation = angle_notation(cells);
      if (notation != Notation::Plain &&
          (column.unit.empty() || adopt_sexagesimal_unit(column) != Notation::Plain)) {
        notations_[i] = notation;
        column.type = Type::Double;
        column.unit = "deg";
      } else if (is_meant_as_numbers(cells, has_more)) {
        const auto& seen = cells[cells.has(Spelling::Text)    ? Spelling::Text
                                 : cells.has(Spelling::Point) ? Spelling::Point
                                                              : Spelling::PointOrGroup];
        column.stray_text = std::make_shared<StrayText>(
            StrayText{seen.text, fmt::format("row {} of {}", seen.line, name_)});
      }
    }
    if (!notations_.empty()) locate_table(table_);
  }

  const Table& table() const override { return table_; }
  bool truncated() const override { return reader_->truncated(); }
  void want_only(const std::vector<std::size_t>& columns) override { reader_->want_only(columns); }
  const ParquetScan* parquet_scan() const override {
    return notations_.empty() ? reader_->parquet_scan() : nullptr;
  }

  bool next_batch(Batch& batch) override {
    if (!ahead_.empty()) {
      batch = std::move(ahead_.front());
      ahead_.pop_front();
    } else if (failure_) {
      std::rethrow_exception(failure_);
    } else if (!reader_->next_batch(batch)) {
      return false;
    }
    for (const auto& [i, notation] : notations_) batch.columns[i] = in_degrees(batch, i, notation);
    rows_ += batch.rows;
    return true;
  }

 private:
  static constexpr std::size_t sample_rows = 1000;

  /// Returns whether there may be more rows.
  bool sample(StatisticsByColumn& statistics) {
    if (!reader_->rewind()) return read_ahead(statistics);  // A VOTable may come by pipe.
    std::vector<std::size_t> texts;
    for (const auto& entry : statistics) texts.push_back(entry.first);
    reader_->want_only(texts);
    const bool has_more = read_ahead(statistics);
    reader_->rewind();
    ahead_.clear();
    failure_ = nullptr;
    return has_more;
  }

  bool read_ahead(StatisticsByColumn& statistics) {
    try {
      for (std::size_t rows = 0, bytes = 0; rows < sample_rows && bytes < most_row_bytes / 16;) {
        Batch batch;
        if (!reader_->next_batch(batch)) return false;
        for (auto& [i, cells] : statistics) {
          const Array& texts = batch.columns[i];
          if (texts.layout != Array::Layout::Text) continue;
          for (std::size_t k = 0; k < std::min(batch.rows, sample_rows - rows); ++k) {
            if (texts.is_null(k) || trim(texts.text(k)).empty()) continue;
            cells.add(trim(texts.text(k)), rows + k + 1);
          }
        }
        rows += batch.rows;
        bytes += size_in_bytes(batch);
        ahead_.push_back(std::move(batch));
      }
    } catch (const Error&) {
      failure_ = std::current_exception();  // A caller that wants only the columns never meets it.
    }
    return !failure_;
  }

  Array in_degrees(const Batch& batch, std::size_t column, Notation notation) const {
    const Array& texts = batch.columns[column];
    ArrayBuilder angles(Type::Double);
    for (std::size_t i = 0; i < batch.rows; ++i) {
      Value angle;
      if (!texts.is_null(i) && !parse_cell(texts.text(i), Type::Double, notation, angle)) {
        throw Error::in_file(
            "bad-cell"_code, name_, 0,
            fmt::format("in row {}, column {} holds {}, which is no sexagesimal angle",
                        rows_ + i + 1, table_.columns[column].name, quote_cell(texts.text(i))));
      }
      angles.add(angle);
    }
    return angles.finish();
  }

  std::unique_ptr<TableReader> reader_;
  Table table_;
  std::string name_;
  std::map<std::size_t, Notation> notations_;
  std::deque<Batch> ahead_;
  std::exception_ptr failure_;
  std::size_t rows_ = 0;
};

}  // namespace

std::unique_ptr<TableReader> inspect_text_columns(std::unique_ptr<TableReader> reader,
                                                  const std::string& name) {
  const std::vector<Column>& columns = reader->table().columns;
  StatisticsByColumn statistics;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].type == Type::Text && !columns[i].stray_text) statistics.emplace(i, columns[i]);
  }
  if (statistics.empty()) return reader;
  return std::make_unique<InspectedReader>(std::move(reader), std::move(statistics), name);
}

}  // namespace adql
