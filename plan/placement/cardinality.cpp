#include "plan/placement/cardinality.h"

#include <fmt/core.h>

#include <cmath>

#include "compiler/bound/build.h"
#include "plan/covers.h"
#include "plan/placement/assembly.h"
#include "plan/placement/conditions.h"
#include "plan/writer/adql_writer.h"

namespace adql::planning {

using namespace bound;

namespace {

constexpr double guess_for_own_table = 1e4;
constexpr double guess_for_archive = 1e6;
/// A probe stops counting here, so that asking never costs as much as the query.
constexpr std::int64_t probe_limit = 100'000;

double rows_passing(const Program& program, const RelationPtr& leaf, const ExprPtr& condition,
                    double rows) {
  // In a cached plan a cone's centre is a parameter. Any centre gives the same estimate.
  const ExprPtr placed = replace(condition, [](const ExprPtr& node) {
    return node->op == Op::Parameter ? number(0) : nullptr;
  });
  if (const auto near = proximity_in(program, placed, columns_in(leaf))) {
    const double share = share_of_sky(constant_number(near->radius).value_or(1));
    constexpr double square_degrees = 41253;
    const auto& density = leaf->table->match.density;
    return std::min(rows, share * (density ? *density * square_degrees : rows));
  }
  if (condition->op != Op::Equal && condition->op != Op::InList) return rows / 3;
  const auto values = static_cast<double>(condition->args.size() - 1);
  return std::min(rows,
                  is_key(program, *leaf->table, condition->args[0]) ? values : values * rows / 10);
}

Cardinality estimate_from_metadata(const Program& program, const RelationPtr& leaf,
                                   const Exprs& conditions) {
  const Table& table = *leaf->table;
  Cardinality size{table.archive.empty() ? guess_for_own_table : guess_for_archive,
                   Estimate::Basis::Guess};
  if (table.row_count) size = {static_cast<double>(*table.row_count), Estimate::Basis::Metadata};
  for (const ExprPtr& condition : conditions) {
    size.rows = std::max(rows_passing(program, leaf, condition, size.rows), 1.0);
  }
  return size;
}

/// Such a count may scan a whole survey, long after we have stopped waiting for it. Unless a region
/// narrows it, it is asked for only if the query has no table of the user's to start from.
bool is_worth_a_whole_count(const Workspace& space, const RelationPtr& leaf,
                            const Exprs& conditions) {
  const auto is_region = [&](const ExprPtr& condition) {
    return region_in(space.program, condition, columns_in(leaf)).has_value();
  };
  return std::ranges::any_of(conditions, is_region) ||
         std::ranges::all_of(space.sites_of(space.program.result),
                             [](Site site) { return is_service(site); });
}

struct Probe {
  RelationPtr leaf;
  ExecPlan plan;
  bool stops = true;  ///< At probe_limit.
};

std::optional<Probe> probe_for(Workspace& space, const RelationPtr& leaf, const Exprs& conditions) {
  const Site site = space.site_of(*leaf->table);
  Query count{.items = {{aggregate("count", Type::BigInt, {}), "n"}},
              .from = leaf,
              .where = all_of(conditions)};
  const bool stops = !lacks(site->catalog.extensions, "subquery-in-from");
  if (stops) {
    Query rows = count;
    rows.items = {{integer(1), "one"}};
    rows.limit = probe_limit;
    count.from = subquery(space.program, make(std::move(rows)), "t");
    count.where = nullptr;
  } else if (!is_worth_a_whole_count(space, leaf, conditions)) {
    return std::nullopt;
  }
  std::optional<ExecPlan> plan = assemble_probe(space, {site, make(std::move(count)), {1}});
  return plan ? std::optional(Probe{leaf, *std::move(plan), stops}) : std::nullopt;
}

void take_counts(Workspace& space, const std::vector<Probe>& probes, const Prober& prober) {
  std::vector<ExecPlan> plans(probes.size());
  std::ranges::transform(probes, plans.begin(), &Probe::plan);
  const std::vector<std::optional<std::int64_t>> counts = prober(plans);
  for (std::size_t i = 0; i < std::min(counts.size(), probes.size()); ++i) {
    const std::optional<std::int64_t> count = counts[i];
    if (!count) continue;
    const RelationPtr& leaf = probes[i].leaf;
    Cardinality& size = space.table_sizes[leaf];
    const bool is_whole = !probes[i].stops || *count < probe_limit;
    if (is_whole || size.rows < probe_limit) size = {static_cast<double>(*count)};
    if (is_whole) space.counts[leaf] = size.rows;
    space.context.explain("probe", fmt::format("{} has {}{} rows that pass", leaf->alias,
                                               is_whole ? "" : "at least ", *count));
  }
}

Cardinality estimate_definition(const Workspace& space, DefinitionId id) {
  const QueryPtr& query = space.program.definition(id).query;
  const auto known = space.definition_sizes.find(query);
  if (known != space.definition_sizes.end()) return known->second;
  return space.definition_sizes[query] = estimate(space, query);
}

Cardinality estimate_part(const Workspace& space, const RelationPtr& part) {
  switch (part->kind) {
    case Relation::Kind::Subquery: return estimate(space, part->query);
    case Relation::Kind::Reference: return estimate_definition(space, part->definition);
    case Relation::Kind::Table:
      if (is_input(*part)) return space.inputs.at(part->table).size;
      return space.table_sizes.contains(part) ? space.table_sizes.at(part)
                                              : estimate_from_metadata(space.program, part, {});
    default: break;
  }
  const ColumnSet left = columns_in(part->left);
  const ColumnSet right = columns_in(part->right);
  const bool linked =
      part->best_by || std::ranges::any_of(conjuncts(part->on),
                                           [&](const auto& on) { return links(on, left, right); });
  return estimate_join(estimate(space, part->left), estimate(space, part->right), part->join,
                       linked);
}

}  // namespace

bool is_key(const Program& program, const Table& table, const ExprPtr& expr) {
  return expr->op == Op::Column && std::ranges::any_of(table.indexes, [&](const Index& index) {
           return index.unique &&
                  index.columns == std::vector{program.info(expr->column()).column.name};
         });
}

void estimate_tables(Workspace& space, const Prober& prober) {
  space.table_sizes.clear();
  space.definition_sizes.clear();
  std::vector<Probe> probes;
  const bool has_choices = prober && space.sites_of(space.program.result).size() > 1;
  rewrite_queries(space.program, [&](const QueryPtr& block) {
    for (const RelationPtr& leaf : leaves(block->from)) {
      for (const ColumnId id : leaf->columns) space.aliases.emplace(id, leaf->alias);
      if (!leaf->table || is_input(*leaf) || space.table_sizes.contains(leaf)) continue;
      const Exprs conditions = conditions_on(*block, leaf);
      space.table_sizes[leaf] = estimate_from_metadata(space.program, leaf, conditions);
      const bool is_known = conditions.empty() && leaf->table->row_count;
      if (!has_choices || is_known) continue;
      if (auto probe = probe_for(space, leaf, conditions)) probes.push_back(*std::move(probe));
    }
    return block;
  });
  if (!probes.empty()) take_counts(space, probes, prober);
}

Cardinality estimate_join(Cardinality left, Cardinality right, JoinKind kind, bool linked) {
  double rows = linked ? std::min(left.rows, right.rows) : left.rows * right.rows;
  if (kind == JoinKind::Left || kind == JoinKind::Full) rows = std::max(rows, left.rows);
  if (kind == JoinKind::Right || kind == JoinKind::Full) rows = std::max(rows, right.rows);
  return {std::min(rows, double{Estimate::unknown}), std::max(left.basis, right.basis)};
}

Cardinality estimate(const Workspace& space, const RelationPtr& from, Exprs conditions) {
  JoinParts parts;
  for (const RelationPtr& part : inner_join_parts(from, conditions)) {
    parts.emplace_back(estimate_part(space, part), columns_in(part));
  }
  return estimate_joins(std::move(parts), conditions);
}

Cardinality estimate_joins(JoinParts parts, const Exprs& conditions) {
  auto [size, joined] = parts.front();
  parts.erase(parts.begin());
  if (parts.empty()) return size;
  const JoinGraph graph(conditions);
  while (!parts.empty()) {
    auto next = std::ranges::find_if(parts, [&, &so_far = joined](const auto& part) {
      return graph.links(so_far, part.second);
    });
    const bool linked = next != parts.end();
    if (!linked) next = parts.begin();
    size = estimate_join(size, next->first, JoinKind::Inner, linked);
    joined.merge(next->second);
    parts.erase(next);
  }
  return size;
}

Cardinality estimate(const Workspace& space, const QueryPtr& query) {
  Cardinality size;
  for (const QueryPtr& operand : query->operands) {
    const Cardinality more = estimate(space, operand);
    const bool adds = query->set_op == SetOp::Union || operand == query->operands.front();
    size = {size.rows + (adds ? more.rows : 0), std::max(size.basis, more.basis)};
  }
  if (!query->from) return size;
  size = estimate(space, query->from, conjuncts(query->where));
  if (is_grouped(*query)) size.rows = query->group_by.empty() ? 1 : std::ceil(size.rows / 10);
  if (query->limit) size.rows = std::min(size.rows, static_cast<double>(*query->limit));
  return size;
}

}  // namespace adql::planning
