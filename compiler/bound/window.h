#pragma once

#include <optional>
#include <string>

#include "compiler/bound/tree.h"

namespace adql::bound {

/// An Op::Window, taken apart.
struct WindowCall {
  FunctionId function;
  Type type = Type::BigInt;
  Exprs arguments;
  Exprs partition;
  pool::vector<SortKey> order;
  std::optional<Window::Frame> frame;
  SourceRange range;

  ExprPtr expr() const;
  /// Another function over the same rows.
  ExprPtr with(FunctionId other, Type result, Exprs operands) const;
};

WindowCall window_call(const Expr& window);
/// As SQL and ADQL both write it.
std::string frame_clause(const Window::Frame& frame);

/// ROW_NUMBER, with each key ascending and its NULLs last.
ExprPtr row_number(Exprs partition, const Exprs& order);
/// A number for each row, in no particular order. Unless it is stored in a temporary table, a row
/// may get another number each time that it is read.
ExprPtr row_counter();

}  // namespace adql::bound
