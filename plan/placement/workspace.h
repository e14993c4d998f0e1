#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "adql/plan/planner.h"
#include "compiler/bound/tree.h"
#include "compiler/bound/walk.h"

// The state that the planner's steps share. They cut a bound program into fragments. A fragment is
// a query for one site, in which the rows of other fragments stand as tables called inputs. An
// input's columns keep their ids, so the expressions that read them need no change.

namespace adql::planning {

using Site = const Archive*;
using adql::is_service;

/// An estimated number of rows.
struct Cardinality {
  double rows = 0;
  Estimate::Basis basis = Estimate::Basis::Probe;
};

struct Fragment {
  Site site = nullptr;
  bound::QueryPtr query;
  Cardinality size;
  bool is_prunable = false;  ///< Items can be dropped without changing which rows there are.
  std::string skipped;       ///< As in ExecPlan.
  std::vector<std::pair<std::string, std::string>> steps;  ///< For --explain: names and details.
  /// For batches: how they are sent, the fragment that gives any cones or keys that `batching` does
  /// not, and what those are tested against.
  std::optional<Batching> batching;
  std::shared_ptr<const Fragment> reducer;
  bound::Exprs targets;
  std::optional<double> at_most;       ///< As in Estimate, where `query` alone does not tell.
  std::optional<std::int64_t> shared;  ///< As in ExecPlan.

  // Filled by Workspace::input(), so that no question walks the whole tree of inputs.
  std::size_t plan_steps = 1;  ///< This fragment and all those below it.
  bool is_repeatable = true;
};

struct Workspace {
  bound::Program program;
  const Federation& federation;
  const PlanOptions& options;
  Context& context;

  /// The site that does whatever no archive can: the embedded engine, or the user's own node.
  Site coordinator = nullptr;
  /// The sites whose dialects have refused a fragment of this query. See runs_at().
  std::set<Site> limited_sites;
  /// Set once the program is split: its WITH queries are then computed once, at the coordinator.
  bool definitions_stay = false;

  std::map<std::shared_ptr<const Table>, Fragment> inputs;  ///< What fills each input.
  std::int64_t shared_inputs = 0;              ///< The last number given to a Fragment::shared.
  std::map<bound::QueryPtr, Fragment> placed;  ///< The cached answers of place().
  /// The rows that each stored table has left after the conditions on it alone.
  std::map<bound::RelationPtr, Cardinality> table_sizes;
  std::map<bound::RelationPtr, double> counts;  ///< Those of them that a probe has counted whole.
  /// Cached: without this, a chain of WITH queries takes exponential time.
  mutable std::map<bound::QueryPtr, Cardinality> definition_sizes;
  std::map<bound::ColumnId, std::string> aliases;  ///< Of the table that each column is from.
  std::map<bound::ColumnId, std::vector<MatchRole>> roles;  ///< By a column of the member.
  std::vector<std::string> partial;                         ///< As in ExecPlan.

  Site site_of(const Table& table) const;
  /// The sites of the tables that a query reads. An input has none, since it can go anywhere.
  std::set<Site> sites_of(const bound::QueryPtr& query) const;
  /// The fragment's rows as an input with these columns.
  bound::RelationPtr input(Fragment fragment, const bound::ColumnIds& columns);
  /// SELECT * FROM such an input.
  bound::QueryPtr read(const Fragment& fragment);
};

/// The leaves of every block of a query, at any depth.
bound::Relations all_leaves(const bound::QueryPtr& query);
/// Applies `rule` to each of those, which it is given with its block.
using LeafRewrite =
    std::function<bound::RelationPtr(const bound::Query&, const bound::RelationPtr&)>;
bound::QueryPtr rewrite_leaves(const bound::QueryPtr& query, const LeafRewrite& rule);
void rewrite_leaves(bound::Program& program, const LeafRewrite& rule);
/// The definitions of the program that a query reads, directly or not, in order.
std::vector<bound::Definition> definitions_for(const bound::Program& program,
                                               const bound::QueryPtr& query);
/// True if a second run is sure to give the same rows.
bool is_repeatable(const Workspace& space, const bound::QueryPtr& query);
/// The steps that a plan for the query would have: one, and those that fill its inputs.
std::size_t count_steps(const Workspace& space, const bound::QueryPtr& query);

inline bool is_service(Site site) {
  return is_service(site->node);
}

inline bool takes_uploads(Site site) {
  return site->node.upload_limit != 0;
}

}  // namespace adql::planning
