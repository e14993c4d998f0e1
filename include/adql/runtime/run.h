#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "adql/plan/signature.h"
#include "adql/runtime/engines/engine.h"
#include "adql/runtime/tables/tables.h"
#include "adql/schema/metadata.h"

// From a query to its rows, over files, a database, archives, or all of them.
//
//   Session session({.files = {file_input("stars", "stars.csv")}});
//   const Planning planning = session.plan(query);
//   if (planning.ok()) rows = all_rows(*session.run(planning.plan, cancellation, report));
//
// A Session takes these steps for you:
//
//   Executor executor(federation);
//   describe_archives(executor, {}, cancellation);
//   const Planning planning = plan(query, executor.federation());
//   const auto rows = executor.run(planning.plan, cancellation, report);

namespace adql {

/// Rows of the user's own, to be queried as the table `name`.
struct TableInput {
  std::string name;
  std::function<std::unique_ptr<TableReader>()> open;
};

TableInput file_input(std::string name, std::string location, ReadOptions options = {});

struct ExecutorOptions {
  /// A node that has not finished a step by then has failed, and a replica is tried. 0 is no limit.
  Cancellation::Seconds node_timeout{};
  Cancellation::Seconds probe_timeout{5};
  /// A plan that may fetch more rows than this from a TAP service is refused.
  std::int64_t max_fetch = 5'000'000;
  MetadataCacheSettings metadata_cache;
  ReadOptions read;  ///< Its resources are those of the embedded engine too.
  /// If set, every connection is made through this, so a service can limit whom it contacts.
  std::function<std::unique_ptr<Engine>(const std::string& url, const Cancellation&)> connect;
  /// May give a child's rows from elsewhere. If it gives null, the child is run as usual.
  std::function<std::unique_ptr<RowReader>(const ExecPlan& child, const Cancellation&)> delegate;

  enum class Reuse {
    Nothing,      ///< Each step connects afresh.
    Connections,  ///< Sessions stay open for later steps and queries.
    Files,        ///< So do the files that are loaded in them, with all their columns.
  } reuse = Reuse::Nothing;
};

struct Connection;
class ConnectionPool;
class FilePool;

/// Runs every plan, whether it has one node or many.
class Executor {
 public:
  /// The federation gives the passwords that plans leave out. It may be empty.
  /// With `files`, it shares the open files of another executor.
  explicit Executor(Federation federation = {}, ExecutorOptions options = {},
                    std::shared_ptr<FilePool> files = nullptr);
  ~Executor();

  Federation& federation() { return federation_; }
  const ExecutorOptions& options() const { return options_; }
  FilePool& files() { return *files_; }
  /// Adds the password, and any login of the archive. The empty URL is the embedded engine.
  std::unique_ptr<Engine> connect(const std::string& url, const Cancellation& cancellation,
                                  const std::string& archive = {}) const;
  /// The same for one of a node's replicas, but from the pool if the options say so.
  std::shared_ptr<Connection> borrow(const PlanNode& node, const std::string& url,
                                     const Cancellation& cancellation);

  /// Runs the children, and starts the root. A plan with a destination gives no rows. The reader
  /// must be destroyed before the executor and the arguments. Any number of threads may call this.
  ///
  /// A step whose node fails is run again, whole, on the next replica. If the run fails or the
  /// reader is destroyed early, remote work is cancelled and temporary tables are dropped. Throws
  /// Error.
  std::unique_ptr<RowReader> run(const ExecPlan& plan, const Cancellation& cancellation,
                                 Report& report);

  /// For PlanOptions: it runs the planner's row counts in parallel. The arguments must outlive it.
  Prober prober(const Cancellation& cancellation, Report& report);

