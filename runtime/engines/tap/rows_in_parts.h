#pragma once

#include "runtime/engines/tap/client.h"

namespace adql::tap {

/// The rows of a query, in as many parts as the service's limits make necessary. The first part is
/// fetched at once. The client and the cancellation must outlive the reader.
std::unique_ptr<RowReader> rows_in_parts(QueryClient& client, const std::string& statement,
                                         const std::vector<Column>& columns,
                                         const Cancellation& cancellation);

}  // namespace adql::tap
