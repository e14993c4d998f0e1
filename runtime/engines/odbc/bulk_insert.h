#pragma once

#include <string>

#include "adql/runtime/rows/rows.h"
#include "runtime/engines/odbc/handles.h"

namespace adql::odbc {

/// Inserts the rows into the table that SQL calls `name`, as arrays of parameters: a block of
/// rows to each statement. Throws Error for a value that would not be stored as it is.
void bulk_insert(const NewStatement& new_statement, const std::string& name, const Table& table,
                 RowReader& rows, bool stores_infinity);

}  // namespace adql::odbc
