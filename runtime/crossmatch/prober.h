#pragma once

#include <functional>
#include <string>

#include "adql/runtime/run.h"
#include "plan/tiles/workflow.h"

namespace adql::crossmatch {

/// Answers the planner of a crossmatch from the executor's sources.
class SourceProber final : public tiles::InputProber {
 public:
  using Plan = std::function<ExecPlan(const std::string& adql)>;

  /// The arguments must outlive it.
  SourceProber(Executor& executor, Plan plan, const Cancellation& cancellation, Report& report);

  std::vector<Row> rows(const std::string& adql) override;
  tiles::InputPass read_through(const std::string& adql, const CrossmatchInput& input) override;
  std::optional<tiles::TablePartitions> partitions_of(const Table& table) override;
  tiles::TileSizes tile_sizes_for(double rows, std::size_t columns) const override;

 private:
  Executor& executor_;
  const Resources& resources_;
  Plan plan_;
  const Cancellation& cancellation_;
  Report& report_;
};

}  // namespace adql::crossmatch
