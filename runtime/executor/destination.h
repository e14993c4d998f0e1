#pragma once

#include "adql/runtime/run.h"

namespace adql {

/// Puts the rows in a file, a POST or a new table of a database, whole or not at all. Throws Error.
void send_to_destination(RowReader& rows, const Destination& destination, const Executor& executor,
                         const Cancellation& cancellation);

}  // namespace adql
