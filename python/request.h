#pragma once

#include <adql/runtime.h>

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include "runtime/tables/memory/memory_table.h"

namespace adql::python {

/// The keyword arguments of a call. They mean what the command line's options do.
struct Request {
  using Pairs = std::vector<std::pair<std::string, std::string>>;

  std::string query;
  std::optional<Node> tree;  ///< To search, in place of the query.
  std::string argument;      ///< The XPath, the dialect or the format.
  bool strict = false;
  std::vector<std::string> schemas;
  std::vector<std::string> udfs;
  std::vector<std::pair<std::string, std::string>> mocs;  ///< Names and files.
  std::string db;
  Pairs files;
  std::vector<std::pair<std::string, MemoryTable>> tables;
  Pairs archives;
  std::string federation;
  std::vector<std::tuple<std::string, std::string, std::string>> match;  ///< Table, key, value.
  std::size_t threads = 0;
  std::string memory;
  std::int64_t max_fetch = ExecutorOptions().max_fetch;
};

struct Reply {
  Diagnostics diagnostics;
  std::string text;
  std::string picture;  ///< A plan as SVG.
  std::vector<std::variant<Node, std::string>> found;
  std::vector<Column> columns;
  std::vector<Batch> batches;
  std::size_t rows = 0;
};

/// Sources that are open, for one query or for many. Safe from many threads.
class Connection {
 public:
  Connection(Request request, Session::Purpose purpose)
      : request_(std::move(request)), purpose_(purpose) {}

  /// Call it once, first.
  Reply open(const Cancellation& cancellation);
  /// These two are of the request's own query.
  Reply translate() const;
  Reply plan() const;

 private:
  friend class Cursor;

  Session& session() const { return *session_; }
  Diagnostics take_warnings();

  Request request_;
  Session::Purpose purpose_;
  std::mutex warnings_mutex_;
  Diagnostics warnings_;  ///< Of files, which are read in parallel.
  CompileOptions compile_;
  std::mutex planning_mutex_;
  std::unique_ptr<Session> session_;
};

/// The rows of one query.
class Cursor {
 public:
  Cursor(std::shared_ptr<Connection> connection, std::string query)
      : connection_(std::move(connection)), query_(std::move(query)) {}

  /// The first call starts the query. Each gives at least that many rows unless they have ended,
  /// and with no number, all of them.
  Reply fetch(std::optional<std::size_t> least_rows);
  Cancellation& cancellation() { return cancellation_; }
  /// Stops the query, and lets go of the connection.
  void close();

 private:
  void start(Reply& reply);

  std::shared_ptr<Connection> connection_;
  std::string query_;
  Cancellation cancellation_;
  Report report_;
  bool is_started_ = false;
  Planning planning_;
  std::unique_ptr<RowReader> rows_;
};

// Here and above, every problem comes back as a diagnostic.
Reply answer(const std::function<void(Reply&)>& work);
Reply find_nodes(const Request& request);

}  // namespace adql::python
