#include "runtime/watch/session_pool.h"

#include <utility>
#include "runtime/engines/registry/drivers.h"

namespace adql::watch {
namespace {

class CountedDownRows : public RowReader {
 public:
  CountedDownRows(std::unique_ptr<RowReader> rows, int& unfinished)
      : rows_(std::move(rows)), unfinished_(&unfinished) {}

  const Table& table() const override { return rows_->table(); }
  bool next(Row& row) override {
    if (rows_->next(row)) return true;
    if (unfinished_ != nullptr) --*std::exchange(unfinished_, nullptr);
    return false;
  }

 private:
  std::unique_ptr<RowReader> rows_;
  int* unfinished_;
};

}  // namespace

/// A session goes back to the pool only if all that was begun in it has finished.
class SessionPool::Loan : public Engine {
 public:
  Loan(SessionPool& pool, std::string url, std::unique_ptr<Engine> engine)
      : pool_(pool), url_(std::move(url)), engine_(std::move(engine)) {}

  ~Loan() override {
    const std::lock_guard lock(pool_.mutex_);
    if (unfinished_ == 0) pool_.idle_.emplace(url_, std::move(engine_));
  }

  std::string dialect() const override { return engine_->dialect(); }
  void state_limits(PlanNode& node) const override { engine_->state_limits(node); }
  void unload(const Table& table) noexcept override { engine_->unload(table); }

  Catalog catalog(const Cancellation& cancellation) override {
    ++unfinished_;
    Catalog catalog = engine_->catalog(cancellation);
    --unfinished_;
    return catalog;
  }

  void load(const Table& table, RowReader& rows, const Cancellation& cancellation) override {
    ++unfinished_;
    engine_->load(table, rows, cancellation);
    --unfinished_;
  }

  void execute(const std::string& statement, const Cancellation& cancellation) override {
    ++unfinished_;
    engine_->execute(statement, cancellation);
    --unfinished_;
  }

  std::unique_ptr<RowReader> query(const std::string& statement, const std::vector<Column>& columns,
                                   const Cancellation& cancellation) override {
    ++unfinished_;
    return std::make_unique<CountedDownRows>(engine_->query(statement, columns, cancellation),
                                             unfinished_);
  }

 private:
  SessionPool& pool_;
  std::string url_;
  std::unique_ptr<Engine> engine_;
  int unfinished_ = 0;
};

std::unique_ptr<Engine> SessionPool::connect(const std::string& url,
                                             const Cancellation& cancellation) {
  if (!is_database_server(url)) return adql::connect(url, cancellation);
  std::unique_lock lock(mutex_);
  auto kept = idle_.extract(url);
  lock.unlock();
  return std::make_unique<Loan>(*this, url,
                                kept ? std::move(kept.mapped()) : adql::connect(url, cancellation));
}

bool is_database_server(const std::string& url) {
  return Endpoint(url).kind == Endpoint::Kind::DatabaseServer;
}

}  // namespace adql::watch
