// Windows for an engine that has none. The rows are numbered, in the window's order, in a temporary
// table. A partition, a run of rows that tie and a frame are then each a range of those numbers.

#include <fmt/core.h>

#include <algorithm>

#include "compiler/match/steps.h"
#include "dialects/rewrites/reshape.h"
#include "dialects/rewrites/rewrites.h"

namespace adql::bound {
namespace {

using match::WorkTable;

bool sorts_alike(const WindowCall& a, const WindowCall& b) {
  const auto same_key = [](const SortKey& x, const SortKey& y) {
    return equal(x.expr, y.expr) && x.descending == y.descending && x.nulls_first == y.nulls_first;
  };
  return std::ranges::equal(a.partition, b.partition, equal) &&
         std::ranges::equal(a.order, b.order, same_key);
}

std::string numbered(std::string_view stem, std::size_t index) {
  return fmt::format("{}_{}", stem, index + 1);
}

ExprPtr within(const ExprPtr& value, const ExprPtr& first, const ExprPtr& last) {
  return operation(Op::Between, Type::Condition, {value, first, last});
}

/// Computes windows that all have the same partition and order.
class WindowJoins {
 public:
  WindowJoins(Program& program, const Query& query, std::vector<WindowCall> calls,
              const ColumnIds& kept)
      : program_(program),
        calls_(std::move(calls)),
        rows_(numbered_rows(query, kept)),
        row_(rows_.use("numbered", kept)),
        partition_(ranges("window_partitions", calls_[0].partition.size(), true).use("part")),
        from_(joined_to(row_.relation, partition_)) {}

  const RelationPtr& from() const { return from_; }

  ExprPtr value_of(std::size_t index) {
    const WindowCall& call = calls_[index];
    const ExprPtr& first = partition_["first_row"];
    const ExprPtr& here = row_["window_row"];
    if (call.function == "row_number") return here - first + integer(1);
    if (call.function == "rank") return ties()["first_row"] - first + integer(1);
    if (call.function == "dense_rank") return ties()["run"] - first_run() + integer(1);
    if (call.function == "ntile") return tile(call.arguments[0]);
    if (call.function.is_one_of({"lag", "lead"})) {
      const ExprPtr there =
          call.function == "lag" ? here - call.arguments[1] : here + call.arguments[1];
      const WorkTable::Use other = rows_.use("other");
      return look_up(other[numbered("argument", index)], other,
                     compare(Op::Equal, other["window_row"], there));
    }
    if (takes_whole_partition(call)) return partition_[numbered("total", index)];
    if (!call.frame) return over_rows(index, first, ties()["last_row"]);
    const auto& [from, to] = *call.frame;
    return over_rows(index, from ? here + integer(*from) : first,
                     to ? here + integer(*to) : partition_["last_row"]);
  }

 private:
  static bool takes_whole_partition(const WindowCall& call) {
    return call.function.traits().aggregate && call.order.empty() && !call.frame;
  }

  WorkTable numbered_rows(const Query& query, const ColumnIds& kept) {
    Query rows{.items = {{row_counter(), "window_row"}}, .from = query.from, .where = query.where};
    for (const ExprPtr& key : calls_[0].partition) rows.order_by.push_back({key});
    rows.order_by.insert(rows.order_by.end(), calls_[0].order.begin(), calls_[0].order.end());
    for (std::size_t i = 0; i < rows.order_by.size(); ++i)
      rows.items.push_back({rows.order_by[i].expr, numbered("key", i)});
    for (std::size_t i = 0; i < calls_.size(); ++i) {
      if (!calls_[i].arguments.empty())
        rows.items.push_back({calls_[i].arguments[0], numbered("argument", i)});
    }
    return {program_, "window_rows", std::move(rows), kept, {"window_row"}};
  }

  ExprPtr aggregate_of(std::size_t index, const WorkTable::Use& rows) const {
    const WindowCall& call = calls_[index];
    return aggregate(call.function, call.type,
                     call.arguments.empty() ? Exprs{} : Exprs{rows[numbered("argument", index)]});
  }

