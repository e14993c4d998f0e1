#pragma once

#include <functional>
#include <utility>

#include "compiler/bound/walk.h"

namespace adql::bound {

/// Finds the columns whose being NULL makes a value NULL, or keeps a condition from being true. It
/// may miss some.
class NullRejection {
 public:
  /// `column_read` gives the column that an expression reads, or None. Only those are looked for.
  explicit NullRejection(std::function<ColumnId(const ExprPtr&)> column_read)
      : column_read_(std::move(column_read)) {}

  const ColumnSet& of(const ExprPtr& expr);

 private:
  void add(const ExprPtr& expr, ColumnSet& found);
  void add_own(const ExprPtr& expr, ColumnSet& found);
  ColumnSet in_every_branch(const ExprPtr& choice);

  std::function<ColumnId(const ExprPtr&)> column_read_;
  pool::map<ExprPtr, ColumnSet> found_;
};

}  // namespace adql::bound
