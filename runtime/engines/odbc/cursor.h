#pragma once

#include <memory>

#include "adql/runtime/engines/engine.h"
#include "runtime/engines/odbc/handles.h"

namespace adql::odbc {

/// The rows of a statement that has been executed. They are fetched in blocks, unless a column has
/// no short limit on its length; or has text at all, where the driver only guesses at that limit.
std::unique_ptr<Cursor> cursor_of(std::shared_ptr<Statement> statement,
                                  const std::vector<Column>& columns, bool trusts_lengths);

}  // namespace adql::odbc
