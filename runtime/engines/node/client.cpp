#include "runtime/engines/node/client.h"

#include <fmt/core.h>

#include "adql/plan/exec_plan.h"
#include "base/text.h"
#include "runtime/engines/node/protocol.h"
#include "runtime/tables/common/cells.h"
#include "schema/tableset.h"

namespace adql {
namespace {

[[noreturn]] void throw_node_failure(const std::string& url, std::string_view problem) {
  throw EngineError("node-failed"_code,
                    fmt::format("the node {} failed: {}", displayed_url(url), problem));
}

/// What is wrong with the plan or its data is an Error, since no replica would do better.
[[noreturn]] void throw_refusal(const std::string& url, HttpReply& reply) {
  const std::string code = reply.header(node::error_header);
  if (code.empty() || !reply.header("Content-Type").starts_with("text/plain")) {
    throw_node_failure(url, fmt::format("HTTP status {}; it may be no node", reply.status()));
  }
  const Diagnostic diagnostic{.code = code, .message = std::string(trim(read_bytes(reply, 4000)))};
  if (reply.status() == 400) throw Error(diagnostic);
  throw EngineError(diagnostic);
}

}  // namespace

RemoteNode::RemoteNode(std::string url, const Cancellation& cancellation) : base_(std::move(url)) {
  if (base_.ends_with('/')) base_.pop_back();
  const XmlElement meta = describe("/meta?tables=none", cancellation);
  dialect_ = meta.get("dialect");
  for (const XmlElement* peer : meta.all("peer")) peers_.insert(peer->get("url"));
}

bool RemoteNode::may_contact(const std::string& url) const {
  return peers_.contains(node::peer_name(url));
}

Catalog RemoteNode::catalog(const Cancellation& cancellation) {
  const XmlElement meta = describe("/meta", cancellation);
  const XmlElement* tables = meta.child("tableset");
  if (tables == nullptr) throw_node_failure(base_, "it lists no tables");
  return tableset_from_xml(*tables);
}

std::unique_ptr<RowReader> RemoteNode::run(
    const ExecPlan& plan, const std::map<std::string, std::shared_ptr<DiskFile>>& parts,
    const Cancellation& cancellation, Report& report) const {
  const auto xml = DiskFile::temporary();
  xml->append(plan_to_request(plan));
  // A node is silent until it has all its rows, and has a time limit of its own.
  HttpRequest request{.uploads = {{node::plan_part, "application/xml", xml->path()}},
                      .patience = std::chrono::hours(24)};
  for (const auto& [name, file] : parts) {
    request.uploads.push_back({name, "application/octet-stream", file->path()});
  }
  auto reply = send("/plan", std::move(request), cancellation);

  if (const auto rows = parse_integer(reply->header(node::shipped_header)); rows > 0) {
    report.add_remote_rows(fmt::format("inputs of {} at {}", plan.name, node_label(plan.node)),
                           rows.value_or(0));
  }
  if (const std::string warnings = reply->header(node::warnings_header); !warnings.empty()) {
    report.warn("node-warning"_code,
                fmt::format("at {}: {}", node_label(plan.node), percent_decode(warnings)));
  }
  return node::read_shipped_rows(std::move(reply), displayed_url(base_), plan.columns);
}

std::unique_ptr<HttpReply> RemoteNode::send(const std::string& path, HttpRequest request,
                                            const Cancellation& cancellation) const {
  request.url = base_ + path;
  request.follow_redirects = false;
  request.on_wait = [&cancellation] { cancellation.check(); };
  auto reply = send_request(request);
  if (reply->status() != 200) throw_refusal(base_, *reply);
  return reply;
}

XmlElement RemoteNode::describe(const std::string& path, const Cancellation& cancellation) const {
  const std::string text = read_bytes(*send(path, {}, cancellation), most_xml_bytes + 1);
  try {
    XmlElement meta = parse_xml(text, displayed_url(base_));
    if (meta.name == "node" && meta.get("version") == node::protocol_version) return meta;
  } catch (const Error& error) {
    // A reply that is not our XML means that this is not a node.
    if (error.diagnostic().code == "xml-too-large") throw_node_failure(base_, error.what());
  }
  throw_node_failure(
      base_, fmt::format("it does not speak version {} of the protocol", node::protocol_version));
}

void RemoteNode::refuse_sql() const {
  throw_node_failure(base_, "it takes plans, not SQL");
}

}  // namespace adql
