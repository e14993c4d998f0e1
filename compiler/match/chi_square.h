#pragma once

#include "compiler/geometry/scalar.h"

// True matches of n members have chi2 with 2(n - 1) degrees of freedom.

namespace adql::match {

/// The share of true matches whose XMATCH is below `limit`.
double share_kept(int members, double limit);

/// The XMATCH that only the share `lost` of true matches exceed. `lost` is in (0, 1).
double limit_losing(int members, double lost);

/// The chance that a true match has a greater chi2. It is exact up to 31 members, and within 1e-6
/// beyond. No engine overflows or underflows in it.
geometry::Scalar tail_probability(const geometry::Scalar& chi2, const geometry::Scalar& members);

}  // namespace adql::match
