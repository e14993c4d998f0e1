#pragma once

#include "compiler/bound/tree.h"
#include "compiler/geometry/sphere.h"

namespace adql::geometry {

/// ivo_healpix_index(order, lon, lat), whose operands are lowered, as plain arithmetic: the number
/// of the position's HEALPix cell in the NESTED scheme. Throws Error for a constant order that is
/// not from 0 to 29; otherwise what is out of range gives NULL.
bound::ExprPtr healpix_index(const bound::ExprPtr& call);

/// The centre of such a cell, with the same errors. A number that no cell has gives NULLs.
Position healpix_centre(const bound::ExprPtr& order, const bound::ExprPtr& index,
                        SourceRange range);

}  // namespace adql::geometry
