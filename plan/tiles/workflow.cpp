#include "plan/tiles/workflow.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "adql/compiler/compile.h"
#include "base/text.h"
#include "compiler/bound/build.h"
#include "compiler/bound/fold_constants.h"
#include "compiler/bound/walk.h"
#include "compiler/geometry/frames.h"
#include "plan/endpoint.h"
#include "plan/join_store.h"
#include "plan/passwords.h"
#include "plan/sources/identities.h"
#include "plan/sources/table_names.h"
#include "plan/tiles/edits.h"
#include "plan/tiles/input_tables.h"
#include "plan/tiles/links.h"
#include "plan/tiles/partitioning.h"
#include "plan/writer/adql_writer.h"
#include "schema/merge.h"

namespace adql::tiles {
namespace {

using bound::ExprPtr;
using bound::Item;
using bound::Items;
using bound::Query;
using bound::RelationPtr;
using planning::adql_name;

std::int64_t bytes_of(const Items& items) {
  std::int64_t bytes = 0;
  for (const Item& item : items) bytes += is_numeric(item.expr->type) ? 8 : 24;
  return bytes;
}

/// By its alias, or by its table's name with or without the archive and the schema.
bool is_named(const bound::Relation& relation, const std::string& name) {
  const Table& table = *relation.table;
  const std::string with_schema = planning::qualified_name(table);
  const std::array names{relation.alias, table.name, with_schema, table.archive + ":" + table.name,
                         table.archive + ":" + with_schema};
  return std::ranges::any_of(
      names, [&](const std::string& own) { return equal_ignoring_case(name, own); });
}

/// Names each point's frame, so that a saved plan keeps its meaning if the metadata changes.
void pin_frames(bound::Program& program) {
  bound::rewrite_expressions(program, [&](const ExprPtr& node) {
    if (!bound::is_call(node, "point")) return node;
    bound::Expr pinned = *node;
    std::get<bound::Call>(pinned.detail).frame = to_string(geometry::frame_of(program, node));
    return bound::make(std::move(pinned));
  });
}

class WorkflowPlanner {
 public:
  WorkflowPlanner(bound::Program program, const Federation& federation,
                  const WorkflowOptions& options, InputProber& prober)
      : program_(std::move(program)),
        federation_(federation),
        options_(options),
        prober_(prober),
        run_query_(std::bind_front(&InputProber::rows, &prober)),
        join_(find_tiled_join(program_)),
        query_(*program_.result) {
    step_.table = options.table;
    step_.inputs.resize(2);
  }

  void write(Workflow& workflow) {
    check_given_keys();
    UniqueNames children;
    for (std::size_t i = 0; i < 2; ++i) describe_input(i, children);
    add_keys();
    const ExecPlan expand = expand_plan();
    const ExecPlan reduce = reduce_plan();
    workflow.join = join_plan();
    workflow.reduce = reduce;
    workflow.expand = expand;
    const Estimate& whole = workflow.join.estimate;
    for (ExecPlan* plan : {&workflow.reduce, &workflow.expand}) {
      plan->estimate = {whole.rows, whole.rows * plan->estimate.bytes, whole.basis};
    }
  }

 private:
  std::size_t keyed_sides() const { return join_.keyed_sides(); }

  std::string given_key(const bound::Relation& relation) const {
    for (const auto& [name, column] : options_.keys) {
      if (is_named(relation, name)) return column;
    }
    return {};
  }

  void check_given_keys() const {
    for (const auto& [name, column] : options_.keys) {
      if (is_named(*join_.sides[0].table, name) || is_named(*join_.sides[1].table, name)) continue;
      throw Error("unknown-table"_code,
                  fmt::format("--key names {}, which is not a table of this join", name));
    }
  }

