#include "runtime/crossmatch/prober.h"

#include <algorithm>
#include <utility>

#include "runtime/crossmatch/catalogues.h"
#include "runtime/crossmatch/fingerprint.h"
#include "runtime/tables/hats/statistics.h"
#include "runtime/tiles/matcher.h"
#include "runtime/tiles/survey.h"

namespace adql::crossmatch {
namespace {

/// Whether the keys are integers, each greater than the one before. It updates `last`.
bool keys_go_on_ascending(const Array& cells, std::size_t rows, std::int64_t& last) {
  const Array keys = converted(cells, rows, Type::BigInt);
  if (keys.layout != Array::Layout::Int64) return false;
  for (std::size_t i = 0; i < rows; ++i) {
    const std::int64_t key = keys.cells<std::int64_t>()[i];
    if (keys.is_null(i) || key <= std::exchange(last, key)) return false;
  }
  return true;
}

}  // namespace

SourceProber::SourceProber(Executor& executor, Plan plan, const Cancellation& cancellation,
                           Report& report)
    : executor_(executor),
      resources_(executor.options().read.resources),
      plan_(std::move(plan)),
      cancellation_(cancellation),
      report_(report) {}

std::vector<Row> SourceProber::rows(const std::string& adql) {
  return all_rows(*executor_.run(plan_(adql), cancellation_, report_));
}

tiles::InputPass SourceProber::read_through(const std::string& adql, const CrossmatchInput& input) {
  const ExecPlan plan = plan_(adql);
  const auto place_of = [&](const std::string& name) {
    return static_cast<std::size_t>(std::ranges::find(plan.columns, name, &Column::name) -
                                    plan.columns.begin());
  };
  Fingerprint fingerprint(own_columns(plan.columns, input));
  tiles::SkySurvey survey(place_of(input.lon), place_of(input.lat));
  const std::size_t key = place_of(input.key);
  bool ascends = key < plan.columns.size() && is_integer(plan.columns[key].type);
  std::int64_t last_key = INT64_MIN;
  const std::unique_ptr<RowReader> reader = executor_.run(plan, cancellation_, report_);
  for (Batch batch; reader->next_batch(batch);) {
    fingerprint.add(batch);
    survey.add(batch);
    ascends = ascends && keys_go_on_ascending(batch.columns[key], batch.rows, last_key);
  }
  return {fingerprint.text(), {survey.bins(), fingerprint.rows()}, ascends};
}

std::optional<tiles::TablePartitions> SourceProber::partitions_of(const Table& table) {
  const Archive* archive = executor_.federation().find(table.archive);
  const auto catalogue =
      archive != nullptr ? catalogue_of(table, archive->node, executor_) : nullptr;
  if (!catalogue) return std::nullopt;
  const auto ranges = std::make_shared<hats::ColumnRanges>(catalogue, resources_, cancellation_);
  return tiles::TablePartitions{
      catalogue->position(), hats::fingerprint_of(*catalogue),
      [catalogue](const Moc& region) { return hats::density_of(*catalogue, region).bins(); },
      [catalogue, ranges](const std::string& column) {
        return ranges->of(catalogue->place_of(column));
      }};
}

tiles::TileSizes SourceProber::tile_sizes_for(double rows, std::size_t columns) const {
  return tiles::tile_sizes(rows, tiles::most_rows_in_a_tile(resources_, columns),
                           resources_.thread_count());
}

}  // namespace adql::crossmatch
