#pragma once

#include "compiler/bound/tree.h"

namespace adql::geometry {

/// ivo_healpix_index(order, lon, lat), whose operands are lowered, as plain arithmetic: the number
/// of the position's HEALPix cell in the NESTED scheme. Throws Error for a constant order that is
/// not from 0 to 29; otherwise what is out of range gives NULL.
bound::ExprPtr healpix_index(const bound::ExprPtr& call);

}  // namespace adql::geometry
