#pragma once

#include <memory>
#include <string>
#include <vector>

#include "adql/runtime/run.h"
#include "runtime/executor/connection_pool.h"
#include "runtime/rows/spool.h"

// Runs one node of a plan on one replica. Failures are logged, and their messages name the node.

namespace adql {

class Shipment;

struct StepContext {
  Executor& executor;
  const ExecPlan& plan;
  const Cancellation& cancellation;
  Report& report;
};

/// The empty URL is the embedded engine.
std::shared_ptr<Connection> connect_node(const StepContext& context, const std::string& url);

/// A folder of Parquet files for a node's rows, which its engine may be able to write for itself.
struct FolderDelivery {
  std::string path;  ///< Empty if the rows go elsewhere.
  bool is_done = false;
};

/// Loads the node's files and `inputs`, one for each child, and starts its statements. The reader
/// holds the connection, and leaves nothing in it but files that the executor keeps.
std::unique_ptr<RowReader> start_attempt(const StepContext& context,
                                         std::shared_ptr<Connection> connection,
                                         const std::vector<Spool>& inputs,
                                         FolderDelivery& delivery);
/// The same where the engine is a RemoteNode, which does all that itself.
std::unique_ptr<RowReader> start_attempt(const StepContext& context,
                                         std::shared_ptr<Connection> connection,
                                         const Shipment& shipment);

}  // namespace adql
