#include "plan/placement/assembly.h"

#include <fmt/core.h>

#include <cmath>

#include "base/passwords.h"
#include "base/text.h"
#include "compiler/bound/build.h"
#include "plan/limits.h"
#include "plan/placement/node_metadata.h"
#include "plan/writer/adql_writer.h"
#include "schema/overrides.h"

namespace adql::planning {

using namespace bound;

namespace {

/// A fragment's query, after the definitions that it needs.
struct Script {
  std::vector<Definition> definitions;
  QueryPtr result;

  std::vector<QueryPtr> statements() const {
    std::vector<QueryPtr> all;
    all.reserve(definitions.size() + 1);
    for (const Definition& definition : definitions) all.push_back(definition.query);
    all.push_back(result);
    return all;
  }
};

Script script_for(const Program& program, const QueryPtr& query) {
  Script script{{}, query};
  std::set<DefinitionId> needed;
  const auto note_references = [&](const QueryPtr& statement) {
    for (const RelationPtr& leaf : all_leaves(statement)) needed.insert(leaf->definition);
  };
  note_references(query);
  for (auto each = program.definitions.rbegin(); each != program.definitions.rend(); ++each) {
    if (!needed.contains(each->id)) continue;
    note_references(each->query);
    script.definitions.insert(script.definitions.begin(), *each);
  }
  return script;
}

ColumnSet columns_read(const Script& script) {
  ColumnSet read;
  for (const QueryPtr& statement : script.statements()) {
    visit_queries(statement, [&](const Query& block) { read.merge(used_columns(block)); });
  }
  return read;
}

/// An input, narrowed to what its reader uses.
struct Input {
  Fragment fragment;
  std::shared_ptr<Table> table;
  RelationPtr relation;
};

Input narrow_input(const Workspace& space, const Relation& relation, const ColumnSet& read) {
  Input input{space.inputs.at(relation.table), std::make_shared<Table>(*relation.table)};
  Relation narrowed = relation;
  narrowed.table = input.table;
  if (input.fragment.is_prunable) {
    Query query = *input.fragment.query;
    for (std::size_t i = relation.columns.size(); i-- > 0;) {
      query.items[i].name = input.table->columns[i].name;
      if (read.contains(relation.columns[i]) || query.items.size() == 1) continue;
      const auto offset = static_cast<std::ptrdiff_t>(i);
      query.items.erase(query.items.begin() + offset);
      narrowed.columns.erase(narrowed.columns.begin() + offset);
      input.table->columns.erase(input.table->columns.begin() + offset);
    }
    input.fragment.query = make(std::move(query));
  }
  input.relation = make(std::move(narrowed));
  return input;
}

std::vector<Column> columns_of_items(const Query& query) {
  UniqueNames names;
  std::vector<Column> columns;
  for (const Item& item : items_of(query)) {
    columns.push_back({names.take(item.name), item.expr->type});
  }
  return columns;
}

Estimate estimate_of(const Size& size, const std::vector<Column>& columns) {
  double width = 0;
  for (const Column& column : columns) width += is_numeric(column.type) ? 8 : 24;
  return {std::llround(size.rows), std::llround(std::min(size.rows * width, 1e18)), size.basis};
}

class Assembler {
 public:
  /// A shallow plan's children have only what its own ADQL needs.
  enum class Depth { Shallow, Whole };

  Assembler(const Workspace& space, Depth depth) : space_(space), depth_(depth) {
    for (const auto& table : space.context.options.catalog.tables) {
      if (to_lower(table->name).starts_with("step_")) names_.take(table->name);
    }
  }

