#pragma once

#include <cstddef>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "adql/plan/planner.h"

// Doing the work once for all the queries that differ only in their constants.

namespace adql {

/// A query with its constants lifted out.
struct Signature {
  /// ADQL that needs no match metadata, with `adql_parameter_1()` and so on for the constants.
  std::string text;
  std::vector<Type> types;
  Row constants;

  /// The same for queries that differ only in the lifted constants, or in their tables' aliases,
  /// spacing and letter case.
  std::string key() const;
};

/// The columns of all tables must be known. Throws Error.
Signature signature_of(std::string_view query, const CompileOptions& options);

struct ParameterisedQuery {
  /// The parameters are $1 on PostgreSQL and DuckDB, ?1 on SQLite, :p1 on Spark and @p1 elsewhere.
  Translation translation;
  /// Its constants are the parameters' values. If the dialect can take none, it is empty.
  Signature signature;
};

/// SQL to prepare once for all the queries that have this one's signature. Problems come back as
/// diagnostics.
ParameterisedQuery translate_parameterised(std::string_view query, const Dialect& dialect,
                                           const CompileOptions& options);

/// Plans queries, and keeps the latest plans by their queries' signatures. Any number of threads
/// may use it at once.
///
/// A kept plan was made without sight of the lifted constants, so it is right for any values of
/// them. Constants that shape a plan stay in the signature: radii, matches' limits, conditions on
/// the columns of publishers' views, and the centres of cones on tables that state their coverage.
class PlanCache {
 public:
  struct Statistics {
    std::size_t hits = 0;
    std::size_t misses = 0;
    std::size_t plans = 0;  ///< Kept now.
  };

  explicit PlanCache(std::size_t capacity) : capacity_(capacity) {}

  /// As adql::plan(), except that a plan that is kept is made with no probes, since counts depend
  /// on the constants. If the federation or the options differ from the last call's, all the plans
  /// are dropped first.
  Planning plan(std::string_view query, const Federation& federation,
                const PlanOptions& options = {});

  Statistics statistics() const;

 private:
  struct Metadata;
  using Kept = std::shared_ptr<const Planning>;
  using Entries = std::list<std::pair<std::string, Kept>>;

  std::shared_ptr<const Metadata> follow(const Federation& federation, const PlanOptions& options);
  Kept find(const Metadata& metadata, const std::string& key);
  void keep(const Metadata& metadata, std::string key, Kept planning);

  const std::size_t capacity_;
  mutable std::mutex mutex_;
  std::shared_ptr<const Metadata> metadata_;
  Entries entries_;  ///< The latest used first.
  std::map<std::string_view, Entries::iterator> by_key_;
  Statistics statistics_;
};

}  // namespace adql
