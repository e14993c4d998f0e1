#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "adql/compiler/compile.h"
#include "plan/signature/signature.h"

// What makes a query evaluable by its delta, as far as that can be worked out with no connection.

namespace adql {

/// An append-only table, and its column that grows.
struct Stream {
  std::string archive;
  std::string table;  ///< As watched_name() gives it.
  std::string cursor;

  auto operator<=>(const Stream&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// With its schema only if it needs one, so that a publisher with none can stand in for it.
std::string watched_name(const Table& table);

/// Null if the catalog lacks it.
std::shared_ptr<const Table> table_of(const Stream& stream, const Catalog& catalog);

/// One place where a query reads a stream.
struct StreamUse {
  Stream stream;
  bool in_union = false;  ///< Some of the result's rows come from elsewhere.
};

/// What the queries of a group have in common.
struct GroupShape {
  std::string adql;  ///< A signature's text. It selects `columns`, then each use's cursor.
  std::vector<Type> parameters;
  std::vector<Column> columns;
  std::vector<StreamUse> uses;
};

struct StandingQuery {
  GroupShape shape;
  Row constants;
};

/// Gives nothing, and adds to the diagnostics, if the query is wrong or its new rows cannot be told
/// from the new rows of `streams`. Any other table is taken never to change.
std::optional<StandingQuery> prepare_standing(std::string_view query,
                                              const std::vector<Stream>& streams, Context& context);

/// The name of the item that holds a use's cursor.
std::string cursor_item(std::size_t use);

}  // namespace adql
