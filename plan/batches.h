#pragma once

#include <set>
#include <vector>

#include "plan/exec_plan.h"

// To run a plan that has `batching`: take its child's rows `batching->size` at a time, run
// batch_statements() for each lot, and pass on the rows that a BatchFilter admits. With no child
// rows there is no batch, and no result row.

namespace adql {

/// The plan's query, narrowed to these cones or keys. Throws Error.
Statements batch_statements(const ExecPlan& plan, const std::vector<Row>& rows);

/// Cones of different batches may overlap, and then both batches give the rows that they share.
class BatchFilter {
 public:
  /// False if an earlier batch gave this row. Equal rows of one batch are all admitted.
  bool admit(const Row& row);
  void finish_batch();

 private:
  std::set<Row> earlier_;
  std::set<Row> current_;
};

}  // namespace adql
