#pragma once

#include "plan/placement/workspace.h"

// Cardinality estimation. A wrong estimate can make a plan slow, but never changes its answer.

namespace adql::planning {

/// Fills Workspace::table_sizes anew, from metadata and, if there is a prober, from probes.
void estimate_tables(Workspace& space, const Prober& prober);

Cardinality estimate(const Workspace& space, const bound::QueryPtr& query);
Cardinality estimate(const Workspace& space, const bound::RelationPtr& from,
                     bound::Exprs conditions = {});
/// A join is `linked` if it has a join condition; any other is taken for a cross product.
Cardinality estimate_join(Cardinality left, Cardinality right, bound::JoinKind kind, bool linked);
/// The sizes and the columns of what inner joins join.
using JoinParts = std::vector<std::pair<Cardinality, bound::ColumnSet>>;
Cardinality estimate_joins(JoinParts parts, const bound::Exprs& conditions);

/// True for a column that has a unique index to itself.
bool is_key(const bound::Program& program, const Table& table, const bound::ExprPtr& expr);

}  // namespace adql::planning
