#include <fmt/core.h>

#include <chrono>
#include <functional>
#include <mutex>

#include "base/text.h"
#include "dialects/embedded.h"
#include "plan/join_store.h"
#include "plan/tiles/checks.h"
#include "plan/tiles/edits.h"
#include "runtime/crossmatch/steps.h"
#include "runtime/crossmatch/tiled_input.h"
#include "runtime/io/parallel.h"
#include "runtime/tiles/matcher.h"

namespace adql::crossmatch {
namespace {

using State = JoinRecord::State;

std::string unfinished_name(const std::string& table) {
  return table + "_joining";
}

/// A tile's rows, each after its new key.
class KeyedRows final : public BatchReader<> {
 public:
  KeyedRows(RowReader& rows, const Table& table, std::size_t tile)
      : rows_(rows), table_(table), key_(static_cast<std::int64_t>(tile) * keys_in_a_tile) {}

  const Table& table() const override { return table_; }

  bool next_batch(Batch& batch) override {
    if (!rows_.next_batch(batch)) return false;
    ArrayBuilder keys(Type::BigInt);
    for (std::size_t i = 0; i < batch.rows; ++i) keys.add_number(++key_);
    batch.columns.insert(batch.columns.begin(), keys.finish());
    return true;
  }

 private:
  static constexpr std::int64_t keys_in_a_tile = 10'000'000'000;

  RowReader& rows_;
  const Table& table_;
  std::int64_t key_;
};

/// Matches the tiles that are not yet in the store.
class TileRunner {
 public:
  explicit TileRunner(const Job& job)
      : job_(job),
        map_(job.step.tiles),
        inputs_{std::make_shared<TiledInput>(job, map_, 0),
                std::make_shared<TiledInput>(job, map_, 1)},
        joined_{.columns = translated(Spatial::Auto).columns},
        matcher_(
            {inputs_[0], inputs_[1]},
            [this](Spatial spatial) { return translated(spatial).statements; }, joined_.columns,
            job.executor.options().read.resources.memory_limit() / job.options.jobs) {
    joined_.columns.insert(joined_.columns.begin(), {job.step.key, Type::BigInt});
  }

  const std::vector<Column>& columns() const { return joined_.columns; }

  /// Reads the inputs, for all the tiles but the `finished`.
  std::vector<InputRecord> prepare(const std::set<std::size_t>& finished) {
    std::vector<InputRecord> inputs(2);
    Cancellation siblings(&job_.cancellation);
    for_each_in_parallel(
        2, job_.options.jobs,
        [&](std::size_t i) { inputs[i] = inputs_[i]->prepare(finished, siblings); },
        [&] { siblings.cancel(); });
    return inputs;
  }

  std::string fingerprint_now(std::size_t input) const { return inputs_[input]->fingerprint_now(); }

  void run(const std::set<std::size_t>& finished) {
    std::vector<std::size_t> left;
    for (std::size_t tile = 0; tile < job_.step.tiles.size(); ++tile) {
      if (finished.contains(tile)) continue;
      left.push_back(tile);
      work_left_ += work_in(tile);
    }
    done_ = finished.size();
    Cancellation siblings(&job_.cancellation);
    start_ = std::chrono::steady_clock::now();
    for_each_in_parallel(
        left.size(), job_.options.jobs, [&](std::size_t i) { match(left[i], siblings); },
        [&] { siblings.cancel(); });
  }

 private:
  double work_in(std::size_t tile) const {
    constexpr double overhead_in_rows = 1000;
    return static_cast<double>(job_.step.tiles[tile].rows) + overhead_in_rows;
  }

  Translation translated(Spatial spatial) const {
    CompileOptions options{.catalog = job_.options.compile.catalog};
    options.spatial = spatial;
    options.catalog.complete = true;
    options.catalog.tables.clear();
    for (const auto& input : inputs_)
      options.catalog.tables.push_back(std::make_shared<Table>(input->table()));
    Translation join = translate(job_.plan.adql, embedded_dialect(), options);
    if (!join.ok()) tiles::throw_plan_fault(join.diagnostics);
    return join;
  }

