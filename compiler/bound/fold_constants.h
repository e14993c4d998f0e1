#pragma once

#include "compiler/bound/tree.h"

namespace adql {

/// Computes what is constant in an expression, with the meanings that the engines are given.
/// What would overflow is left for the engine to report, should a row ever reach it.
bound::ExprPtr fold(const bound::ExprPtr& expr);

/// The same over a whole program, where it also drops conditions that always hold.
/// Returns whether anything changed.
bool fold_constants(bound::Program& program);

}  // namespace adql
