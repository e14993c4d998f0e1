#pragma once

#include <optional>
#include <string>

#include "runtime/executor/executor.h"

namespace adql {

/// The path that a `file:` URL or a plain path names; nothing for any other URL.
std::optional<std::string> local_path(const std::string& url);

/// Puts the rows in a file, a POST or a new table of a database, whole or not at all. Throws Error.
void send_to_destination(RowReader& rows, const Destination& destination, const Executor& executor,
                         const Cancellation& cancellation);

}  // namespace adql
