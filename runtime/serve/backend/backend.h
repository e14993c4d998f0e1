#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "adql/runtime/run.h"
#include "runtime/serve/backend/exchange.h"
#include "runtime/serve/backend/query_log.h"
#include "runtime/serve/backend/settings.h"
#include "runtime/serve/backend/slots.h"
#include "schema/xml/xml.h"

namespace adql::serve {

/// What a service offers: exactly the tables of these catalogs, which must be filled in.
struct Offer {
  Federation federation;
  CompileOptions compile;           ///< Its catalog has the declared functions and footprints.
  std::shared_ptr<FilePool> files;  ///< Already open, so their rows fit the catalogs.
};

/// The tables that `executor` has described. Where an archive of `stated` came with a tableset, or
/// the own database has a TAP_SCHEMA, only what that lists is offered. Throws Error.
Offer make_offer(Executor& executor, const Federation& stated, CompileOptions compile,
                 Diagnostics& warnings);

/// A table that came with a query.
struct Upload {
  std::string name;
  std::shared_ptr<DiskFile> file;
};

/// What all requests share. Any thread may use it.
class Backend {
 public:
  /// Loads the files. Throws Error.
  Backend(Offer offer, Settings settings);

  const Settings& settings() const { return settings_; }
  const Limits& limits() const { return settings_.limits; }
  const Federation& federation() const { return offer_.federation; }
  const CompileOptions& compile_options() const { return offer_.compile; }
  /// The archive with no name, whose tables plans may use.
  const Archive& own() const { return *federation().find(""); }
  /// Every table that a query can name.
  const Catalog& catalog() const { return catalog_; }
  /// The same in VOSI, where the table `A:t` is `A.t`.
  const XmlElement& tableset() const { return tableset_; }

  Slots& slots() const { return slots_; }
  QueryLog& log() const { return log_; }

  /// The configured URL, password and all, that `url` stands for; empty if there is none.
  std::string allowed_url(const std::string& url) const;

  /// An executor that contacts nothing but what is configured. Calls with no uploads and no
  /// delegate share one, and so its connections.
  std::shared_ptr<Executor> executor(const std::vector<Upload>& uploads = {},
                                     decltype(ExecutorOptions::delegate) delegate = {}) const;
  /// `executor` has the uploads. Problems with the query come back as diagnostics.
  Planning plan(const std::string& query, Executor& executor, const Cancellation& cancellation,
                Report& report, bool probes = true) const;

 private:
  void add_tap_schema();
  void load_files() const;
  ExecutorOptions executor_options() const;
  void name_archives(Node& node) const;

  Offer offer_;
  Settings settings_;
  std::vector<std::shared_ptr<DiskFile>> files_;
  Catalog catalog_;
  XmlElement tableset_;
  std::shared_ptr<Executor> shared_executor_;
  mutable std::atomic<std::int64_t> uploads_so_far_ = 0;
  mutable Slots slots_;
  mutable QueryLog log_;
};

/// Keeps the columns of these names, and the indexes and match metadata that need no others.
Table with_only_columns(Table table, const std::vector<Column>& columns);

}  // namespace adql::serve
