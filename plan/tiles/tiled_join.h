#pragma once

#include <array>
#include <cstddef>

#include "compiler/bound/tree.h"

namespace adql::tiles {

/// One of the two tables of a join.
struct JoinSide {
  bound::RelationPtr table;
  bound::ExprPtr lon, lat;  ///< Degrees, in a frame that both sides share.
  bound::Exprs filters;     ///< On this table alone; a row that fails them plays no part.
  /// Terms of the join's radius, such as errors, that read only this table. The greatest value of
  /// each adds to the margin.
  bound::Exprs reaches;
};

/// A query that can be answered tile by tile: the result's rows for one row of the first table
/// depend only on the rows of the second that are near it.
struct TiledJoin {
  enum class Kind {
    Inner,    ///< Every pair that passes `conditions`.
    Best,     ///< An inner join with BEST BY.
    Left,     ///< With BEST BY or not.
    Exists,   ///< A semi-join. Like a drop-out, it gives no column of the second table.
    Dropout,  ///< NOT EXISTS.
  };
  Kind kind = Kind::Inner;
  std::array<JoinSide, 2> sides;
  bound::Exprs conditions;  ///< Those that a pair must pass.
  double reach = 0;         ///< Degrees: the constant part of the margin.

  bool keeps_unmatched() const { return kind == Kind::Left || kind == Kind::Dropout; }
  bool gives_pairs() const { return kind < Kind::Exists; }
  /// How many of the sides have their keys in the joined table.
  std::size_t keyed_sides() const { return gives_pairs() ? 2 : 1; }
};

/// Takes apart a program whose constants are folded. Throws Error if it is not such a query.
TiledJoin find_tiled_join(const bound::Program& program);

}  // namespace adql::tiles
