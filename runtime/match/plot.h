#pragma once

#include <string>

#include "runtime/match/summary.h"

namespace adql::two_tables {

/// An SVG picture of the pairs: a histogram of their separations, beside their offsets on the sky.
std::string plot_pairs(const MatchSummary& summary);

}  // namespace adql::two_tables
