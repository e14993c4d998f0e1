#pragma once

#include <memory>
#include <string>
#include <vector>

#include "adql/plan/exec_plan.h"
#include "adql/runtime/rows/rows.h"
#include "adql/runtime/tables/tables.h"
#include "plan/endpoint.h"

// What a node and its callers agree on. docs/serve.md describes it.

namespace adql::node {

constexpr const char* protocol_version = "1";

/// The form's part that holds the plan.
constexpr const char* plan_part = "plan";
/// A child plan whose only file is `param:NAME` stands for the rows in the form's part NAME.
constexpr std::string_view part_prefix = "param:";

constexpr const char* error_header = "Adqlc-Error";
/// The rows that left other nodes on the way to this result.
constexpr const char* shipped_header = "Adqlc-Rows-Shipped";
/// Percent-encoded, one to a line.
constexpr const char* warnings_header = "Adqlc-Warnings";

TableFormat table_format(TransferFormat format);

/// The rows that one node sent to another, as values of `columns`. Throws Error if there are other
/// columns.
std::unique_ptr<RowReader> read_shipped_rows(std::unique_ptr<ByteSource> bytes,
                                             const std::string& name,
                                             const std::vector<Column>& columns,
                                             std::optional<std::uint64_t> most_bytes = {});

inline bool is_node_url(const std::string& url) {
  return Endpoint(url).kind == Endpoint::Kind::Node;
}

/// The form in which URLs are compared: with no user, password, query or final slash.
std::string peer_name(const std::string& url);

}  // namespace adql::node
