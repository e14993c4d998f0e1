#include "runtime/tiles/tiled_query.h"

#include <algorithm>
#include <utility>

#include "dialects/embedded.h"
#include "dialects/rewrites/rewrites.h"
#include "plan/tiles/tiled_blocks.h"
#include "runtime/rows/concatenate.h"
#include "runtime/tables/hats/statistics.h"
#include "runtime/tiles/catalogue_input.h"
#include "runtime/tiles/matcher.h"
#include "runtime/tiles/sorted_input.h"
#include "runtime/tiles/survey.h"

namespace adql::tiles {
namespace {

Statements compiled(const bound::Program& program, CompileOptions options, Spatial spatial) {
  if (spatial != Spatial::Auto) options.spatial = spatial;
  Context context{options};
  return emit_query({program, options}, embedded_dialect(), context);
}

std::unique_ptr<RowReader> run_whole(const bound::Program& program, const CompileOptions& options,
                                     const QuerySetting& setting) {
  return run_compiled(setting.engine, std::bind_front(compiled, program, options),
                      program.result_columns, setting.cancellation);
}

/// What is known of an input before the tiles are cut.
struct InputFacts {
  std::shared_ptr<const hats::Catalogue> catalogue;
  std::optional<hats::ColumnRanges> ranges;
  std::optional<Spool> rows;  ///< Of one that is no catalogue.
  std::vector<Density::Bin> bins;
  Moc coverage = ~Moc();
  double margin = 0;
};

/// One join: its tiles, and its inputs made ready for them.
class BlockRun {
 public:
  BlockRun(TiledBlock block, const CompileOptions& options, const QuerySetting& setting)
      : block_(std::move(block)), setting_(setting), facts_(block_.inputs.size()) {
    for (std::size_t i = 0; i < facts_.size(); ++i) learn_of(block_.inputs[i], options, facts_[i]);
    for (std::size_t i = 1; i < facts_.size(); ++i) {
      const auto ranges = std::bind_front(&BlockRun::range_of, this);
      facts_[i].margin = std::min(upper_bound(block_.inputs[i].margin, ranges), 180.0);
    }
    narrow_catalogues();
    map_.emplace(cut());
    std::vector<std::shared_ptr<TileInput>> inputs;
    for (std::size_t i = 0; i < facts_.size(); ++i) inputs.push_back(prepare(i, *map_));
    const Resources& resources = setting.resources;
    matcher_.emplace(std::move(inputs), std::bind_front(compiled, block_.join, options),
                     block_.join.result_columns,
                     resources.memory_limit() / parts_at_once(resources));
  }

  /// Joins anew each time.
  static std::unique_ptr<RowReader> read(const std::shared_ptr<BlockRun>& run) {
    const QuerySetting& setting = run->setting_;
    const std::size_t count = run->map_->size();
    const auto progress = std::make_shared<Report::Timer>(
        setting.report, "join by tile", false, static_cast<std::int64_t>(count), "tiles");
    const auto open = [run, progress](std::size_t tile, const Cancellation& cancellation) {
      progress->count_rows(1);
      return run->matcher_->match(tile, cancellation);
    };
    return concatenate({.columns = run->block_.join.result_columns}, count, open,
                       setting.cancellation, parts_at_once(setting.resources),
                       bytes_ahead(setting.resources));
  }

 private:
  void learn_of(const BlockInput& input, const CompileOptions& options, InputFacts& facts) const {
    if (input.partitioned) {
      facts.catalogue = setting_.catalogue_of(*input.partitioned);
      facts.ranges.emplace(facts.catalogue, setting_.resources, setting_.cancellation);
      return;
    }
    const std::unique_ptr<RowReader> rows = run_whole(input.rows, options, setting_);
    SkySurvey survey(input.columns.size(), input.columns.size() + 1);
    Spool& kept = facts.rows.emplace(rows->table(), bytes_ahead(setting_.resources));
    for (Batch batch; rows->next_batch(batch); kept.add(std::exchange(batch, {})))
      survey.add(batch);
    facts.bins = survey.bins();
    facts.coverage = survey.coverage();
  }

  Interval range_of(bound::ColumnId id) {
    for (std::size_t i = 0; i < facts_.size(); ++i) {
      const BlockInput& input = block_.inputs[i];
      const auto place =
          static_cast<std::size_t>(std::ranges::find(input.columns, id) - input.columns.begin());
      InputFacts& facts = facts_[i];
      if (place == input.columns.size()) continue;
      if (facts.ranges) return facts.ranges->of(facts.catalogue->place_of(input.names[place]));
      Interval values{HUGE_VAL, -HUGE_VAL};
      for (std::size_t number = 0; facts.rows && number < facts.rows->batch_count(); ++number) {
        const Batch batch = facts.rows->batch(number);
        hats::include_values(values, batch.columns[place], batch.rows);
      }
      return values;
    }
    return {};
  }

