#include "runtime/tables/memory/memory_table.h"

#include <numeric>

#include "runtime/rows/batches.h"
#include "runtime/tables/common/format.h"
#include "runtime/tables/text/text_columns.h"
#include "schema/type_names.h"

namespace adql {
namespace {

class MemoryReader final : public BatchReader<TableReader> {
 public:
  explicit MemoryReader(MemoryTable source)
      : source_(std::move(source)),
        table_{.columns = source_.columns,
               .row_count = std::reduce(source_.batch_rows.begin(), source_.batch_rows.end())},
        wanted_(all_columns(table_)) {
    for (Column& column : table_.columns) {
      // This knows a column of outlines by its name or its UCD.
      if (column.type == Type::Text && column.array_type.empty())
        set_votable_type(column, {"char", "*"});
    }
    locate_table(table_);
  }

  const Table& table() const override { return table_; }
  void want_only(const std::vector<std::size_t>& columns) override { wanted_ = columns; }

  bool rewind() override {
    next_ = 0;
    wanted_ = all_columns(table_);
    return true;
  }

  bool next_batch(Batch& batch) override {
    if (next_ == source_.batch_rows.size()) return false;
    batch = {source_.batch_rows[next_], std::vector<Array>(table_.columns.size())};
    for (const std::size_t i : wanted_)
      batch.columns[i] = without_nans(source_.cells(next_, i), batch.rows);
    ++next_;
    return true;
  }

 private:
  MemoryTable source_;
  Table table_;
  std::vector<std::size_t> wanted_;
  std::size_t next_ = 0;
};

}  // namespace

std::unique_ptr<TableReader> open_memory_table(MemoryTable table, const std::string& name) {
  if (table.columns.empty())
    throw Error::in_file("bad-table"_code, name, 0, "the table has no columns");
  return inspect_text_columns(std::make_unique<MemoryReader>(std::move(table)), name);
}

}  // namespace adql