 private:
  Federation federation_;
  ExecutorOptions options_;
  std::shared_ptr<FilePool> files_;
  std::unique_ptr<ConnectionPool> connections_;
};

struct DescribeOptions {
  /// Asks a database even if it has a tableset, since only it knows how its columns are stored.
  bool live = true;
  /// If a query is given, only the archives that it may be using are contacted.
  std::optional<std::string_view> query;
  bool only_services = false;  ///< The other archives have been described already.
};

struct Description {
  Diagnostics warnings;
  /// The errors of archives that did not answer and have no tableset. A query may not need them.
  std::vector<EngineError> failures;
};

/// Fills the catalogs of the executor's federation from the nodes and the files, all at once.
/// Throws Error.
Description describe_archives(Executor& executor, const DescribeOptions& options,
                              const Cancellation& cancellation);

/// `A:t` is a table of A, or what any archive publishes as that. A bare name is the user's own
/// table if there is one, and else the table of that name in each archive.
/// Call it once the archives are described. Throws Error.
void apply_override(Federation& federation, const MatchOverride& setting);

/// The first three give the tables that a query names with no archive.
struct Sources {
  Catalog published;     ///< Tablesets, functions and footprints.
  std::string database;  ///< A URL. If it is empty, the embedded engine serves.
  std::vector<TableInput> files;
  std::vector<MatchOverride> overrides;
  std::string query;  ///< If there is only one. Archives that it cannot be using are left alone.
  Federation federation;
  /// The session is for the user who started this process, and so takes the well-known archives,
  /// the logins and the cache that docs/archives.md describes. Never set it to work for others.
  bool is_personal = false;
};

/// An Executor whose sources have been asked for their tables, so that it is ready to plan.
class Session {
 public:
  enum class Purpose {
    Plan,         ///< Nothing that has a tableset is contacted.
    Describe,     ///< With no database, published tables count even if no file holds their rows.
    OneQuery,     ///< A query loads its files afresh, with only the columns that it uses.
    ManyQueries,  ///< Each file is loaded once.
  };

  /// Connects, opens the files, and puts their metadata together. Throws Error.
  explicit Session(const Sources& sources, Purpose purpose = Purpose::ManyQueries,
                   const Cancellation& cancellation = Cancellation(), ExecutorOptions options = {});

  /// Finds what one more query needs of TAP services: a well-known archive, the columns of a table,
  /// or newer metadata than the cache had. No other thread may be using the session. Throws Error.
  void prepare(const std::string& query, const Cancellation& cancellation);

  Executor& executor() { return *executor_; }
  /// Every table that a query can name.
  const Catalog& catalog() const { return catalog_; }
  /// Where the published metadata and the stored tables disagree.
  const Diagnostics& warnings() const { return description_.warnings; }
  /// That of the database, or of the embedded engine.
  const Dialect& dialect() const;
  /// Throws EngineError if an archive that has no tableset did not answer.
  void require_all_answered() const;

  /// Problems with the query come back as diagnostics. But if planning fails and an archive did not
  /// answer, that is the likely cause, and is thrown as EngineError.
  Planning plan(std::string_view query, const PlanOptions& options = {},
                PlanCache* cache = nullptr) const;

  /// As Executor::run().
  std::unique_ptr<RowReader> run(const ExecPlan& plan, const Cancellation& cancellation,
                                 Report& report);
  /// Runs a good translation into dialect() as a plan of one node. The reader must be destroyed
  /// before the next such call.
  std::unique_ptr<RowReader> run(const Translation& translation, const Cancellation& cancellation,
                                 Report& report);

 private:
  PlanNode own_node() const;
  bool lacks_metadata_for(const std::string& query) const;
  void describe_services(const std::string& query, const Cancellation& cancellation);
  void renew_cached_metadata(const std::string& query, const Cancellation& cancellation);

  Purpose purpose_;
  bool finds_archives_;
  std::filesystem::file_time_type start_ = std::filesystem::file_time_type::clock::now();
  Federation stated_;  ///< As it was before any archive was asked.
  std::unique_ptr<Executor> executor_;
  Description description_;
  Catalog catalog_;
  ExecPlan translated_;
};

}  // namespace adql