  void describe_input(std::size_t i, UniqueNames& children) {
    JoinSide& side = join_.sides[i];
    const Table& table = *side.table->table;
    const std::string& alias = side.table->alias;
    const bool regular =
        !alias.empty() && std::isalpha(static_cast<unsigned char>(alias[0])) != 0 &&
        std::ranges::all_of(alias,
                            [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
    CrossmatchInput& input = step_.inputs[i];
    input.name = children.claim(regular ? alias : "part");
    input.table = federated_name(table);
    input.release = release_of(federation_, table);
    originals_[i] = side.table;
    partitions_[i] = aligned_partitions(side);
    if (i >= keyed_sides()) return;
    const Column& key = find_key(*side.table, given_key(*side.table));
    input.key = key.name;
    input.key_is_unchecked = partitions_[i].has_value();
    keys_[i] = tiles::column_of(program_, side.table, key);
  }

  std::optional<TablePartitions> aligned_partitions(const JoinSide& side) {
    std::optional<TablePartitions> found = prober_.partitions_of(*side.table->table);
    const bool is_aligned = found && is_at_columns(program_, {side.lon, side.lat}, *side.table,
                                                   found->position.lon, found->position.lat);
    return is_aligned ? std::move(found) : std::nullopt;
  }

  /// Adds the keys, as a_id and b_id, unless they are selected under those names.
  void add_keys() {
    Items& items = query_.items;
    UniqueNames names;
    for (Item& item : items) item.name = names.claim(item.name);
    step_.key = names.claim("match_id");
    for (std::size_t i = keyed_sides(); i-- > 0;) {
      CrossmatchInput& input = step_.inputs[i];
      input.stored_key = input.name + "_" + input.key;
      const auto item = std::ranges::find(items, input.stored_key, &Item::name);
      if (item != items.end() && item->expr->column() == keys_[i]->column()) continue;
      input.stored_key = names.claim(input.stored_key);
      items.insert(items.begin(), {keys_[i], input.stored_key});
    }
  }

  ExecPlan plan_at_store(CrossmatchStep::Kind kind, const char* name,
                         const std::string& table) const {
    const std::string url = without_password(options_.store);
    Federation store;
    ExecPlan plan{.name = name,
                  .node = Endpoint(url).kind == Endpoint::Kind::File
                              ? PlanNode{.archive = std::string(store_archive)}
                              : add_replica(store, std::string(store_archive), url).node,
                  .destination = Destination{url, table},
                  .crossmatch = step_};
    plan.crossmatch->kind = kind;
    return plan;
  }

  ExecPlan reduce_plan() const {
    ExecPlan plan = plan_at_store(CrossmatchStep::Kind::Reduce, "reduce", index_name(step_.table));
    Items keys{{bound::integer(0), step_.key}};
    std::vector<std::string> names{adql_name(step_.key)};
    for (std::size_t i = 0; i < keyed_sides(); ++i) {
      keys.push_back({keys_[i], step_.inputs[i].stored_key});
      names.push_back(adql_name(keys.back().name));
    }
    plan.adql = fmt::format("SELECT {}\nFROM {}:{}", join(names, ", "), store_archive,
                            adql_name(step_.table));
    plan.estimate.bytes = bytes_of(keys);
    return plan;
  }

  ExecPlan expand_plan() {
    ExecPlan plan = plan_at_store(CrossmatchStep::Kind::Expand, "expand", step_.table);
    planning::AdqlWriter writer(program_, planning::AdqlWriter::Tables::WithArchives);
    const std::string lookup =
        writer.script({}, bound::make(lookup_query(program_, join_, step_, keys_)));
    std::vector<std::string> names{step_.key};
    Items kept;
    std::string lines;  // A line each, with its comma first, so that any can be deleted.
    for (const Item& item : query_.items) {
      names.push_back(item.name);
      if (!is_wanted(step_, options_.columns, item.name)) continue;
      kept.push_back(item);
      lines += fmt::format("\n     , {} AS {}", writer.value(item.expr), adql_name(item.name));
    }
    check_columns_exist(options_.columns, names);
    plan.adql = std::string(lookup).insert(lookup.find("\nFROM "), lines);
    plan.estimate.bytes = 8 + bytes_of(kept);
    return plan;
  }

  /// The name of a column of `part` that holds `value`, which is added if there is none.
  std::string column_for(const ExprPtr& value, const char* wish, Query& part,
                         UniqueNames& names) const {
    const auto same = [&](const Item& item) { return bound::equal(item.expr, value); };
    const auto item = std::ranges::find_if(part.items, same);
    return item != part.items.end() ? item->name
                                    : part.items.emplace_back(Item{value, names.claim(wish)}).name;
  }

  /// The plan that fetches one input. The query then reads that in place of the table.
  ExecPlan part_plan(std::size_t i) {
    const JoinSide& side = join_.sides[i];
    CrossmatchInput& input = step_.inputs[i];
    Query part = bound::select_columns(program_, side.table, side.table->columns);
    // The join's own query has the filters too, and partitions are read as they are.
    if (!partitions_[i]) part.where = bound::all_of(side.filters);
    Table fetched{.archive = std::string(planning::input_archive), .name = input.name};
    UniqueNames names;
    for (Item& item : part.items) fetched.columns.push_back({item.name = names.claim(item.name)});
    const auto placing = [&](const ExprPtr& angle) {
      return partitions_[i] ? bound::column(program_, plain_column(angle)) : angle;
    };
    input.lon = column_for(placing(side.lon), "tile_lon", part, names);
    input.lat = column_for(placing(side.lat), "tile_lat", part, names);

    bound::Relation reader = *side.table;
    reader.table = std::make_shared<Table>(std::move(fetched));
    query_ = *bound::rewrite_queries(bound::make(query_), [&](const bound::QueryPtr& block) {
      Query changed = *block;
      changed.from = bound::rewrite(block->from, [&](const RelationPtr& leaf) {
        return leaf == originals_[i] ? bound::make(reader) : leaf;
      });
      return bound::make(std::move(changed));
    });

    ExecPlan plan{.name = input.name, .node = {.archive = side.table->table->archive}};
    if (const Archive* archive = federation_.find(plan.node.archive)) plan.node = archive->node;
    plan.estimate.bytes = bytes_of(part.items);
    plan.adql = federated_adql(program_, std::move(part));
    // A database file is read faster in one pass, and may be the one that the tiles are written to.
    const bool is_remote =
        !plan.node.replicas.empty() && !Endpoint(plan.node.replicas[0]).is_local();
    input.by_tile = partitions_[i] || is_remote_service(plan.node) ||
                    (is_remote && !side.table->table->sky_indexes.empty());
    return plan;
  }

  std::string pairs_adql() const {
    if (join_.kind != TiledJoin::Kind::Inner) return {};
    return federated_adql(
        program_,
        {.items = {{keys_[0], step_.inputs[0].stored_key}, {keys_[1], step_.inputs[1].stored_key}},
         .from = bound::join(bound::JoinKind::Inner, join_.sides[0].table, join_.sides[1].table),
         .where = bound::all_of(join_.conditions)});
  }

  SkyHistogram histogram_of(const JoinSide& side, const TablePartitions& partitions) const {
    const JoinLeaf leaf{side.table, true, side.filters};
    SkyHistogram histogram{
        partitions.bins_in(selection_of(program_, leaf, partitions.position).region)};
    const auto range_of = [&](bound::ColumnId id) {
      return partitions.range_of(program_.info(id).column.name);
    };
    for (const ExprPtr& reach : side.reaches) histogram.reach += upper_bound(reach, range_of);
    if (std::isinf(histogram.reach)) histogram.reach = greatest_reach(program_, side, run_query_);
    return histogram;
  }

  /// Takes an input's fingerprint, checks its key, and finds where its rows lie.
  SkyHistogram examine(std::size_t i, const ExecPlan& part) {
    const JoinSide& side = join_.sides[i];
    CrossmatchInput& input = step_.inputs[i];
    if (const std::optional<TablePartitions>& partitions = partitions_[i]) {
      input.fingerprint = partitions->fingerprint;
      return histogram_of(side, *partitions);
    }
    const bool is_service = is_remote_service(part.node);
    InputPass pass = is_service ? InputPass() : prober_.read_through(part.adql, input);
    if (!input.key.empty() && !(pass.keys_ascend && side.filters.empty()))
      check_key(*side.table, find_key(*side.table, input.key), run_query_);
    if (is_service) return build_histogram(program_, side, true, run_query_);
    input.fingerprint = pass.fingerprint;
    pass.histogram.reach = greatest_reach(program_, side, run_query_);
    return pass.histogram;
  }

  std::optional<TileSizes> sizes_for(const std::array<SkyHistogram, 2>& histograms) const {
    if (options_.tiles > 0) return TileSizes{options_.tiles};
    if (!partitions_[0] && !partitions_[1]) return std::nullopt;
    return prober_.tile_sizes_for(
        Density(histograms[0].bins).total() + Density(histograms[1].bins).total(),
        join_.sides[1].table->columns.size());
  }

  ExecPlan join_plan() {
    std::vector<ExecPlan> parts{part_plan(0), part_plan(1)};
    const std::array histograms{examine(0, parts[0]), examine(1, parts[1])};
    const double expected =
        partition_sky(program_, join_, histograms, sizes_for(histograms), run_query_, parts, step_);
    const std::int64_t rows = std::llround(std::min(expected, 1e15));
    step_.pairs = pairs_adql();
    // The new key counts a tile's rows, so they must come in the same order on every run. Those of
    // partitions do so anyway.
    query_.order_by.clear();
    for (std::size_t i = 0; i < keyed_sides() && !(partitions_[0] && partitions_[1]); ++i)
      query_.order_by.push_back({keys_[i]});

    ExecPlan plan = plan_at_store(CrossmatchStep::Kind::Join, "join", step_.table);
    plan.node = {};
    plan.adql = federated_adql(program_, query_);
    plan.estimate = {rows, rows * (8 + bytes_of(query_.items)), Estimate::Basis::Guess};
    plan.children = std::move(parts);
    plan.crossmatch->checksum = checksum_of(plan);
    return plan;
  }

  bound::Program program_;
  const Federation& federation_;
  const WorkflowOptions& options_;
  InputProber& prober_;
  RunQuery run_query_;
  TiledJoin join_;
  Query query_;
  std::array<RelationPtr, 2> originals_;  ///< As `query_` has them, before they gained their keys.
  std::array<ExprPtr, 2> keys_;
  /// Set for a side that is partitioned by the position that is matched.
  std::array<std::optional<TablePartitions>, 2> partitions_;
  CrossmatchStep step_;
};

}  // namespace

Query lookup_query(bound::Program& program, const TiledJoin& join, const CrossmatchStep& step,
                   const std::array<ExprPtr, 2>& keys) {
  Table index{.archive = std::string(store_archive), .name = index_name(step.table)};
  bound::Relation relation{.alias = "pairs", .table = std::make_shared<Table>(index)};
  relation.columns.push_back(program.add_column(step.key, Type::BigInt));
  for (std::size_t i = 0; i < join.keyed_sides(); ++i) {
    relation.columns.push_back(program.add_column(step.inputs[i].stored_key, keys[i]->type));
  }
  Query query{.items = {{bound::column(program, relation.columns[0]), step.key}},
              .from = bound::make(relation)};
  for (std::size_t i = 0; i < join.keyed_sides(); ++i) {
    const ExprPtr stored = bound::column(program, relation.columns[i + 1]);
    const bool optional = i == 1 && join.keeps_unmatched();
    query.from =
        bound::join(optional ? bound::JoinKind::Left : bound::JoinKind::Inner, query.from,
                    join.sides[i].table, bound::compare(bound::Op::Equal, keys[i], stored));
    // If a partner is no longer in its table, the row is left out, so that the count shows it.
    if (optional) {
      query.where =
          bound::any_of({bound::is_null(stored), bound::negation(bound::is_null(keys[i]))});
    }
  }
  return query;
}

std::optional<bound::Program> bind_join(const Node& query, const Federation& federation,
                                        CompileOptions options, Diagnostics& diagnostics) {
  options.catalog.tables.clear();
  append_catalog(options.catalog, federated_catalog(federation));
  Context context{options};
  std::optional<bound::Program> program = bind(with_table_names(query, federation), context);
  diagnostics.add(context.diagnostics);
  if (program) fold_constants(*program);
  return program;
}

Workflow plan_workflow(std::string_view query, const Federation& federation,
                       const WorkflowOptions& options, InputProber& prober) {
  Parsed parsed = parse(query, options.compile.mode);
  Workflow workflow{.diagnostics = parsed.diagnostics};
  if (!parsed.tree) return workflow;
  Context context{options.compile};
  try {
    if (auto program = bind_join(*parsed.tree, federation, options.compile, context.diagnostics)) {
      pin_frames(*program);
      // Lowering a copy shows the query's faults now, at their places, and not at the first tile.
      bound::Program trial = *program;
      WorkflowPlanner planner(*std::move(program), federation, options, prober);
      lower(trial, {}, context);
      planner.write(workflow);
    }
  } catch (const Error& error) {
    if (error.diagnostic().range.line == 0) throw;
    context.diagnostics.add(error.diagnostic());
  }
  workflow.diagnostics.add(context.diagnostics);
  return workflow;
}

}  // namespace adql::tiles
