#include <algorithm>

#include "adql/compiler/compile.h"
#include "adql/plan/exec_plan.h"
#include "adql/plan/signature.h"
#include "base/stack.h"
#include "base/text.h"
#include "compiler/bound/build.h"
#include "compiler/bound/fold_constants.h"
#include "compiler/bound/table_uses.h"
#include "compiler/bound/walk.h"
#include "compiler/optimise/rules.h"
#include "plan/bound_query.h"
#include "plan/planner/plan.h"
#include "plan/signature/metadata_key.h"
#include "plan/signature/signature.h"
#include "plan/sources/identities.h"
#include "schema/merge.h"

namespace adql {
namespace {

pool::vector<bound::QueryPtr> statements_of(const bound::Program& program) {
  pool::vector<bound::QueryPtr> queries{program.result};
  for (const bound::Definition& definition : program.definitions)
    queries.push_back(definition.query);
  return queries;
}

/// Puts the constants in place of a kept plan's parameters, and emits each node's SQL. Gives false
/// if the constants call for a warning.
bool give_constants(ExecPlan& plan, const Signature& signature) {
  const bound::ExprRewrite constant_for = [&](const bound::ExprPtr& node) {
    const auto* parameter = std::get_if<bound::Parameter>(&node->detail);
    return parameter ? bound::literal(signature.constants.at(parameter->index), node->type) : node;
  };
  BoundQuery query = *plan.tree;
  const pool::vector<bound::QueryPtr> before = statements_of(query.program);
  rewrite_expressions(query.program, constant_for);
  for (bound::ExprPtr& target : query.batch_targets) target = rewrite(target, constant_for);
  const bool has_changed = statements_of(query.program) != before;
  plan.tree = std::make_shared<const BoundQuery>(std::move(query));
  if (has_changed) {
    Context context{plan.tree->options};
    plan.sql = emit_query(*plan.tree, dialect_of(plan.node), context);
    if (!context.diagnostics.empty()) return false;
  }
  return std::ranges::all_of(plan.children,
                             [&](ExecPlan& child) { return give_constants(child, signature); });
}

}  // namespace

struct PlanCache::Metadata {
  Metadata(std::string key, const Federation& federation, const PlanOptions& options)
      : key(std::move(key)), federation(federation), given(options.compile), binding(given) {
    binding.catalog.tables.clear();
    append_catalog(binding.catalog, federated_catalog(federation));
    for (const Archive& archive : federation.archives) {
      for (const Publication& publication : archive.publications)
        views += to_lower(publication.view);
    }
  }

  /// Lifts out of the program the constants that do not shape its plan.
  Signature lift(bound::Program& program) const {
    fold_constants(program);
    if (binding.optimise) {
      // Only a cone whose centre is known can be carried to the other tables of a match.
      merge_views(program);
      carry_regions(program);
    }
    const auto states_coverage = [](const auto& table) { return !table->match.coverage.empty(); };
    Lifting lifting{.sizes = false};
    // A published table may be read from any archive.
    lifting.centres =
        std::ranges::any_of(federation.archives,
                            [](auto& one) { return !one.publications.empty(); })
            ? std::ranges::none_of(binding.catalog.tables, states_coverage)
            : std::ranges::none_of(table_uses(program), states_coverage, &TableUse::table);
    if (!views.empty()) {
      lifting.is_free_column = [this](const std::string& name) {
        return views.find(to_lower(name)) == std::string::npos;
      };
    }
    return lift_constants(program, lifting);
  }

  std::string key;
  Federation federation;  ///< These two hold the tables whose addresses are in the key.
  CompileOptions given;
  CompileOptions binding;  ///< With the federation's tables.
  std::string views;       ///< The text of them all.
};

std::shared_ptr<const PlanCache::Metadata> PlanCache::follow(const Federation& federation,
                                                             const PlanOptions& options) {
  std::string key = planning::metadata_key(federation, options);
  const std::lock_guard lock(mutex_);
  if (!metadata_ || metadata_->key != key) {
    by_key_.clear();
    entries_.clear();
    metadata_ = std::make_shared<const Metadata>(std::move(key), federation, options);
  }
  return metadata_;
}

PlanCache::Kept PlanCache::find(const Metadata& metadata, const std::string& key) {
  const std::lock_guard lock(mutex_);
  const auto known = by_key_.find(key);
  if (&metadata != metadata_.get() || known == by_key_.end()) return nullptr;
  entries_.splice(entries_.begin(), entries_, known->second);
  return known->second->second;
}

void PlanCache::keep(const Metadata& metadata, std::string key, Kept planning) {
  const std::lock_guard lock(mutex_);
  if (&metadata != metadata_.get() || by_key_.contains(key)) return;
  entries_.emplace_front(std::move(key), std::move(planning));
  by_key_[entries_.front().first] = entries_.begin();
  if (entries_.size() <= capacity_) return;
  by_key_.erase(entries_.back().first);
  entries_.pop_back();
}

PlanCache::Statistics PlanCache::statistics() const {
  const std::lock_guard lock(mutex_);
  return {statistics_.hits, statistics_.misses, entries_.size()};
}

Planning PlanCache::plan(std::string_view query, const Federation& federation,
                         const PlanOptions& options) {
  if (stack_is_short()) return on_large_stack([&] { return plan(query, federation, options); });
  const auto counted = [&](Planning planning, bool is_hit) {
    planning.explanation.emplace_back(is_hit ? "plan-cache: hit" : "plan-cache: miss");
    const std::lock_guard lock(mutex_);
    ++(is_hit ? statistics_.hits : statistics_.misses);
    return planning;
  };
  const auto afresh = [&] { return counted(adql::plan(query, federation, options), false); };
  // Whether a join index serves, and what a service is asked, depend on all the constants.
  if (!options.join_indexes.empty() ||
      std::ranges::any_of(federation.archives, is_service, &Archive::node)) {
    return afresh();
  }
  try {
    const std::shared_ptr<const Metadata> metadata = follow(federation, options);
    const Parsed parsed = parse(query, options.compile.mode);
    if (!parsed.tree) return afresh();
    Context context{metadata->binding, parsed.diagnostics};
    auto program = bind_in_federation(*parsed.tree, federation, context);
    if (!program) return afresh();
    std::vector<Column> columns = program->result_columns;
    const Signature signature = metadata->lift(*program);

    std::string key = signature.key();
    Kept kept = find(*metadata, key);
    const bool is_hit = kept != nullptr;
    if (!is_hit) {
      PlanOptions offline = options;
      offline.prober = nullptr;
      kept = std::make_shared<const Planning>(
          plan_program(*std::move(program), federation, offline, Context{metadata->binding}));
      keep(*metadata, std::move(key), kept);
    }
    Planning planning{kept->plan, std::move(context.diagnostics), kept->explanation};
    // A message must point into the user's own text, and may be about its constants.
    if (!kept->diagnostics.empty() || !give_constants(planning.plan, signature)) return afresh();
    planning.plan.columns = std::move(columns);
    return counted(std::move(planning), is_hit);
  } catch (const Error&) {
    return afresh();  // The planner itself says what is wrong, and where.
  }
}

}  // namespace adql
