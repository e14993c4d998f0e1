#pragma once

#include <string>

#include "runtime/engines/tap/metadata_cache.h"
#include "runtime/engines/tap/service.h"

namespace adql::tap {

struct MetadataSources {
  const MetadataCache& cache;
  const Service& service;  ///< For /tables.
  Engine& engine;          ///< For TAP_SCHEMA.
};

/// A service's tables, from the first of the sources that has them. Those that `query` mentions
/// have their columns; with no query all do, unless that takes many requests. A table that is
/// described wrongly has no columns, and hides no other.
Catalog read_tables(const MetadataSources& sources, const std::string& query,
                    const Cancellation& cancellation);

}  // namespace adql::tap
