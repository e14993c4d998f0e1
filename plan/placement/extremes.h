#pragma once

#include "plan/placement/placed_relation.h"

namespace adql::planning {

/// Upper bounds that hold for every row of a relation, such as its greatest error. They are built
/// from the MAX of plain arithmetic, which any service can compute, and all in one scan.
class Extremes {
 public:
  Extremes(bound::Program& program, const PlacedRelation& placed);

  /// At least `value`, whichever row of the relation it is computed for. It may still read other
  /// tables. Null if no bound can be found.
  bound::ExprPtr greatest(const bound::ExprPtr& value) { return bound_on(value, false); }

  /// The one row that those bounds read, and its columns; null if they read none.
  bound::QueryPtr query() const;
  const bound::ColumnIds& columns() const { return columns_; }

 private:
  bound::ExprPtr bound_on(const bound::ExprPtr& value, bool of_magnitude);
  bound::ExprPtr bound_by_operands(const bound::ExprPtr& value, bool of_magnitude);
  bound::ExprPtr max_of(const bound::ExprPtr& value);

  bound::Program& program_;
  bound::Query maxima_;
  bound::ColumnSet own_;
  bound::ColumnIds columns_;
};

}  // namespace adql::planning
