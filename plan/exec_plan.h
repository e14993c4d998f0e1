#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "dialects/translate.h"
#include "plan/tiles/step.h"
#include "schema/catalog.h"

// An ExecPlan is one node's share of a query, and the plans that make its inputs. To run one:
//
//   1. If it is `skipped`, give no rows and contact nothing.
//   2. Connect to the first of `node.replicas` that answers, through with_credentials(). With no
//      replica, open an embedded SQLite. Load `node.files`, each as a table of that name.
//   3. Run each child in the same way, as `child_order` says, and load its rows into the temporary
//      table that input_table(child) describes. With `batching`, see plan/batches.h instead.
//   4. Run the statements of translate(plan). `sql` holds the same for people to read, but the
//      ADQL is what counts, since a plan may have been edited or have come from a stranger.
//   5. The rows are `columns`, by position. Send them to `destination`, or else to the caller.

namespace adql {

/// How rows travel where there is a choice. Database drivers use their own protocols.
enum class TransferFormat { BinaryVotable, Votable, Csv, Fits };

struct TableFile {
  std::string table;
  std::string location;  ///< A path or a URL.
};

/// Where statements run.
struct PlanNode {
  std::string archive;  ///< Empty for the user's own tables, and for the scratch database.
  std::string dialect = "sqlite";
  /// URLs of copies that hold the same rows, best first. With none it is an embedded SQLite.
  std::vector<std::string> replicas;
  std::vector<TableFile> files;
  Spatial spatial = Spatial::Auto;
  /// The most rows that it takes in one upload; 0 if it takes none.
  std::optional<std::int64_t> upload_limit;
  /// The most rows that it gives for one query. A result that reaches it may have been cut.
  std::optional<std::int64_t> row_limit;
};

struct Estimate {
  std::int64_t rows = 0;
  std::int64_t bytes = 0;
  /// The least certain source that it rests on.
  enum class Basis { Probe, Metadata, Guess } basis = Basis::Guess;
};

/// The part that one of a node's tables plays in an XMATCH.
struct MatchRole {
  enum class Kind { First, Next, Dropout };
  Kind kind = Kind::First;
  std::string table;
  std::string sigma;             ///< In ADQL; arcseconds.
  std::optional<double> weight;  ///< 1/sigma^2 in radians, if sigma is a constant.
  std::string limit;             ///< In ADQL.
};

/// A node that takes no upload is asked about its one child's rows a few at a time.
struct Batching {
  /// The child's columns are lon, lat and radius in degrees; or one key.
  enum class Kind { Cones, Keys };
  Kind kind = Kind::Cones;
  std::vector<std::string> targets;  ///< In ADQL: the lon and lat, or the key, to test.
  std::int64_t size = 50;
};

struct LogDestination {
  enum class Level { Error, Warning, Info, Debug };
  std::string url;
  Level level = Level::Info;
};

struct Destination {
  std::string url;    ///< Of a file, a database or a node.
  std::string table;  ///< In a database.
};

struct ExecPlan {
  std::string name;  ///< Its parent reads its rows as #name.
  PlanNode node;
  /// Ours, with extensions. It names the tables of `metadata`, and its children as #name.
  std::string adql;
  Statements sql;
  Catalog metadata;  ///< What `adql` needs to know of the node's own tables and functions.
  std::vector<Column> columns;
  TransferFormat format = TransferFormat::BinaryVotable;
  Estimate estimate;
  std::vector<MatchRole> match;
  std::optional<Batching> batching;
  std::string skipped;  ///< Why it has no rows, if the planner could tell.
  /// Why the rows may be incomplete or wrong. If there is any reason, the result must say so.
  std::vector<std::string> partial;
  std::vector<LogDestination> logs;
  std::optional<Destination> destination;
  std::optional<CrossmatchStep> crossmatch;  ///< If so, only runtime/crossmatch can run it.

  enum class Order { Parallel, Sequence } child_order = Order::Parallel;
  std::vector<ExecPlan> children;
};

/// The temporary table in which a parent finds this plan's rows.
Table input_table(const ExecPlan& child);

/// What the plan's ADQL is compiled against: its metadata and its inputs.
CompileOptions compile_options(const ExecPlan& plan);

/// Compiles this node's ADQL, and not its children's, for its dialect.
Translation translate(const ExecPlan& plan);

/// "SDSS", or "local".
std::string node_label(const PlanNode& node);

}  // namespace adql
