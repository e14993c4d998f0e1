#include "runtime/engines/tap/rows_in_parts.h"

#include <fmt/core.h>

#include "runtime/engines/cells.h"
#include "runtime/engines/tap/parts.h"
#include "runtime/io/pacer.h"

namespace adql::tap {
namespace {

/// The most requests for one result, so that splitting it always ends.
constexpr int most_parts = 10'000;

class TapRows final : public RowReader {
 public:
  TapRows(QueryClient& client, std::string statement, const std::vector<Column>& columns,
          const Cancellation& cancellation)
      : client_(client),
        statement_(std::move(statement)),
        table_{.columns = columns},
        cancellation_(cancellation),
        pacer_(cancellation) {
    fetch_next_part();
  }

  const Table& table() const override { return table_; }

  bool next(Row& row) override {
    pacer_.tick();
    do {
      if (!next_of_parts(row)) return false;
    } while (query_ && rows_read_ <= query_->offset());
    row.resize(table_.columns.size());
    for (std::size_t i = 0; i < row.size(); ++i) conform(row[i], table_.columns[i]);
    return true;
  }

 private:
  /// How many more rows the query's TOP allows, once it has been split.
  std::optional<std::int64_t> rows_wanted() const {
    const std::optional<std::int64_t> last = query_ ? query_->last_row() : std::nullopt;
    return last ? std::optional(*last - rows_read_) : std::nullopt;
  }

  bool next_of_parts(Row& row) {
    if (rows_wanted() == 0) return false;
    while (!rows_->next(row)) {
      if (waiting_.empty()) return false;
      fetch_next_part();
    }
    ++rows_read_;
    return true;
  }

  void fetch_next_part() {
    while (true) {
      const Part part = std::move(waiting_.back());
      waiting_.pop_back();
      const std::string statement =
          query_ ? query_->statement_for(part, rows_wanted()) : statement_;
      const Result result = client_.fetch(statement, table_.columns, cancellation_);
      const std::size_t hidden = query_ ? query_->hidden_columns() : 0;
      rows_ = result.open(hidden == 0 ? table_.columns : std::vector<Column>());
      check_width(table_.columns.size() + hidden);
      if (!result.overflowed || fills_top(statement, result.rows)) return;
      if (++overflows_ > most_parts) {
        throw Error("tap-overflow"_code,
                    fmt::format("the result overflows even in {} parts", most_parts));
      }
      if (!query_ && query_.emplace(statement_, client_.takes_subqueries()).hidden_columns() > 0) {
        waiting_.push_back(part);  // These rows lack the columns to split them by.
        continue;
      }
      const std::vector<Part> parts = query_->split(part, *rows_, result.rows);
      waiting_.insert(waiting_.end(), parts.rbegin(), parts.rend());
    }
  }

  void check_width(std::size_t expected) const {
    const std::size_t width = rows_->table().columns.size();
    if (width == expected) return;
    client_.service().fail(fmt::format("it gave {} columns, not {}", width, expected));
  }

  QueryClient& client_;
  std::string statement_;
  Table table_;
  const Cancellation& cancellation_;
  Pacer pacer_;
  std::optional<SplittableQuery> query_;
  std::vector<Part> waiting_{Part{}};
  int overflows_ = 0;
  std::int64_t rows_read_ = 0;
  std::unique_ptr<RowReader> rows_;
};

}  // namespace

std::unique_ptr<RowReader> rows_in_parts(QueryClient& client, const std::string& statement,
                                         const std::vector<Column>& columns,
                                         const Cancellation& cancellation) {
  return std::make_unique<TapRows>(client, statement, columns, cancellation);
}

}  // namespace adql::tap
