#include "runtime/tables/text/text_columns.h"

#include <fmt/core.h>

#include <deque>
#include <exception>
#include <map>
#include <utility>

#include "base/text.h"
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

class InspectedReader final : public TableReader {
 public:
  InspectedReader(std::unique_ptr<TableReader> reader, StatisticsByColumn statistics,
                  std::string name)
      : reader_(std::move(reader)), table_(reader_->table()), name_(std::move(name)) {
    const bool has_more = read_ahead(statistics);
    for (const auto& [i, cells] : statistics) {
      Column& column = table_.columns[i];
      if (const Notation notation = angle_notation(cells);
          notation != Notation::Plain && column.unit.empty()) {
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

  bool next(Row& row) override {
    if (!ahead_.empty()) {
      row = std::move(ahead_.front());
      ahead_.pop_front();
    } else if (failure_) {
      std::rethrow_exception(failure_);
    } else if (!reader_->next(row)) {
      return false;
    }
    ++rows_;
    for (const auto& [i, notation] : notations_) {
      if (is_null(row[i])) continue;
      const std::string text = std::get<std::string>(std::move(row[i]));
      if (parse_cell(text, Type::Double, notation, row[i])) continue;
      throw Error::in_file(
          "bad-cell"_code, name_, 0,
          fmt::format("in row {}, column {} holds {}, which is no sexagesimal angle", rows_,
                      table_.columns[i].name, quote_cell(text)));
    }
    return true;
  }

 private:
  /// Keeps the rows, since a VOTable may come by pipe. Returns whether there may be more.
  bool read_ahead(StatisticsByColumn& statistics) {
    try {
      for (std::size_t bytes = 0; ahead_.size() < 1000 && bytes < most_row_bytes / 16;) {
        Row row;
        if (!reader_->next(row)) return false;
        for (std::size_t i = 0; i < row.size(); ++i) {
          const auto* text = std::get_if<std::string>(&row[i]);
          bytes += sizeof(Value) + (text != nullptr ? text->size() : 0);
          if (text == nullptr || trim(*text).empty() || !statistics.contains(i)) continue;
          statistics.at(i).add(trim(*text), ahead_.size() + 1);
        }
        ahead_.push_back(std::move(row));
      }
    } catch (const Error&) {
      failure_ = std::current_exception();  // A caller that wants only the columns never meets it.
    }
    return !failure_;
  }

  std::unique_ptr<TableReader> reader_;
  Table table_;
  std::string name_;
  std::map<std::size_t, Notation> notations_;
  std::deque<Row> ahead_;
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
