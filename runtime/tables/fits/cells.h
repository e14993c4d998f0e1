#pragma once

#include <vector>

#include "runtime/tables/fits/header.h"

namespace adql::fits {

/// Replaces `cells` with those of one column in `count` rows, of which `first` is counted from 1.
void read_cells(const File& file, const Field& field, LONGLONG first, LONGLONG count,
                std::vector<Value>& cells);

}  // namespace adql::fits
