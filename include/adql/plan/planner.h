#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "adql/plan/exec_plan.h"

// The archives that a query may use, and planning over them.

namespace adql {

/// Match metadata for a table whose columns may not have been read yet.
struct TableSetting {
  std::string table;
  std::string key;  ///< One of match_settings(), `identifier` or `release`.
  std::string value;
  std::string origin;
};

/// Says that one of an archive's tables holds all or some of the rows of `archive:name`.
struct Publication {
  std::string table;
  std::string archive;  ///< Which need not exist, except as a name for queries to use.
  std::string name;
  std::string view;  ///< The ADQL condition that its rows meet; empty if it is complete.
  /// How long it keeps a row, as an ISO 8601 duration; empty if for ever. One that forgets rows
  /// never counts as covering a query.
  std::string retention;
};

/// How to sign in to a TAP service. Any part may be empty.
struct Login {
  std::string token;  ///< A bearer token. It wins over the one in `token_file`.
  std::string token_file;
  std::string cookie;       ///< "name=value"
  std::string cookie_file;  ///< A cookie jar, as curl writes it.
  std::string certificate_file;
  std::string key_file;  ///< If the certificate's own file does not hold its key.
  std::string ca_file;   ///< The authority that signed the service's certificate.
};

/// What is known of a TAP service beyond its capabilities. docs/archives.md has the words.
struct ServiceSettings {
  std::string family;  ///< If empty, it is told from the capabilities.
  std::vector<std::string> traits;
  double request_rate = 5;  ///< Queries a second. SIMBAD may block a client that sends over six.
};

/// Where the tables that services have listed are kept between runs.
struct MetadataCacheSettings {
  std::string folder;  ///< If empty, nothing is kept.
  std::chrono::seconds lifetime = std::chrono::hours(24);
};

struct Archive {
  /// Here, unlike in a plan, URLs may hold passwords. The archive with no name holds the tables
  /// that a query names with no prefix: those of --db and -t.
  PlanNode node;
  TransferFormat format = TransferFormat::BinaryVotable;
  double distance = 1;  ///< Among equal publishers, the nearest is used.
  /// The planner connects to nothing. Where this is not `complete`, no tableset was given, so the
  /// caller should fill it from the node first.
  Catalog catalog;
  std::vector<TableSetting> settings;
  std::vector<Publication> publications;
  ServiceSettings service;
  std::map<std::string, Login> logins;  ///< By a replica's URL, with no password.
};

struct Federation {
  std::vector<Archive> archives;
  std::vector<LogDestination> logs;

  /// Null if there is none. Letter case is ignored.
  Archive* find(std::string_view name);
  const Archive* find(std::string_view name) const;
  /// True if there is only the archive with no name: one database, or files.
  bool is_own_archive_alone() const {
    return archives.size() == 1 && archives[0].node.archive.empty();
  }
};

/// --archive NAME=URL, or with an empty name --db URL. The same name again adds a replica. The URL
/// decides the dialect. Throws Error.
Archive& add_replica(Federation& federation, const std::string& name, const std::string& url);

/// The archive with no name, which holds the user's own tables. It is added if need be.
Archive& own_archive(Federation& federation);

/// Validates the XML against schema/xsd/federation.xsd. Paths in it are taken from the file's
/// folder. These throw Error.
Federation read_federation_file(const std::string& path);
Federation parse_federation(std::string_view xml, const std::string& file);

/// The parts of a federation, as a command's options give them.
struct FederationParts {
  std::optional<std::string> file;  ///< A federation file.
  /// Names and URLs, as add_replica() takes them.
  std::vector<std::pair<std::string, std::string>> replicas;
  std::vector<TableFile> own_files;
  Catalog own_catalog;  ///< What tablesets say of the tables of the archive with no name.
};

/// It contacts nothing. Throws Error.
Federation gather_federation(const FederationParts& parts);

/// Every table that a query can name, with Table::archive set and the settings applied; what
/// `check` and `schema` need. Throws Error.
Catalog federated_catalog(const Federation& federation);

/// A join index in a store, which holds all the pairs of a plain inner match.
struct JoinIndex {
  std::string archive;  ///< The store's name in the federation.
  std::string table;
  /// ADQL that gives those pairs. Its two items are the inputs' keys, named as the index has them.
  std::string pairs;
  std::array<std::string, 2> releases;  ///< Of the inputs, when they were joined.
};

/// Runs plans, best all at once, that have no children and give one row of one count. A probe that
/// fails or takes too long gives nothing, and metadata is used instead.
using Prober =
    std::function<std::vector<std::optional<std::int64_t>>(const std::vector<ExecPlan>&)>;

enum class Strategy {
  Auto,   ///< Whatever ships the fewest rows.
  Chain,  ///< Rows go from each archive to the next.
  Fan,    ///< The first table goes to all the other archives at once, and their answers meet here.
  Fetch,  ///< Each archive's filtered tables come here.
};

struct PlanOptions {
  /// Its catalog adds functions and footprints to the federation's. Its tables are not used.
  CompileOptions compile;
  Strategy strategy = Strategy::Auto;
  /// Archives to visit first, in this order, whatever their counts. "local" is the user's own.
  std::vector<std::string> order;
  bool allow_partial = false;
  Prober prober;  ///< With none, planning is offline.
  std::vector<LogDestination> logs;
  std::optional<Destination> destination;
  std::vector<JoinIndex> join_indexes;  ///< Their store must be in the federation.
};

struct Planning {
  ExecPlan plan;
  Diagnostics diagnostics;
  std::vector<std::string> explanation;  ///< The optimiser's rules, then the planner's steps.

  bool ok() const { return !diagnostics.has_errors(); }
};

/// ADQL in, ExecPlan out. Problems come back as diagnostics.
Planning plan(std::string_view query, const Federation& federation,
              const PlanOptions& options = {});
Planning plan(const Node& script, const Federation& federation, const PlanOptions& options = {});

}  // namespace adql
