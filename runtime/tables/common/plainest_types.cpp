#include "runtime/tables/common/plainest_types.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/number_range.h"
#include "runtime/rows/spool.h"

namespace adql {
namespace {

class PlainestTypeWriter final : public TableWriter {
 public:
  PlainestTypeWriter(Table table, std::function<std::unique_ptr<TableWriter>(const Table&)> open)
      : table_(std::move(table)),
        open_(std::move(open)),
        rows_(table_, 1),
        ranges_(table_.columns.size()) {}

  void write(const Row& row) override {
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (may_be_huge(table_.columns[i].type)) ranges_[i].add(row[i]);
    }
    rows_.add(0, row);
  }

  void mark_truncated() override { is_truncated_ = true; }
  bool finish_with_error(std::string_view message) override {
    return open_(table_)->finish_with_error(message);
  }

  void finish() override {
    for (std::size_t i = 0; i < ranges_.size(); ++i) {
      Type& type = table_.columns[i].type;
      type = ranges_[i].plainest(type);
    }
    const std::unique_ptr<TableWriter> writer = open_(table_);
    const std::unique_ptr<RowReader> rows = rows_.take(0).read();
    for (Row row; rows->next(row);) {
      for (std::size_t i = 0; i < row.size(); ++i)
        row[i] = as_plainest(row[i], table_.columns[i].type);
      writer->write(row);
    }
    if (is_truncated_) writer->mark_truncated();
    writer->finish();
  }

 private:
  Table table_;
  std::function<std::unique_ptr<TableWriter>(const Table&)> open_;
  SpoolSorter rows_;
  std::vector<NumberRange> ranges_;
  bool is_truncated_ = false;
};

}  // namespace

std::unique_ptr<TableWriter> with_plainest_types(
    Table table, std::function<std::unique_ptr<TableWriter>(const Table&)> open) {
  if (std::ranges::none_of(table.columns, may_be_huge, &Column::type)) return open(table);
  return std::make_unique<PlainestTypeWriter>(std::move(table), std::move(open));
}

}  // namespace adql
