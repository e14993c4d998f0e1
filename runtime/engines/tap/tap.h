#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "adql/plan/planner.h"
#include "adql/runtime/engines/engine.h"

namespace adql {

enum class Redirects { Anywhere, WithinService };

struct TapOptions {
  std::string archive;
  ServiceSettings settings;
  Login login;
  MetadataCacheSettings cache;
};

/// What the federation says of the service at one of its replicas' URLs; nothing for any other. If
/// several archives have that URL, the one of this name counts, or else the first.
TapOptions tap_options_for(const std::string& url, const std::string& archive,
                           const Federation& federation, const MetadataCacheSettings& cache = {});

/// Connects to `http(s)://host/path`, which may end with `?mode=sync` or `?mode=async`. By
/// default a query is synchronous, and is sent again as a job if it takes too long.
std::unique_ptr<Engine> connect_tap(const std::string& url, const TapOptions& options,
                                    const Cancellation& cancellation, Redirects redirects);

/// Drops what was cached of that service before `time`. Gives whether there was any.
bool forget_tap_metadata(const std::string& url, const TapOptions& options,
                         std::filesystem::file_time_type time);

}  // namespace adql
