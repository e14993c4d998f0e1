#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "adql/dialects/translate.h"

// An ExecPlan is one node's share of a query, and the plans that make its inputs. To run one:
//
//   1. If it is `skipped`, give no rows and contact nothing.
//   2. Connect to the first of `node.replicas` that answers, through with_credentials(). With no
//      replica, open the embedded DuckDB. Load `node.files`, each as a table of that name.
//   3. Run each child in the same way, as `child_order` says, and load its rows into the temporary
//      table that input_table(child) describes. With `batching`, ask about them a few at a time.
//   4. Run statements_to_run(plan).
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
  std::string dialect = "duckdb";
  /// URLs of copies that hold the same rows, best first. With none it is the embedded DuckDB.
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
  /// For a service: a cautious figure, which trusts only conditions that are sure to be selective.
  std::optional<std::int64_t> at_most;

  static constexpr std::int64_t unknown = 1'000'000'000'000'000;  ///< More than any table has.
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

/// A cone on the sky, in degrees.
struct Disc {
  double lon = 0;
  double lat = 0;
  double radius = 0;
};

/// The node is asked about its one child's rows a batch at a time.
struct Batching {
  /// The child's columns are lon, lat and radius in degrees; or one key.
  enum class Kind { Cones, Keys };
  Kind kind = Kind::Cones;
  /// The lon and lat, or the key, to test. Like ExecPlan::adql, it is text only in a loaded plan.
  std::vector<std::string> targets;
  std::int64_t size = 50;
  bool uploads = false;     ///< A batch is uploaded, and not written into the query.
  std::vector<Disc> cones;  ///< If there are any, they stand in place of a child.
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

struct CrossmatchInput {
  std::string name;        ///< Of the child plan that fetches it.
  std::string table;       ///< In ADQL, with its archive.
  std::string key;         ///< The column that identifies its rows.
  std::string stored_key;  ///< That column in the joined table; empty for a drop-out.
  std::string release;
  std::string lon, lat;  ///< The child's columns that place a row, in degrees.
  /// An index or partitions give one tile's rows. Otherwise the table is read once, and sorted
  /// here.
  bool by_tile = false;
  /// The rows from which the coverage was computed, if it was. With more, it may be too small.
  std::optional<std::int64_t> rows;
  /// Of the child's rows when the tiles were cut. A service has none, nor has a plan from 0.2.0.
  std::string fingerprint;
  bool key_is_unchecked = false;  ///< Planning read no rows, so reducing must look for repeats.
};

struct Tile {
  std::string cells;  ///< An ASCII MOC. With none, the tile holds the rows that have no position.
  std::int64_t rows = 0;  ///< Of both inputs; an estimate.
};

/// What makes an ExecPlan a step of `adqlc crossmatch`. Such a plan's ADQL names tables as the user
/// does, with their archives, and is planned again when it runs, so that people can edit it freely.
struct CrossmatchStep {
  enum class Kind { Join, Reduce, Expand };
  Kind kind = Kind::Join;
  std::string table;  ///< The joined table. Its index is `table`_index.
  std::string key;    ///< Its new key.
  /// Each row of the first belongs to one tile. The second's go to every tile within `margin`.
  std::vector<CrossmatchInput> inputs;
  double margin = 0;  ///< Degrees.
  std::vector<Tile> tiles;
  /// For a plain inner join, a query of the two keys that gives just the pairs that it holds.
  std::string pairs;
  /// Of the plan as it was written. Once it is edited, `pairs` no longer describes it.
  std::string checksum;
};

struct BoundQuery;  ///< A node's query as the planner made it.

struct ExecPlan {
  std::string name;  ///< Its parent reads its rows as #name.
  PlanNode node;
  /// What the node computes, in a plan that comes from the planner. Text in `adql` overrides it.
  std::shared_ptr<const BoundQuery> tree;
  /// The same as ADQL, in a plan that was loaded, written by hand or given by with_adql(). It names
  /// the tables of `metadata`, and its children as #name.
  std::string adql;
  /// Emitted from `tree`. Beside `adql` it is only for reading, since a saved plan may have been
  /// edited or have come from a stranger.
  Statements sql;
  Catalog metadata;  ///< What `adql` needs to know of the node's own tables and functions.
  std::vector<Column> columns;
  TransferFormat format = TransferFormat::BinaryVotable;
  Estimate estimate;
  std::vector<MatchRole> match;
  std::optional<Batching> batching;
  /// Plans of one tree that have the same number here are copies, whose rows are made only once.
  std::optional<std::int64_t> shared;
  std::string skipped;  ///< Why it has no rows, if the planner could tell.
  /// Why the rows may be incomplete or wrong. If there is any reason, the result must say so.
  std::vector<std::string> partial;
  std::vector<LogDestination> logs;
  std::optional<Destination> destination;
  std::optional<CrossmatchStep> crossmatch;  ///< If so, only `adqlc crossmatch` can run it.

  enum class Order { Parallel, Sequence } child_order = Order::Parallel;
  std::vector<ExecPlan> children;
};

/// True if the node's query is its `tree`, and false if it is its `adql`.
inline bool is_bound(const ExecPlan& plan) {
  return plan.tree && plan.adql.empty();
}

/// The dialect in which a node runs. DuckDB runs in this process, and so has our kernels. Throws
/// Error.
const Dialect& dialect_of(const PlanNode& node);

/// True for a TAP service.
bool is_service(const PlanNode& node);

/// The temporary table in which a parent finds this plan's rows.
Table input_table(const ExecPlan& child);

/// What the plan's ADQL is compiled against: its metadata and its inputs.
CompileOptions compile_options(const ExecPlan& plan);

/// Compiles this node's query, and not its children's, for the dialect that it names.
Translation translate(const ExecPlan& plan);
/// The SQL that the planner emitted; or for a loaded plan, that of its ADQL. Throws Error.
Statements statements_to_run(const ExecPlan& plan);
/// The same as with Spatial::Portable, unless the plan has nothing but its SQL.
Statements portable_statements(const ExecPlan& plan);

/// "SDSS", or "local".
std::string node_label(const PlanNode& node);

/// The plan with each node's bound tree written out as ADQL, as in a plan that was loaded. Every
/// format below does this for itself. Throws Error.
ExecPlan with_adql(const ExecPlan& plan);

/// Follows schema/xsd/plan.xsd. Any sub-plan can be written alone. The paths of tables are made
/// absolute, so that it runs from any folder. No format shows a password.
std::string plan_to_xml(const ExecPlan& plan);
std::string plan_to_json(const ExecPlan& plan);
std::string plan_to_text(const ExecPlan& plan);
std::string plan_to_svg(const ExecPlan& plan);

/// The XML for a plan that is sent to a node, in which no location is a path of this machine.
std::string plan_to_request(const ExecPlan& plan);

/// "xml" first, then the formats that are only to read.
std::vector<std::string> plan_format_names();
/// Throws std::invalid_argument for any other name.
std::string write_plan(const ExecPlan& plan, std::string_view format);

/// These validate the XML, and throw Error.
ExecPlan parse_plan(std::string_view xml, const std::string& file);
ExecPlan read_plan_file(const std::string& path);

}  // namespace adql
