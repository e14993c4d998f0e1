#include "runtime/engines/node/protocol.h"

#include <fmt/core.h>

#include "runtime/engines/cells.h"
#include "runtime/io/http/client.h"

namespace adql::node {
namespace {

class ShippedRows final : public RowReader {
 public:
  ShippedRows(std::unique_ptr<RowReader> rows, std::vector<Column> columns)
      : rows_(std::move(rows)), table_{.columns = std::move(columns)} {}

  const Table& table() const override { return table_; }

  bool next(Row& row) override {
    if (!rows_->next(row)) return false;
    for (std::size_t i = 0; i < row.size(); ++i) conform(row[i], table_.columns[i]);
    return true;
  }

 private:
  std::unique_ptr<RowReader> rows_;
  Table table_;
};

}  // namespace

TableFormat table_format(TransferFormat format) {
  switch (format) {
    case TransferFormat::Votable: return TableFormat::VoTable;
    case TransferFormat::Csv: return TableFormat::Csv;
    case TransferFormat::Fits: return TableFormat::Fits;
    default: return TableFormat::VoTableBinary;
  }
}

std::unique_ptr<RowReader> read_shipped_rows(std::unique_ptr<ByteSource> bytes,
                                             const std::string& name,
                                             const std::vector<Column>& columns,
                                             std::optional<std::uint64_t> most_bytes) {
  auto rows = open_table(std::move(bytes), name, {.columns = columns, .most_bytes = most_bytes});
  if (rows->table().columns.size() != columns.size()) {
    throw Error("plan-columns"_code, fmt::format("{} has {} columns, but its plan lists {}", name,
                                                 rows->table().columns.size(), columns.size()));
  }
  return std::make_unique<ShippedRows>(std::move(rows), columns);
}

std::string peer_name(const std::string& url) {
  std::string name = displayed_url(url);
  if (name.ends_with('/')) name.pop_back();
  return name;
}

}  // namespace adql::node