  /// A row for each run of rows that agree in the first `keys` keys.
  WorkTable ranges(const std::string& name, std::size_t keys, bool with_totals) {
    const WorkTable::Use rows = rows_.use("numbered");
    const ExprPtr first = aggregate("min", Type::BigInt, {rows["window_row"]});
    Query runs{.items = {{first, "first_row"},
                         {aggregate("max", Type::BigInt, {rows["window_row"]}), "last_row"}},
               .from = rows.relation};
    for (std::size_t i = 0; i < keys; ++i) runs.group_by.push_back(rows[numbered("key", i)]);
    for (std::size_t i = 0; with_totals && i < calls_.size(); ++i) {
      if (takes_whole_partition(calls_[i]))
        runs.items.push_back({aggregate_of(i, rows), numbered("total", i)});
    }
    if (with_totals) return {program_, name, std::move(runs)};
    Query counted = wrapped(program_, make(std::move(runs)));
    counted.order_by = {{counted.items[0].expr}};
    counted.items.push_back({row_counter(), "run"});
    return {program_, name, std::move(counted), {}, {"first_row"}};
  }

  RelationPtr joined_to(const RelationPtr& rows, const WorkTable::Use& range) const {
    return join(JoinKind::Inner, rows, range.relation,
                within(row_["window_row"], range["first_row"], range["last_row"]));
  }

  const WorkTable::Use& ties() {
    if (!tie_) {
      const WindowCall& call = calls_[0];
      runs_ = ranges("window_ties", call.partition.size() + call.order.size(), false);
      tie_ = runs_->use("tie");
      from_ = joined_to(from_, *tie_);
    }
    return *tie_;
  }

  ExprPtr first_run() {
    ties();
    const WorkTable::Use run = runs_.value().use("first_tie");
    from_ = join(JoinKind::Inner, from_, run.relation,
                 compare(Op::Equal, run["first_row"], partition_["first_row"]));
    return run["run"];
  }

  /// The first parts have one row more than the others.
  ExprPtr tile(const ExprPtr& parts) const {
    const ExprPtr count = partition_["last_row"] - partition_["first_row"] + integer(1);
    const ExprPtr before = row_["window_row"] - partition_["first_row"];
    const ExprPtr size = count / parts;
    const ExprPtr larger = count - size * parts;
    const ExprPtr is_in_larger = compare(Op::Less, before, larger * (size + integer(1)));
    const ExprPtr smaller_size = function("nullif", Type::BigInt, {size, integer(0)});
    return choose(is_in_larger, before / (size + integer(1)), (before - larger) / smaller_size) +
           integer(1);
  }

  ExprPtr over_rows(std::size_t index, const ExprPtr& first, const ExprPtr& last) const {
    const WorkTable::Use other = rows_.use("other");
    return look_up(aggregate_of(index, other), other, within(other["window_row"], first, last));
  }

  /// `value` of those `other` rows of this row's partition that pass the test.
  ExprPtr look_up(const ExprPtr& value, const WorkTable::Use& other, const ExprPtr& test) const {
    const ExprPtr is_fellow =
        within(other["window_row"], partition_["first_row"], partition_["last_row"]);
    return scalar(make(Query{
        .items = {{value, "value"}}, .from = other.relation, .where = all_of({test, is_fellow})}));
  }

  Program& program_;
  std::vector<WindowCall> calls_;
  WorkTable rows_;
  WorkTable::Use row_;
  WorkTable::Use partition_;
  RelationPtr from_;
  std::optional<WorkTable> runs_;
  std::optional<WorkTable::Use> tie_;
};

}  // namespace

Query with_windows_as_joins(Rewriting& rewriting, const Query& query, const Exprs& windows) {
  Exprs alike;
  std::vector<WindowCall> calls;
  for (const ExprPtr& window : windows) {
    WindowCall call = window_call(*window);
    if (!calls.empty() && !sorts_alike(calls[0], call)) continue;
    alike.push_back(window);
    calls.push_back(std::move(call));
  }
  Query outer = compute_first(rewriting, query, alike);
  Query inner = *outer.from->query;
  const std::size_t passed = inner.items.size() - alike.size();
  const ColumnIds kept(outer.from->columns.begin(),
                       outer.from->columns.begin() + static_cast<std::ptrdiff_t>(passed));
  WindowJoins joins(rewriting.program, inner, std::move(calls), kept);
  for (std::size_t i = 0; i < alike.size(); ++i) inner.items[passed + i].expr = joins.value_of(i);
  inner.from = joins.from();
  inner.where = nullptr;
  outer.from = with_query(outer.from, make(std::move(inner)));
  return outer;
}

}  // namespace adql::bound
