#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <vector>

#include "compiler/bound/walk.h"

namespace adql::match {

/// A block's FROM and WHERE, taken apart so that tables can be reordered or taken out.
struct JoinList {
  /// Joined by inner joins. Each is a table, a subquery, or a join that must stay as it is.
  bound::Relations units;
  /// LEFT JOINs, whose right sides and conditions come after all the units.
  bound::Relations left_joins;
  bound::Exprs conditions;  ///< From WHERE and the inner joins.
  /// Unqualified columns that, with no schema, may belong to any table.
  bound::ColumnIds loose_columns;
};

JoinList list_joins(const bound::Query& query);
/// Joins the units in their order, each condition at the first join that has its columns.
void assemble_joins(const JoinList& joins, bound::Query& query);

/// Tells which of a list of relations an expression reads.
class Owners {
 public:
  /// Stands for any column that none of the relations provides.
  static constexpr int outside = -1;
  using Set = std::set<int>;

  explicit Owners(const bound::Relations& relations);

  Set of(const bound::ColumnSet& columns) const;
  Set of(const bound::ExprPtr& expr) const { return of(bound::free_columns(expr)); }

 private:
  std::map<bound::ColumnId, int> owners_;
};

/// A guess at a relation's rows, once the conditions on it alone have been applied.
double estimate_rows(const bound::Program& program, const bound::RelationPtr& relation,
                     const bound::Exprs& conditions);

}  // namespace adql::match