  ExecPlan build(const Fragment& fragment, std::vector<Column> columns) {
    ExecPlan plan{.node = fragment.site->node,
                  .columns = std::move(columns),
                  .format = fragment.site->format,
                  .skipped = fragment.skipped};
    plan.estimate = estimate_of(fragment.size, plan.columns);
    Script script = script_for(space_.program, fragment.query);
    add_children(script, plan);

    AdqlWriter writer(space_.program);
    plan.adql = writer.script(script.definitions, script.result);
    if (fragment.driver) add_batching(fragment, writer, plan);
    plan.metadata = metadata_for(space_, script.statements(), fragment.site);
    keep_needed_locations(plan);
    // A result that reaches its own TOP has not been cut.
    if (script.result->limit && script.result->limit <= plan.node.row_limit)
      plan.node.row_limit.reset();
    if (depth_ == Depth::Whole) {
      add_roles(script, plan);
      explain(fragment, script, plan);
    }
    return plan;
  }

 private:
  ExecPlan child(const Fragment& fragment, std::vector<Column> columns) {
    ExecPlan plan{.columns = columns, .estimate = estimate_of(fragment.size, columns)};
    if (depth_ == Depth::Whole) {
      if (++level_ > limits::plan_depth || steps_ >= limits::plan_steps) {
        throw Error("plan-too-large"_code,
                    fmt::format("the plan would have more than {} levels, or {} steps",
                                limits::plan_depth, limits::plan_steps));
      }
      plan = build(fragment, std::move(columns));
      --level_;
    }
    plan.name = names_.take(fmt::format("step_{}", ++steps_));
    return plan;
  }

  void add_children(Script& script, ExecPlan& plan) {
    const ColumnSet read = columns_read(script);
    std::map<std::shared_ptr<const Table>, RelationPtr> done;
    const auto attach = [&](const RelationPtr& leaf) {
      if (!is_input(*leaf)) return leaf;
      RelationPtr& known = done[leaf->table];
      if (known) return known;
      const Input input = narrow_input(space_, *leaf, read);
      plan.children.push_back(child(input.fragment, input.table->columns));
      input.table->name = plan.children.back().name;
      Relation named = *input.relation;
      named.alias = fmt::format("s{}", steps_);
      return known = make(std::move(named));
    };
    const auto attach_all = [&](const QueryPtr& block) {
      Query query = *block;
      query.from = rewrite(block->from, attach);
      return query.from == block->from ? block : make(std::move(query));
    };
    for (Definition& each : script.definitions)
      each.query = rewrite_queries(each.query, attach_all);
    script.result = rewrite_queries(script.result, attach_all);
  }

  void add_batching(const Fragment& fragment, AdqlWriter& writer, ExecPlan& plan) {
    const bool cones = fragment.targets.size() == 2;
    Batching batching{.kind = cones ? Batching::Kind::Cones : Batching::Kind::Keys,
                      .size = cones ? cones_in_a_batch : keys_in_a_batch};
    for (const ExprPtr& target : fragment.targets) batching.targets.push_back(writer.value(target));
    plan.batching = std::move(batching);
    plan.children.push_back(child(*fragment.driver, columns_of_items(*fragment.driver->query)));
  }

  static void keep_needed_locations(ExecPlan& plan) {
    for (std::string& url : plan.node.replicas) url = without_password(url);
    std::erase_if(plan.node.files, [&](const TableFile& file) {
      return std::ranges::none_of(plan.metadata.tables, [&](const auto& table) {
        return has_full_name(*table, file.table);
      });
    });
    for (TableFile& file : plan.node.files) file.location = without_password(file.location);
  }

  void add_roles(const Script& script, ExecPlan& plan) const {
    bool continues = std::ranges::any_of(plan.children, plays_in_a_match);
    for (const QueryPtr& statement : script.statements()) {
      for (const RelationPtr& leaf : all_leaves(statement)) {
        for (const MatchRole& role : roles_of(*leaf)) plan.match.push_back(role);
      }
    }
    std::stable_partition(plan.match.begin(), plan.match.end(), [](const MatchRole& role) {
      return role.kind != MatchRole::Kind::Dropout;
    });
    for (MatchRole& role : plan.match) {
      if (role.kind == MatchRole::Kind::First && continues) role.kind = MatchRole::Kind::Next;
      continues = true;
    }
  }

