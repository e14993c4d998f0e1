#pragma once

#include "adql/runtime/rows/rows.h"
#include "base/json.h"

namespace adql::serve {

/// What the page shows of a result: its first `rows` as text, the `count` of those that were read,
/// whether there are `more`, and a sample of their positions as `sky`.
Json preview_of(RowReader& rows);

}  // namespace adql::serve
