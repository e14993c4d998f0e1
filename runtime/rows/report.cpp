#include <algorithm>
#include <utility>

#include "adql/runtime/rows/rows.h"

namespace adql {

Report::Timer::Timer(Report& report, std::string name, bool shipped, std::int64_t total,
                     std::string_view unit)
    : report_(report) {
  const std::lock_guard lock(report.mutex_);
  record_ = &report.records_.emplace_back();
  record_->name = std::move(name);
  record_->shipped = shipped;
  record_->total = total;
  record_->unit = unit;
}

Report::Timer::~Timer() {
  const std::lock_guard lock(report_.mutex_);
  record_->end = Clock::now();
  record_->share_done = nullptr;
}

void Report::Timer::follow(std::function<std::optional<double>()> share_done) {
  const std::lock_guard lock(report_.mutex_);
  record_->share_done = std::move(share_done);
}

void Report::add_remote_rows(std::string name, std::int64_t rows) {
  const std::lock_guard lock(mutex_);
  Record& record = records_.emplace_back();
  record.name = std::move(name);
  record.shipped = record.remote = true;
  record.rows = rows;
  record.end = record.start;
}

void Report::warn(Code code, std::string message, std::string hint) {
  const std::lock_guard lock(mutex_);
  warnings_.warning(code, {}, std::move(message), std::move(hint));
}

void Report::mark_partial(Code code, std::string reason) {
  partial_ = true;
  warn(code, std::move(reason));
}

std::vector<Report::Step> Report::steps() const {
  const std::lock_guard lock(mutex_);
  std::vector<Step> steps;
  for (const Record& record : records_) {
    const std::chrono::duration<double> time = record.end.value_or(Clock::now()) - record.start;
    steps.push_back({record.name, record.rows, time.count(), record.shipped, record.end.has_value(),
                     record.remote, record.total, record.unit});
    Step& step = steps.back();
    if (record.share_done) step.share_done = record.share_done();
    if (step.total > 0)
      step.share_done = static_cast<double>(step.rows) / static_cast<double>(step.total);
  }
  return steps;
}

std::int64_t Report::rows_shipped() const {
  std::int64_t rows = 0;
  for (const Step& step : steps()) rows += step.shipped ? step.rows : 0;
  return rows;
}

std::int64_t Report::rows_received() const {
  std::int64_t rows = 0;
  for (const Step& step : steps()) rows += step.shipped && !step.remote ? step.rows : 0;
  return rows;
}

Diagnostics Report::warnings(const Diagnostics& shown) const {
  const std::lock_guard lock(mutex_);
  Diagnostics fresh;
  for (const Diagnostic& warning : warnings_) {
    if (std::ranges::count(shown, warning.message, &Diagnostic::message) == 0) fresh.add(warning);
  }
  return fresh;
}

}  // namespace adql
