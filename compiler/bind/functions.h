#pragma once

#include <string>

#include "compiler/bind/binder.h"

// The rules that the table in functions.cpp is made of. Each checks and converts the arguments of
// a call, whose count is already known to be right, and builds the bound expression.

namespace adql::binding {

struct Call {
  std::string name;  ///< In the bound tree.
  Exprs args;
  const Node& node;
};

// function_rules.cpp
ExprPtr of_doubles(Binder& binder, Call call);
/// Integers stay exact.
ExprPtr of_numbers(Binder& binder, Call call);
ExprPtr of_one_type(Binder& binder, Call call);
ExprPtr text_of_text(Binder& binder, Call call);
ExprPtr integer_of_text(Binder& binder, Call call);
ExprPtr concatenation(Binder& binder, Call call);
ExprPtr substring(Binder& binder, Call call);
ExprPtr index_of(Binder& binder, Call call);
ExprPtr rounding(Binder& binder, Call call);
ExprPtr pi(Binder& binder, Call call);
ExprPtr random_draw(Binder& binder, Call call);
ExprPtr in_unit(Binder& binder, Call call);
ExprPtr no_case_match(Binder& binder, Call call);
ExprPtr interval_overlaps(Binder& binder, Call call);

// aggregates.cpp
/// Checks that an aggregate may stand here, and builds it.
ExprPtr make_aggregate(Binder& binder, Call call, Type type);
ExprPtr count(Binder& binder, Call call);
ExprPtr sum(Binder& binder, Call call);
ExprPtr statistic(Binder& binder, Call call);
ExprPtr extreme(Binder& binder, Call call);
ExprPtr string_aggregate(Binder& binder, Call call);

// shapes.cpp
ExprPtr point(Binder& binder, Call call);
ExprPtr circle(Binder& binder, Call call);
ExprPtr box(Binder& binder, Call call);
ExprPtr polygon(Binder& binder, Call call);
ExprPtr region_literal(Binder& binder, Call call);
ExprPtr distance(Binder& binder, Call call);
/// ivo_healpix_index(order, lon, lat), whichever way the position was given.
ExprPtr healpix_cell(Binder& binder, Call call);
/// CONTAINS, INTERSECTS, AREA, CENTROID, COORD1, COORD2 and COORDSYS.
ExprPtr of_shapes(Binder& binder, Call call);

}  // namespace adql::binding