  void explain(const Fragment& fragment, const Script& script, const ExecPlan& plan) const {
    const std::string here = node_label(plan.node);
    for (const ExecPlan& child : plan.children) {
      if (!child.skipped.empty() || plan.batching) continue;
      space_.context.explain(
          "ship", fmt::format("about {} rows of {} columns go from {} to {}", child.estimate.rows,
                              child.columns.size(), node_label(child.node), here));
    }
    const auto stored = std::ranges::count_if(all_leaves(script.result), [](const auto& leaf) {
      return leaf->table && !is_input(*leaf);
    });
    if (stored > 1) {
      space_.context.explain("one-statement", fmt::format("{} reads {} tables", here, stored));
    }
    for (const auto& [name, detail] : fragment.steps) space_.context.explain(name, detail);
  }

  static bool plays_in_a_match(const ExecPlan& plan) {
    return !plan.match.empty() || std::ranges::any_of(plan.children, plays_in_a_match);
  }

  std::vector<MatchRole> roles_of(const Relation& leaf) const {
    std::vector<MatchRole> found;
    for (const ColumnId id : leaf.columns) {
      const auto roles = space_.roles.find(id);
      if (is_input(leaf) || roles == space_.roles.end()) continue;
      found.insert(found.end(), roles->second.begin(), roles->second.end());
    }
    return found;
  }

  const Workspace& space_;
  Depth depth_;
  UniqueNames names_;
  std::size_t steps_ = 0;
  std::size_t level_ = 1;
};

bool takes_inputs(const ExecPlan& plan) {
  const std::optional<std::int64_t> limit = plan.node.upload_limit;
  return !limit || std::ranges::all_of(plan.children, [&](const ExecPlan& child) {
    return *limit > 0 && child.estimate.rows <= *limit;
  });
}

/// The node's ADQL is not the user's, so its places would mislead.
void add_statements(ExecPlan& plan, Context& context) {
  for (ExecPlan& child : plan.children) add_statements(child, context);
  Translation translation = translate(plan);
  for (Diagnostic diagnostic : translation.diagnostics) {
    diagnostic.range = {};
    diagnostic.message = fmt::format("at {}: {}", node_label(plan.node), diagnostic.message);
    if (diagnostic.severity == Severity::Error) throw Error(std::move(diagnostic));
    const bool is_new =
        std::ranges::count(context.diagnostics, diagnostic.code, &Diagnostic::code) == 0;
    if (diagnostic.severity == Severity::Warning && is_new) context.diagnostics.add(diagnostic);
  }
  plan.sql = std::move(translation.statements);
}

}  // namespace

bool runs_at(const Workspace& space, const QueryPtr& query, Site site) {
  const Script script = script_for(space.program, query);
  if (space.definitions_stay && !script.definitions.empty() && site != space.scratch) return false;
  for (const QueryPtr& statement : script.statements()) {
    for (const RelationPtr& leaf : all_leaves(statement)) {
      if (leaf->table && !is_input(*leaf) && space.site_of(*leaf->table) != site) return false;
    }
    if (!has_functions_for(space, statement, site)) return false;
  }
  const ExecPlan plan = Assembler(space, Assembler::Depth::Shallow).build({site, query}, {});
  return takes_inputs(plan) && translate(plan).ok();
}

ExecPlan assemble(Workspace& space, const Fragment& root) {
  ExecPlan plan =
      Assembler(space, Assembler::Depth::Whole).build(root, space.program.result_columns);
  plan.name = "result";
  add_statements(plan, space.context);
  return plan;
}

ExecPlan assemble_alone(const Workspace& space, const Fragment& fragment) {
  ExecPlan plan = Assembler(space, Assembler::Depth::Shallow)
                      .build(fragment, columns_of_items(*fragment.query));
  plan.name = "result";
  plan.sql = translate(plan).statements;
  return plan;
}

}  // namespace adql::planning
