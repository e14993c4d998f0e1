#include <algorithm>

#include "adql/compiler/compile.h"
#include "adql/plan/exec_plan.h"
#include "adql/plan/signature.h"
#include "base/text.h"
#include "compiler/bound/fold_constants.h"
#include "compiler/bound/table_uses.h"
#include "compiler/bound/walk.h"
#include "compiler/optimise/rules.h"
#include "plan/signature/metadata_key.h"
#include "plan/signature/parameters.h"
#include "plan/sources/identities.h"
#include "schema/merge.h"

namespace adql {
namespace {

bool mentions_parameter(std::string_view text) {
  return to_lower(text).find(parameter_prefix) != std::string::npos;
}

/// Parameters are found again in a plan's text by their names, so nothing else may have one.
bool mentions_parameter(bound::Program& program) {
  bool found = std::ranges::any_of(program.columns, [](const bound::ColumnInfo& info) {
    return mentions_parameter(info.column.name);
  });
  rewrite_expressions(program, [&](const bound::ExprPtr& node) {
    const auto* text = std::get_if<std::string>(&node->value());
    found = found || (text != nullptr && mentions_parameter(*text));
    return node;
  });
  return found;
}

void fill_parameters(std::string& text, const Signature& signature, const Dialect& dialect) {
  std::string filled;
  std::string_view rest = text;
  for (std::size_t at = 0; (at = rest.find(parameter_prefix)) != std::string_view::npos;) {
    const std::size_t i = parameter_index(rest.substr(at)).value_or(signature.types.size());
    filled.append(rest.substr(0, at));
    filled.append(constant_sql(signature.constants.at(i), signature.types.at(i), dialect));
    rest.remove_prefix(rest.find(')', at) + 1);
  }
  text = std::move(filled.append(rest));
}

void give_constants(ExecPlan& plan, const Signature& signature) {
  const Dialect& adql = find_dialect("adql");
  const Dialect& own = find_dialect(plan.node.dialect);
  fill_parameters(plan.adql, signature, adql);
  if (plan.batching) {
    for (std::string& target : plan.batching->targets) fill_parameters(target, signature, adql);
  }
  for (MatchRole& role : plan.match) fill_parameters(role.limit, signature, adql);
  fill_parameters(plan.sql.query, signature, own);
  for (std::string& statement : plan.sql.setup) fill_parameters(statement, signature, own);
  std::erase_if(plan.metadata.functions,
                [](const UserFunction& one) { return parameter_index(one.name).has_value(); });
  for (ExecPlan& child : plan.children) give_constants(child, signature);
}

/// Each parameter is a function that every node has, and that stays a call in its SQL.
Planning plan_signature(const Signature& signature, const Federation& federation,
                        PlanOptions options) {
  options.prober = nullptr;
  options.compile.mode = Mode::Extended;
  for (std::size_t i = 0; i < signature.types.size(); ++i) {
    UserFunction function{.name = parameter_name(i), .result = signature.types[i]};
    for (const std::string& name : dialect_names()) function.templates[name] = function.name + "()";
    options.compile.catalog.functions.push_back(std::move(function));
  }
  Planning planning = plan(signature.text, federation, options);
  planning.plan = with_adql(planning.plan);
  return planning;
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

  /// Gives nothing if the query must be planned as it stands.
  std::optional<Signature> signature(bound::Program program) const {
    fold_constants(program);
    if (mentions_parameter(program)) return std::nullopt;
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
    return signature_of(std::move(program), lifting);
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
  const auto counted = [&](Planning planning, bool is_hit) {
    planning.explanation.emplace_back(is_hit ? "plan-cache: hit" : "plan-cache: miss");
    const std::lock_guard lock(mutex_);
    ++(is_hit ? statistics_.hits : statistics_.misses);
    return planning;
  };
  const auto afresh = [&] { return counted(adql::plan(query, federation, options), false); };
  // Whether a join index serves depends on all the constants.
  if (!options.join_indexes.empty() || mentions_parameter(query)) return afresh();
  try {
    const std::shared_ptr<const Metadata> metadata = follow(federation, options);
    const Parsed parsed = parse(query, options.compile.mode);
    if (!parsed.tree) return afresh();
    Context context{metadata->binding, parsed.diagnostics};
    auto program = bind(with_table_names(*parsed.tree, federation), context);
    if (!program) return afresh();
    std::vector<Column> columns = program->result_columns;
    const std::optional<Signature> signature = metadata->signature(*std::move(program));
    if (!signature) return afresh();

    std::string key = signature->key();
    Kept kept = find(*metadata, key);
    const bool is_hit = kept != nullptr;
    if (!is_hit) {
      kept = std::make_shared<const Planning>(plan_signature(*signature, federation, options));
      keep(*metadata, std::move(key), kept);
    }
    // A message must point into the user's own text, and may be about its constants.
    if (!kept->diagnostics.empty()) return afresh();
    Planning planning{kept->plan, std::move(context.diagnostics), kept->explanation};
    give_constants(planning.plan, *signature);
    planning.plan.columns = std::move(columns);
    return counted(std::move(planning), is_hit);
  } catch (const Error&) {
    return afresh();  // The planner itself says what is wrong, and where.
  }
}

}  // namespace adql
