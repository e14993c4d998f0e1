#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "adql/runtime/tables/tables.h"

namespace adql {

/// Rows in memory, read as those of a file are.
class ListedRows : public TableReader {
 public:
  ListedRows(Table table, std::shared_ptr<const std::vector<Row>> rows)
      : table_(std::move(table)), rows_(std::move(rows)) {}

  const Table& table() const override { return table_; }
  void want_only(const std::vector<std::size_t>& /*columns*/) override {}
  bool next(Row& row) override {
    if (next_ == rows_->size()) return false;
    row = (*rows_)[next_++];
    return true;
  }

 private:
  Table table_;
  std::shared_ptr<const std::vector<Row>> rows_;
  std::size_t next_ = 0;
};

}  // namespace adql
