#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "runtime/engines/node/client.h"
#include "runtime/executor/attempt.h"

namespace adql {

/// A sub-plan as it is sent to a node. The node fetches the rows of each child node that it may
/// contact. Other children, and the user's own files, are run here, and their rows go with the
/// plan.
class Shipment {
 public:
  using RunChild = std::function<Spool(const ExecPlan&, const Cancellation&)>;

  Shipment(const StepContext& context, const RemoteNode& node, bool with_destination,
           const RunChild& run_child);

  const ExecPlan& plan() const { return plan_; }
  const std::map<std::string, std::shared_ptr<DiskFile>>& parts() const { return parts_; }

 private:
  /// `node` is null if we cannot ask it whom it may contact.
  void prepare(ExecPlan& plan, const RemoteNode* node);
  void prepare_child(ExecPlan& child);

  StepContext context_;
  ExecPlan plan_;
  /// The nodes from the root to the plan being prepared. A log is kept only if all may contact it.
  std::vector<const RemoteNode*> route_;
  std::vector<ExecPlan*> run_here_;
  std::map<std::string, std::shared_ptr<DiskFile>> parts_;
};

}  // namespace adql
