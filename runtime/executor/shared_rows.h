#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "adql/plan/exec_plan.h"
#include "runtime/rows/spool.h"

namespace adql {

/// The rows of one run's shared plans. Safe from many threads.
class SharedRows {
 public:
  /// What `make` gives, unless a copy of this plan has been run already.
  Spool rows_of(const ExecPlan& plan, const std::function<Spool()>& make) {
    if (!plan.shared) return make();
    std::unique_lock finding(mutex_);
    // A copy that someone has edited is a copy no more.
    Entry& entry = entries_[{*plan.shared, plan.adql}];
    finding.unlock();
    const std::lock_guard making(entry.mutex);
    if (!entry.rows) entry.rows = make();
    return *entry.rows;
  }

 private:
  struct Entry {
    std::mutex mutex;
    std::optional<Spool> rows;
  };

  std::mutex mutex_;
  std::map<std::pair<std::int64_t, std::string>, Entry> entries_;
};

}  // namespace adql
