#pragma once

#include "adql/runtime/run.h"

namespace adql {

/// The whole path of the folder of Parquet files that a destination such as `pairs/` names; empty
/// for any other. Throws Error if something is there already.
std::string new_folder_of(const Destination& destination);

/// Puts the rows in a file, a folder, a POST or a new table of a database, whole or not at all.
/// Throws Error.
void send_to_destination(RowReader& rows, const Destination& destination, const Executor& executor,
                         const Cancellation& cancellation);

}  // namespace adql