  /// A catalogue is needed only near the rows of the required inputs, which may be a few targets.
  void narrow_catalogues() {
    for (std::size_t i = 0; i < facts_.size(); ++i) {
      if (!facts_[i].catalogue) continue;
      Moc& region = block_.inputs[i].selection.region;
      for (std::size_t other = 0; other < facts_.size(); ++other) {
        const BlockInput& input = block_.inputs[other];
        const Moc& known = input.partitioned ? input.selection.region : facts_[other].coverage;
        if (other == i || !input.is_required || known.share_of_sky() > 0.5) continue;
        region = region & known.widened(facts_[i].margin + facts_[other].margin);
      }
      facts_[i].bins = hats::density_of(*facts_[i].catalogue, region).bins();
    }
  }

  /// By the first input, and the largest of the others.
  std::vector<Tile> cut() const {
    const auto rows_of = [](const InputFacts& facts) { return Density(facts.bins).total(); };
    const auto second = std::ranges::max_element(facts_.begin() + 1, facts_.end(), {}, rows_of);
    const BlockInput& input = block_.inputs[static_cast<std::size_t>(second - facts_.begin())];
    const double most_rows = most_rows_in_a_tile(setting_.resources, input.columns.size());
    std::vector<Tile> tiles = cut_tiles(Density(facts_[0].bins), Density(second->bins),
                                        !input.is_required, second->margin,
                                        tile_sizes(rows_of(facts_[0]) + rows_of(*second), most_rows,
                                                   setting_.resources.thread_count()));
    if (!input.is_required && facts_[0].rows) tiles.emplace_back();  // For rows with no position.
    return tiles;
  }

  std::shared_ptr<TileInput> prepare(std::size_t i, const TileMap& map) {
    const BlockInput& input = block_.inputs[i];
    InputFacts& facts = facts_[i];
    const std::optional<double> margin = i > 0 ? std::optional(facts.margin) : std::nullopt;
    if (!facts.rows) {
      hats::Scan scan{facts.catalogue, {}, input.selection};
      for (const std::string& name : input.names)
        scan.columns.push_back(facts.catalogue->place_of(name));
      return std::make_shared<CatalogueInput>(*input.table, std::move(scan), map, margin,
                                              setting_.cancellation);
    }
    const std::size_t width = input.columns.size();
    const auto sorted =
        std::make_shared<SortedInput>(*input.table, Placement{map, width, width + 1, margin});
    const std::unique_ptr<RowReader> rows = facts.rows->read();
    facts.rows.reset();
    for (Batch batch; rows->next_batch(batch); setting_.cancellation.check()) sorted->add(batch);
    sorted->finish();
    return sorted;
  }

  TiledBlock block_;
  QuerySetting setting_;
  std::vector<InputFacts> facts_;
  std::optional<TileMap> map_;
  std::optional<Matcher> matcher_;
};

}  // namespace

std::unique_ptr<RowReader> run_by_tile(BoundQuery query, const QuerySetting& setting) {
  // Each half of a FULL JOIN can be run by tile.
  Context context{query.options};
  bound::Rewriting rewriting{query.program, embedded_dialect(), context};
  rewrite_queries(query.program, std::bind_front(bound::full_joins, std::ref(rewriting)));

  const auto partitions = [&](const Table& table) -> std::optional<PartitionedTable> {
    const std::shared_ptr<const hats::Catalogue> catalogue = setting.catalogue_of(table);
    if (!catalogue) return std::nullopt;
    const auto rows = static_cast<double>(catalogue->table.row_count.value_or(0));
    return PartitionedTable{
        catalogue->position(),
        rows > most_rows_in_a_tile(setting.resources, table.columns.size()) / 8};
  };
  TiledQuery tiled = cut_into_tiles(std::move(query.program), partitions);
  if (tiled.blocks.empty()) return nullptr;
  for (TiledBlock& block : tiled.blocks) {
    const std::shared_ptr<const Table> table = block.table;
    const auto run = std::make_shared<BlockRun>(std::move(block), query.options, setting);
    if (!table) return BlockRun::read(run);
    setting.loaded.push_back(*table);
    setting.engine.stream(*table, [run] { return BlockRun::read(run); });
  }
  return run_whole(tiled.rest, query.options, setting);
}

}  // namespace adql::tiles
