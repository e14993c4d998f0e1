#include "plan/placement/assembly.h"

#include <fmt/core.h>

#include <cmath>

#include "adql/compiler/compile.h"
#include "base/text.h"
#include "compiler/bound/build.h"
#include "dialects/capabilities.h"
#include "plan/limits.h"
#include "plan/passwords.h"
#include "plan/placement/capabilities.h"
#include "plan/placement/fetch_sizes.h"
#include "plan/placement/node_metadata.h"
#include "plan/placement/node_program.h"
#include "plan/writer/adql_writer.h"
#include "schema/overrides.h"

namespace adql::planning {

using namespace bound;

namespace {

/// An input, and the fragment that fills it.
struct Input {
  Fragment fragment;
  std::shared_ptr<Table> table;
  Relation relation;
};

Input without_unread_columns(const Workspace& space, const Relation& relation,
                             const ColumnSet& read) {
  Input input{space.inputs.at(relation.table), std::make_shared<Table>(*relation.table), relation};
  input.relation.table = input.table;
  if (!input.fragment.is_prunable) return input;
  Query query = *input.fragment.query;
  for (std::size_t i = relation.columns.size(); i-- > 0;) {
    if (read.contains(relation.columns[i]) || query.items.size() == 1) continue;
    const auto offset = static_cast<std::ptrdiff_t>(i);
    query.items.erase(query.items.begin() + offset);
    input.relation.columns.erase(input.relation.columns.begin() + offset);
    input.table->columns.erase(input.table->columns.begin() + offset);
  }
  input.fragment.query = make(std::move(query));
  return input;
}

std::vector<Column> columns_of_items(const Query& query) {
  UniqueNames names;
  std::vector<Column> columns;
  for (const Item& item : items_of(query)) {
    columns.push_back({names.claim(item.name), item.expr->type});
  }
  return columns;
}

/// The query with its items named as the plan's columns, and with `extra` items after them.
QueryPtr with_items(const QueryPtr& query, const std::vector<Column>& columns, const Exprs& extra) {
  Query named = *query;
  if (!named.operands.empty()) named.operands[0] = with_items(named.operands[0], columns, {});
  for (std::size_t i = 0; i < named.items.size(); ++i) named.items[i].name = columns.at(i).name;
  for (const ExprPtr& expr : extra) named.items.push_back({expr});
  return make(std::move(named));
}

Estimate estimate_of(const Cardinality& size, const std::vector<Column>& columns) {
  double width = 0;
  for (const Column& column : columns) width += is_numeric(column.type) ? 8 : 24;
  return {std::llround(size.rows), std::llround(std::min(size.rows * width, 1e18)), size.basis};
}

void keep_needed_locations(ExecPlan& plan) {
  for (std::string& url : plan.node.replicas) url = without_password(url);
  std::erase_if(plan.node.files, [&](const TableFile& file) {
    return std::ranges::none_of(
        plan.metadata.tables, [&](const auto& table) { return has_full_name(*table, file.table); });
  });
  for (TableFile& file : plan.node.files) file.location = without_password(file.location);
}

bool plays_in_a_match(const ExecPlan& plan) {
  return !plan.match.empty() || std::ranges::any_of(plan.children, plays_in_a_match);
}

class Assembler {
 public:
  explicit Assembler(const Workspace& space) : space_(space), findings_{space.context.options} {}

  ExecPlan build(const Fragment& fragment, std::vector<Column> columns) {
    ExecPlan plan{.columns = std::move(columns)};
    // The fragment's statements. Their columns are still those of the whole program.
    Program script{definitions_for(space_.program, fragment.query), fragment.query};
    add_children(script, plan);
    plan.batching = fragment.batching;
    if (fragment.reducer)
      plan.children.push_back(child(*fragment.reducer, columns_of_items(*fragment.reducer->query)));
    BoundQuery query{node_program(space_.program, script.definitions,
                                  with_items(script.result, plan.columns, fragment.targets))};
    query.program.result_columns = plan.columns;
    query.options = options_for(space_, query.program, fragment.site);
    if (plan.batching) take_batch_targets(query, fragment.targets.size());

    // Inputs have no indexes and fewer columns than what they replace, so more rules may fire.
    Context context{query.options};
    Program program = query.program;
    optimise(program, context);
    plan.sql = emit_at(fragment.site, std::move(program), context);
    for (const Diagnostic& found : context.diagnostics) {
      if (found.severity == Severity::Warning) findings_.diagnostics.add(found);
    }
    describe(plan, fragment, script, std::move(query));
    return plan;
  }

  ExecPlan build_whole(const Fragment& fragment) {
    const Program& program = space_.program;
    ExecPlan plan{.columns = program.result_columns};
    BoundQuery query{program, options_for(space_, program, fragment.site)};
    if (const Spatial asked = space_.options.compile.spatial; asked != Spatial::Auto) {
      query.options.spatial = asked;
    }
    Context context{query.options};
    plan.sql = emit_at(fragment.site, program, context);
    findings_.diagnostics = std::move(context.diagnostics);
    findings_.explanation = std::move(context.explanation);
    describe(plan, fragment, program, std::move(query));
    return plan;
  }

  /// Passes on the warnings and the explanation, once it is sure that the plan will be used.
  ExecPlan accept(ExecPlan plan) const {
    Context& context = space_.context;
    context.diagnostics.add(findings_.diagnostics);
    context.explanation.insert(context.explanation.end(), findings_.explanation.begin(),
                               findings_.explanation.end());
    return plan;
  }

