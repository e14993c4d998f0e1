#include "adql/runtime/engines/engine.h"

#include <utility>

#include "runtime/engines/database.h"

namespace adql {
namespace {

class ScriptReader : public RowReader {
 public:
  ScriptReader(Engine& engine, std::vector<std::string> cleanup)
      : engine_(engine), cleanup_(std::move(cleanup)) {}

  ~ScriptReader() override {
    rows_.reset();
    for (const std::string& statement : cleanup_) clean_up(engine_, statement);
    engine_.end_script();
  }

  void start(const Statements& statements, const std::vector<Column>& columns,
             const Cancellation& cancellation) {
    for (const std::string& statement : statements.setup) engine_.execute(statement, cancellation);
    rows_ = engine_.query(statements.query, columns, cancellation);
  }

  const Table& table() const override { return rows_->table(); }
  bool next(Row& row) override { return rows_->next(row); }
  bool next_batch(Batch& batch) override { return rows_->next_batch(batch); }

 private:
  Engine& engine_;
  std::vector<std::string> cleanup_;
  std::unique_ptr<RowReader> rows_;
};

}  // namespace

std::unique_ptr<RowReader> run_statements(Engine& engine, const Statements& statements,
                                          const std::vector<Column>& columns,
                                          const Cancellation& cancellation) {
  auto reader = std::make_unique<ScriptReader>(engine, statements.cleanup);
  reader->start(statements, columns, cancellation);
  return reader;
}

}  // namespace adql
