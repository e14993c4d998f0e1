#pragma once

#include <cmath>
#include <functional>

#include "compiler/bound/tree.h"

namespace adql::tiles {

/// Holds all the values of something, NULL apart. By default it holds any number, and with `low`
/// above `high` none.
struct Interval {
  double low = -HUGE_VAL;
  double high = HUGE_VAL;

  bool meets(const Interval& other) const { return low <= other.high && other.low <= high; }
};

using ColumnIntervals = std::function<Interval(bound::ColumnId)>;

/// No value of the expression is greater, nor is 0. It is infinite if no bound can be found.
double upper_bound(const bound::ExprPtr& expr, const ColumnIntervals& columns);

}  // namespace adql::tiles
