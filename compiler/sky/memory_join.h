#pragma once

#include "compiler/sky/parts.h"

// In the embedded SQLite, a positional join builds an index in memory and probes it:
//
//   b.rowid IN (SELECT found FROM sky_near((SELECT sky_index(rowid, ra, dec, 0) FROM b), a.ra,
//   a.dec, r))

namespace adql::sky {

/// It is a stored table, so it need not be made one.
bool has_row_numbers(const Part& part);

/// A condition on `found`, which may be rewritten, that each pair within the bound passes; or a
/// null pointer. `bound.first` is the driving side's place.
ExprPtr join_in_memory(Part& driving, Part& found, const DistanceBound& bound);

}  // namespace adql::sky
