#pragma once

#include "dialects/rewrites/rewriting.h"

// These give one node, whose operands are done already, the meaning that it has in ADQL. Each
// Function in what they return names a template.

namespace adql::bound {

/// Operators, and the functions that keep an integer exact. Null for any other node.
ExprPtr lower_arithmetic(const Rewriting& rewriting, const ExprPtr& expr);
ExprPtr lower_maths(const Rewriting& rewriting, const ExprPtr& call);
ExprPtr lower_times(const Dialect& dialect, const ExprPtr& call);
ExprPtr lower_cast(const Rewriting& rewriting, const ExprPtr& cast);
/// LIKE, ILIKE and the text functions. Null for any other node.
ExprPtr lower_text(const Rewriting& rewriting, const ExprPtr& expr);

/// For an engine that holds integers from 2^63 up as blobs: their literals, and their use as
/// numbers.
ExprPtr with_huge_as_blobs(const ExprPtr& expr);

/// The engine's own CAST. An integer type that it cannot name is its BIGINT.
ExprPtr plain_cast(const Dialect& dialect, const ExprPtr& value, Type type);
/// A 64-bit form of an integer, or of a number that may be one.
ExprPtr widened(const Rewriting& rewriting, const ExprPtr& value);
/// The nearest whole number, with ties away from zero.
ExprPtr nearest_whole(const ExprPtr& value);
/// An error on overflow, where the engine would give infinity.
ExprPtr checked_double(const Dialect& dialect, const ExprPtr& value);

}  // namespace adql::bound
