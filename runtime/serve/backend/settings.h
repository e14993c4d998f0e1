#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "adql/runtime/run.h"

namespace adql::serve {

struct Limits {
  std::int64_t body_bytes = 100'000'000;
  std::int64_t rows = 10'000'000;                           ///< In a result.
  std::int64_t fetched_rows = ExecutorOptions().max_fetch;  ///< From a TAP service.
  std::int64_t seconds = 600;
  std::int64_t running_jobs = 32;
  std::int64_t kept_jobs = 500;  ///< Asynchronous ones, whether finished or not.
  std::int64_t keep_seconds = 86'400;
  std::int64_t plan_depth = 64;
  std::int64_t plan_bytes = 16'000'000;
};

/// A query to show to new users.
struct Example {
  std::string title;
  std::string query;
};

struct Settings {
  std::string host = "127.0.0.1";
  int port = 0;     ///< 0 takes any that is free.
  std::string url;  ///< What clients call it, if that is not what their requests say.
  std::string token;
  /// Anyone may query, with no token; but only its holder may name logs and destinations.
  bool is_public = false;
  /// The nodes, logs and destinations that a plan may name. URLs may hold passwords.
  std::vector<std::string> allowed;
  Limits limits;
  Resources resources;            ///< For each query.
  std::string query_log;          ///< A path, or empty.
  std::vector<Example> examples;  ///< With none, some are made from the tables.
  std::function<void(const Diagnostic&)> warn;
};

}  // namespace adql::serve
