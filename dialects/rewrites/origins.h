#pragma once

#include "compiler/bound/walk.h"

namespace adql::bound {

/// Where the columns of a program come from. Subqueries that pass a column along pass these on.
struct ColumnOrigins {
  ColumnSet stored;   ///< A table's own.
  ColumnSet wide;     ///< A lowering cast them to BIGINT, so they have 64 bits.
  ColumnSet guessed;  ///< No schema describes them, so their type is only what their use showed.
  ColumnSet sums;     ///< Numbers of unknown type that were computed with SUM.
  ColumnSet blank_ended;  ///< Text for which may_end_in_blank() holds.
  ColumnSet quotients;    ///< Numbers of unknown type that were computed with a division.
};

ColumnOrigins trace_columns(const Program& program);
/// Whether text may end in a blank even if no stored text does.
bool may_end_in_blank(const ExprPtr& text, const ColumnOrigins& origins);

}  // namespace adql::bound