 private:
  /// Fills in all of a plan but its columns, children and SQL.
  void describe(ExecPlan& plan, const Fragment& fragment, const Program& script, BoundQuery query) {
    plan.name = "result";
    plan.node = fragment.site->node;
    plan.format = fragment.site->format;
    plan.skipped = fragment.skipped;
    plan.estimate = estimate_of(fragment.size, plan.columns);
    if (is_service(fragment.site)) {
      plan.estimate.at_most =
          std::llround(fragment.at_most.value_or(rows_at_most(space_, fragment.query)));
    }
    plan.shared = fragment.shared;
    plan.metadata = metadata_for(query);
    plan.node.spatial = query.options.spatial;
    plan.tree = std::make_shared<const BoundQuery>(std::move(query));
    keep_needed_locations(plan);
    // A result that reaches its own TOP has not been cut.
    if (script.result->limit && script.result->limit <= plan.node.row_limit) {
      plan.node.row_limit.reset();
    }
    add_roles(script, plan);
    explain(fragment, script, plan);
  }

  Statements emit_at(Site site, Program program, Context& context) const {
    try {
      return emit(std::move(program), dialect_of(site->node), context);
    } catch (const Error& error) {
      if (!is_refusal(error)) throw;
      Diagnostic refusal = error.diagnostic();
      if (!space_.federation.is_own_archive_alone()) {
        refusal.message = fmt::format("at {}: {}", node_label(site->node), refusal.message);
      }
      throw DialectRefusal(std::move(refusal), site);
    }
  }

  ExecPlan child(const Fragment& fragment, std::vector<Column> columns) {
    if (++level_ > limits::plan_depth || steps_ >= limits::plan_steps) {
      throw Error("plan-too-large"_code,
                  fmt::format("the plan would have more than {} levels, or {} steps",
                              limits::plan_depth, limits::plan_steps));
    }
    ExecPlan plan = build(fragment, std::move(columns));
    --level_;
    if (steps_ == 0) {
      // A step must not hide a stored table of the same name.
      for (const auto& table : space_.context.options.catalog.tables) {
        if (to_lower(table->name).starts_with("step_")) names_.claim(table->name);
      }
    }
    plan.name = names_.claim(fmt::format("step_{}", ++steps_));
    return plan;
  }

  /// Makes a child plan for each input, and names the input after it.
  void add_children(Program& script, ExecPlan& plan) {
    ColumnSet read;
    visit_queries(script, [&](const Query& block) { read.merge(used_columns(block)); });
    std::map<std::shared_ptr<const Table>, RelationPtr> done;
    rewrite_leaves(script, [&](const Query& /*block*/, const RelationPtr& leaf) {
      if (!is_input(*leaf)) return leaf;
      RelationPtr& known = done[leaf->table];
      if (known) return known;
      Input input = without_unread_columns(space_, *leaf, read);
      plan.children.push_back(child(input.fragment, input.table->columns));
      input.table->name = plan.children.back().name;
      input.relation.alias = fmt::format("s{}", steps_);
      return known = make(std::move(input.relation));
    });
  }

  void add_roles(const Program& script, ExecPlan& plan) const {
    if (space_.roles.empty()) return;
    visit_queries(script, [&](const Query& block) {
      for (const RelationPtr& leaf : leaves(block.from)) {
        for (const ColumnId id : leaf->columns) {
          const auto roles = space_.roles.find(id);
          if (is_input(*leaf) || roles == space_.roles.end()) continue;
          plan.match.insert(plan.match.end(), roles->second.begin(), roles->second.end());
        }
      }
    });
    std::stable_partition(plan.match.begin(), plan.match.end(), [](const MatchRole& role) {
      return role.kind != MatchRole::Kind::Dropout;
    });
    bool continues = std::ranges::any_of(plan.children, plays_in_a_match);
    for (MatchRole& role : plan.match) {
      if (role.kind == MatchRole::Kind::First && continues) role.kind = MatchRole::Kind::Next;
      continues = true;
    }
  }

  void explain(const Fragment& fragment, const Program& script, const ExecPlan& plan) {
    const std::string here = node_label(plan.node);
    for (const ExecPlan& child : plan.children) {
      if (!child.skipped.empty() || plan.batching) continue;
      findings_.explain(
          "ship", fmt::format("about {} rows of {} columns go from {} to {}", child.estimate.rows,
                              child.columns.size(), node_label(child.node), here));
    }
    const auto stored = std::ranges::count_if(all_leaves(script.result), [](const auto& leaf) {
      return leaf->table && !is_input(*leaf);
    });
    if (stored > 1 && !space_.federation.is_own_archive_alone()) {
      findings_.explain("one-statement", fmt::format("{} reads {} tables", here, stored));
    }
    for (const auto& [name, detail] : fragment.steps) findings_.explain(name, detail);
  }

  const Workspace& space_;
  Context findings_;
  UniqueNames names_;
  std::size_t steps_ = 0;
  std::size_t level_ = 1;
};

}  // namespace

ExecPlan assemble(const Workspace& space, const Fragment& root) {
  Assembler assembler(space);
  return assembler.accept(assembler.build(root, space.program.result_columns));
}

ExecPlan assemble_whole(const Workspace& space, Site site, Cardinality size) {
  Assembler assembler(space);
  return assembler.accept(assembler.build_whole({site, space.program.result, size}));
}

std::optional<ExecPlan> assemble_probe(const Workspace& space, const Fragment& fragment) {
  if (!has_all_for(space, fragment.query, fragment.site)) return std::nullopt;
  try {
    return Assembler(space).build(fragment, columns_of_items(*fragment.query));
  } catch (const DialectRefusal&) {
    return std::nullopt;
  }
}

}  // namespace adql::planning
