#pragma once

#include <vector>

#include "adql/dialects/translate.h"

namespace adql {

/// Makes a script create a temporary table of these rows first, and drop it last. A service is sent
/// the table beside the query, so there the rows are only shown, in a comment.
void add_literal_table(Translation& script, const Table& table, const std::vector<Row>& rows,
                       const Dialect& dialect);

}  // namespace adql
