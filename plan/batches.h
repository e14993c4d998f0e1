#pragma once

#include <set>
#include <vector>

#include "adql/plan/exec_plan.h"
#include "plan/bound_query.h"

namespace adql {

/// Runs a plan that has `batching`. Take its child's rows `batching->size` at a time, run the
/// statements that start() gives for each batch, and pass on the rows that admit() accepts. With no
/// child rows there is no batch, and no result row.
class Batches {
 public:
  /// The plan must outlive this. Throws Error.
  explicit Batches(const ExecPlan& plan);

  /// Begins the next batch: gives the plan's query, limited to these cones or keys. Throws Error.
  Statements start(const std::vector<Row>& rows);
  /// False if an earlier batch gave this row, as happens where cones overlap. Equal rows of one
  /// batch are all admitted.
  bool admit(const Row& row);

 private:
  const ExecPlan& plan_;
  BoundQuery query_;
  std::set<Row> earlier_;
  std::set<Row> current_;
};

}  // namespace adql