  void match(std::size_t tile, const Cancellation& cancellation) {
    const std::unique_ptr<RowReader> rows = matcher_.match(tile, cancellation);
    const auto keyed = rows ? std::make_unique<KeyedRows>(*rows, joined_, tile) : nullptr;
    job_.store.add_tile(unfinished_name(job_.step.table), keyed.get(), job_.step.table, tile);
    const std::scoped_lock lock(mutex_);
    work_done_ += work_in(tile);
    work_left_ -= work_in(tile);
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start_;
    ++done_;
    if (job_.options.progress) {
      job_.options.progress(
          {done_, job_.step.tiles.size(), spent.count() * work_left_ / work_done_});
    }
  }

  const Job& job_;
  tiles::TileMap map_;
  std::array<std::shared_ptr<TiledInput>, 2> inputs_;
  Table joined_;
  tiles::Matcher matcher_;

  std::mutex mutex_;  ///< For what follows.
  std::size_t done_ = 0;
  double work_done_ = 0;
  double work_left_ = 0;
  std::chrono::steady_clock::time_point start_;
};

JoinRecord new_record(const Job& job) {
  JoinRecord record{.name = job.step.table, .checksum = tiles::checksum_of(job.plan)};
  if (record.checksum == job.step.checksum) record.pairs = job.step.pairs;
  for (std::size_t i = 0; i < 2; ++i) {
    const CrossmatchInput& input = job.step.inputs[i];
    job.require_release(input, input.release, "the tiles were cut",
                        "run `adqlc crossmatch plan` again");
    record.releases[i] = job.current_release(input);
  }
  return record;
}

[[noreturn]] void throw_changed(const CrossmatchInput& input, const char* when, const char* hint) {
  throw Error("input-changed"_code, fmt::format("{} has changed {}", input.table, when), hint);
}

/// Throws Error if the tiles and the margin may no longer give all the rows.
void check_against_plan(const Job& job, const std::vector<InputRecord>& inputs) {
  constexpr const char* hint = "run `adqlc crossmatch plan` again";
  const bool is_edited = tiles::checksum_of(job.plan) != job.step.checksum;
  bool is_same = true;
  bool has_changed = false;
  for (std::size_t i = 0; i < 2; ++i) {
    const CrossmatchInput& planned = job.step.inputs[i];
    is_same &= planned.fingerprint == inputs[i].fingerprint;
    if (planned.fingerprint.empty() || planned.fingerprint == inputs[i].fingerprint) continue;
    // An edit of the query that fetches an input changes its fingerprint too.
    if (!is_edited) throw_changed(planned, "since the tiles were cut", hint);
    has_changed = true;
  }
  if (is_same && !is_edited) return;
  std::string fault;
  try {
    fault = tiles::find_tiling_fault(tiles::query_over_tables(job.plan), job.plan,
                                     job.executor.federation(), job.options.compile,
                                     std::bind_front(&Job::rows, &job));
  } catch (const Error& error) {
    const std::string& code = error.diagnostic().code;
    if (!is_edited || (code != "cannot-tile" && code != "unknown-column")) throw;
    fault = fmt::format("its tiles cannot be checked: {}", error.what());
    has_changed = false;
  }
  if (fault.empty()) return;
  if (!is_edited || has_changed)
    throw Error("input-changed"_code, "the inputs no longer fit the plan: " + fault, hint);
  job.report.warn("edited-plan"_code, "this edited plan may leave rows out: " + fault, hint);
}

/// Throws Error if one of the names that the join needs is taken by a table that may not be
/// dropped. `is_ours` says that the store has a record of a join of this name.
void check_names_are_free(const Job& job, bool is_ours, bool same_join) {
  const std::string& name = job.step.table;
  if (is_ours && job.store.has(unfinished_name(name)) &&
      job.store.count(unfinished_name(name)) == 0) {
    job.store.drop(unfinished_name(name));
  }
  for (const std::string& table : {name, unfinished_name(name), index_name(name)}) {
    if ((is_ours && job.options.replace) || (same_join && table != name) || !job.store.has(table))
      continue;
    throw Error("table-exists"_code,
                fmt::format("the store already has a table {}{}", table,
                            is_ours ? ", from another plan or other inputs" : ""),
                is_ours ? "give --replace to drop it, or plan with another --into"
                        : "plan with another --into");
  }
}

void start_afresh(const Job& job, const JoinRecord& record, const std::vector<Column>& columns) {
  const std::string& name = job.step.table;
  if (job.options.replace) job.store.drop(name);
  if (job.options.replace) job.store.drop(index_name(name));
  job.store.drop(unfinished_name(name));
  job.store.forget_tiles(name);
  job.store.save(record);
  job.store.create(unfinished_name(name), columns);
}

/// An input that is fetched tile by tile can change between one tile and the next.
void check_stayed_same(const Job& job, const TileRunner& runner, const JoinRecord& record) {
  for (std::size_t i = 0; i < 2; ++i) {
    const CrossmatchInput& input = job.step.inputs[i];
    if (!input.by_tile || runner.fingerprint_now(i) == record.inputs[i].fingerprint) continue;
    job.store.drop(unfinished_name(record.name));
    throw_changed(input, "while it was being joined",
                  "plan again, and join while it stays the same");
  }
}

}  // namespace

std::string run_join(const Job& job) {
  if (job.step.inputs.size() != 2) throw Error("bad-plan"_code, "a join has two inputs");
  Store& store = job.store;
  const std::string& name = job.step.table;
  const std::string unfinished = unfinished_name(name);
  TileRunner runner(job);

  JoinRecord record = new_record(job);
  const std::optional<JoinRecord> earlier = store.record(name);
  const bool same_join = earlier && earlier->checksum == record.checksum &&
                         earlier->releases == record.releases && !job.options.replace;
  const bool is_done = same_join && earlier->state != State::Joining && store.has(name);
  // Version 1 kept no fingerprints, so its finished tiles may be of other rows, and are done again.
  const bool resumes = same_join && store.has(unfinished) && !earlier->inputs.empty();
  if (!is_done && !resumes) check_names_are_free(job, earlier.has_value(), same_join);

  std::set<std::size_t> finished =
      resumes ? store.finished_tiles(unfinished, name) : std::set<std::size_t>();
  for (std::size_t tile = 0; is_done && tile < job.step.tiles.size(); ++tile) finished.insert(tile);
  record.inputs = runner.prepare(finished);
  check_against_plan(job, record.inputs);
  for (std::size_t i = 0; (is_done || resumes) && i < earlier->inputs.size(); ++i) {
    if (earlier->inputs[i].fingerprint != record.inputs.at(i).fingerprint)
      throw_changed(job.step.inputs[i], "since the earlier run", "give --replace to start again");
  }
  if (is_done)
    return fmt::format("{} is already joined, with {}", name, count_of(earlier->rows, "row"));

  if (resumes) {
    record = *earlier;
  } else {
    start_afresh(job, record, runner.columns());
  }
  const std::size_t resumed = finished.size();
  if (record.state == State::Joining) {
    runner.run(finished);
    check_stayed_same(job, runner, record);
    record.state = State::Joined;
    record.rows = store.count(unfinished);
    store.save(record);
  }
  store.rename(unfinished, name);
  store.forget_tiles(name);
  return fmt::format("{} has {} from {}{}", name, count_of(record.rows, "row"),
                     count_of(job.step.tiles.size(), "tile"),
                     resumed > 0 ? fmt::format(", {} of them from an earlier run", resumed) : "");
}

}  // namespace adql::crossmatch
