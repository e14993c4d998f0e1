// An engine merges a subquery by writing each item in place of each use of its column. Where items
// use a column twice, a chain of subqueries then grows exponentially inside the engine.
// An optimisation barrier stops that.

#include <algorithm>

#include "dialects/rewrites/rewrites.h"
#include "dialects/rewrites/subexpression_plan.h"

namespace adql::bound {
namespace {

/// In nodes: how much merging may add to an item.
constexpr std::uint64_t most_growth = 2'000;

class MergeLimiter {
 public:
  explicit MergeLimiter(Program& program) : program_(program) {}

  QueryPtr operator()(const QueryPtr& block) {
    const RelationPtr from =
        rewrite(block->from, [&](const RelationPtr& leaf) { return limited(leaf); });
    if (from == block->from) return block;
    Query result = *block;
    result.from = from;
    return make(std::move(result));
  }

 private:
  /// Shared operands are small by now, so this is about as long as the printed item.
  std::uint64_t growth(const ExprPtr& expr) const {
    const auto merged = merged_.find(expr->column());
    std::uint64_t total = merged == merged_.end() ? 0 : merged->second;
    for (const ExprPtr& arg : expr->args) total += arg->has_column ? growth(arg) : 0;
    return holds_nullif(*expr) ? 2 * total : total;
  }

  RelationPtr limited(const RelationPtr& leaf) {
    const auto definition =
        std::ranges::find(program_.definitions, leaf->definition, &Definition::id);
    const bool named = definition != program_.definitions.end();
    const QueryPtr source = named && !definition->temporary ? definition->query : leaf->query;
    if (!source) return leaf;
    std::vector<std::uint64_t> sizes(leaf->columns.size());
    bool grows = false;
    for (std::size_t i = 0; i < std::min(sizes.size(), source->items.size()) && !source->is_barrier;
         ++i) {
      const std::uint64_t added = growth(source->items[i].expr);
      grows |= added > most_growth;
      sizes[i] = source->items[i].expr->size - 1 + added;
    }
    for (std::size_t i = 0; i < sizes.size(); ++i) merged_[leaf->columns[i]] = grows ? 0 : sizes[i];
    if (!grows) return leaf;
    Query apart = *source;
    apart.is_barrier = true;
    if (!named) return with_query(leaf, make(std::move(apart)));
    definition->query = make(std::move(apart));
    return leaf;
  }

  Program& program_;
  pool::map<ColumnId, std::uint64_t> merged_;  ///< What merging adds for each use of a column.
};

}  // namespace

void limit_merging(Rewriting& rewriting) {
  // A barrier needs either the engine's own, or the temporary tables that stand in for WITH.
  if (rewriting.dialect.barrier.empty() && rewriting.dialect.with) return;
  MergeLimiter limiter(rewriting.program);
  rewrite_queries(rewriting.program, std::ref(limiter));
}

}  // namespace adql::bound
