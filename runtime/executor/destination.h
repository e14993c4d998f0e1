#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/executor/executor.h"

namespace adql {

/// The path that a `file:` URL or a plain path names; nothing for any other URL.
std::optional<std::string> local_path(const std::string& url);

/// The statement that makes an empty SQLite table. Unlike CREATE TABLE AS, it marks timestamps,
/// which would otherwise be read back as text.
std::string create_sqlite_table(const std::string& quoted_name, const std::vector<Column>& columns);

/// Puts the rows in a file, a POST or a new table of a database, whole or not at all. Throws Error.
void send_to_destination(RowReader& rows, const Destination& destination, const Executor& executor,
                         const Cancellation& cancellation);

}  // namespace adql
