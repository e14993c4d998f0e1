#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "adql/plan/planner.h"
#include "adql/runtime/engines/engine.h"

namespace adql {

enum class Redirects { Anywhere, WithinService };

struct TapOptions {
  ServiceSettings settings;
  Login login;
  MetadataCacheSettings cache;
};

/// What the federation says of the service at one of its replicas' URLs; nothing for any other.
TapOptions tap_options_for(const std::string& url, const Federation& federation,
                           const MetadataCacheSettings& cache = {});

/// Connects to `http(s)://host/path`, which may end with `?mode=sync` or `?mode=async`. By
/// default a query is synchronous, and is sent again as a job if it takes too long.
std::unique_ptr<Engine> connect_tap(const std::string& url, const TapOptions& options,
                                    const Cancellation& cancellation, Redirects redirects);

/// Drops what was cached of that service before `time`. Gives whether there was any.
bool forget_tap_metadata(const std::string& url, const TapOptions& options,
                         std::filesystem::file_time_type time);

}  // namespace adql
