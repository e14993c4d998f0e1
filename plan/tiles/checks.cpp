#include "plan/tiles/checks.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "adql/compiler/syntax/search.h"
#include "compiler/bound/build.h"
#include "plan/tiles/edits.h"
#include "plan/tiles/input_tables.h"
#include "plan/tiles/sky_histogram.h"
#include "plan/tiles/workflow.h"

namespace adql::tiles {
namespace {

bound::Program bind_or_throw(const Node& query, const Federation& federation,
                             CompileOptions options) {
  options.mode = Mode::Extended;
  Diagnostics diagnostics;
  if (auto program = bind_join(query, federation, options, diagnostics)) return *std::move(program);
  throw_plan_fault(diagnostics);
}

}  // namespace

Node query_over_tables(const ExecPlan& join) {
  Node script = parse_plan_adql(join.adql);
  rewrite(script, [&](Node& table) {
    if (table.kind != Kind::Table) return;
    for (const CrossmatchInput& input : join.crossmatch.value().inputs) {
      if (dotted_name(table) != "#" + input.name) continue;
      const Node whole = parse_plan_adql("SELECT * FROM " + input.table);
      const Node* alias = table.child(Kind::Alias);
      Node replacement = *find_all(whole, Kind::Table).at(0);
      replacement.children.push_back(alias != nullptr ? *alias : Node{Kind::Alias, input.name});
      table = std::move(replacement);
      return;
    }
  });
  return script;
}

std::string find_tiling_fault(const Node& query, const ExecPlan& join, const Federation& federation,
                              const CompileOptions& options, const RunQuery& run_query) {
  const CrossmatchStep& step = join.crossmatch.value();
  const bound::Program program = bind_or_throw(query, federation, options);
  const TiledJoin tiled = find_tiled_join(program);
  std::array<SkyHistogram, 2> histograms;
  double margin = tiled.reach;
  for (std::size_t i = 0; i < 2; ++i) {
    const CrossmatchInput& input = step.inputs.at(i);
    const bound::Relation& table = *tiled.sides[i].table;
    if (!input.key.empty()) check_key(table, find_key(table, input.key), run_query);
    histograms[i] = build_histogram(program, tiled.sides[i], !input.rows, run_query);
    margin += histograms[i].reach;
  }
  if (std::min(margin, 180.0) > step.margin) {
    return fmt::format("pairs can lie {:.3g} arcseconds apart, but the margin is {:.3g}",
                       margin * 3600, step.margin * 3600);
  }
  const TileMap map(step.tiles);
  const auto find_gap = [&] {
    return map.find_gap(Density(histograms[0].bins), Density(histograms[1].bins),
                        tiled.keeps_unmatched(), margin);
  };
  if (!find_gap()) return {};
  // Where the sky is crowded, the tiles were cut from finer counts.
  for (std::size_t i = 0; i < 2; ++i)
    refine_histogram(program, tiled.sides[i], fewest_rows_to_refine, run_query, histograms[i]);
  const std::optional<healpix::Cell> gap = find_gap();
  if (!gap) return {};
  return fmt::format("rows of {} in the HEALPix cell {}/{} lie in none of the tiles",
                     step.inputs[0].table, gap->order, gap->index);
}

std::string count_of_false_pairs(const Node& query, const CrossmatchStep& step,
                                 const Federation& federation, const CompileOptions& options) {
  bound::Program program = bind_or_throw(query, federation, options);
  TiledJoin join = find_tiled_join(program);
  if (!join.gives_pairs()) return {};
  join.kind = TiledJoin::Kind::Inner;
  std::array<bound::ExprPtr, 2> keys;
  for (std::size_t i = 0; i < 2; ++i) {
    bound::RelationPtr& table = join.sides[i].table;
    const auto& columns = table->table->columns;
    const auto key = std::ranges::find(columns, step.inputs.at(i).key, &Column::name);
    if (key == columns.end()) return {};
    keys[i] = column_of(program, table, *key);
  }
  bound::Query count = lookup_query(program, join, step, keys);
  count.items = {{bound::aggregate("count", Type::BigInt, {}), "n"}};
  const bound::ExprPtr holds =
      bound::all_of({bound::all_of(join.conditions), bound::all_of(join.sides[0].filters)});
  count.where =
      bound::compare(bound::Op::Equal, bound::choose(holds, bound::integer(1), bound::integer(0)),
                     bound::integer(0));
  return federated_adql(program, std::move(count));
}

}  // namespace adql::tiles
