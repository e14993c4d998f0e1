// An engine merges a subquery by writing each item in place of each use of its column. Where items
// use a column twice, a chain of subqueries then grows exponentially inside the engine.
// Merging can also bring more tables into one join than the engine takes. An optimisation barrier
// stops both.

#include <algorithm>
#include <functional>

#include "compiler/bound/sql_template.h"
#include "dialects/rewrites/reshape.h"
#include "dialects/rewrites/rewrites.h"
#include "dialects/rewrites/subexpression_plan.h"

namespace adql::bound {
namespace {

/// In nodes: how much merging may add to an item.
constexpr std::uint64_t most_growth = 2'000;

class MergeLimiter {
 public:
  MergeLimiter(Program& program, std::size_t most_tables)
      : program_(program), most_tables_(most_tables) {}

  QueryPtr operator()(const QueryPtr& block) {
    const bool is_crowded = most_tables_ > 0 && tables_in(block) > most_tables_;
    const RelationPtr from =
        rewrite(block->from, [&](const RelationPtr& leaf) { return limited(leaf, is_crowded); });
    return with_from(block, from);
  }

 private:
  /// Shared operands are small by now, so this is about as long as the printed item.
  std::uint64_t growth(const ExprPtr& expr) const {
    const auto merged = merged_.find(expr->column());
    std::uint64_t total = merged == merged_.end() ? 0 : merged->second;
    for (const ExprPtr& arg : expr->args) total += arg->has_column ? growth(arg) : 0;
    return holds_nullif(*expr) ? 2 * total : total;
  }

  /// The query that the engine might merge in place of a leaf, or null.
  QueryPtr source_of(const Relation& leaf) const {
    if (leaf.kind != Relation::Kind::Reference) return leaf.query;
    const Definition& definition = program_.definition(leaf.definition);
    return definition.temporary ? nullptr : definition.query;
  }

  /// How many tables the block joins, once the engine has merged all that it may.
  std::size_t tables_in(const QueryPtr& block) {
    if (const auto known = tables_.find(block); known != tables_.end()) return known->second;
    std::size_t count = 0;
    for (const QueryPtr& operand : block->operands) count = std::max(count, tables_in(operand));
    for (const RelationPtr& leaf : leaves(block->from)) {
      const QueryPtr source = source_of(*leaf);
      count += source && !source->is_barrier ? tables_in(source) : 1;
    }
    return tables_[block] = count;
  }

  RelationPtr limited(const RelationPtr& leaf, bool is_crowded) {
    const QueryPtr source = source_of(*leaf);
    if (!source) return leaf;
    std::vector<std::uint64_t> sizes(leaf->columns.size());
    bool grows = is_crowded && !source->is_barrier && tables_in(source) > 1;
    for (std::size_t i = 0; i < std::min(sizes.size(), source->items.size()) && !source->is_barrier;
         ++i) {
      const std::uint64_t added = growth(source->items[i].expr);
      grows |= added > most_growth;
      sizes[i] = source->items[i].expr->size - 1 + added;
    }
    for (std::size_t i = 0; i < sizes.size(); ++i) merged_[leaf->columns[i]] = grows ? 0 : sizes[i];
    if (!grows) return leaf;
    Query apart = source->set_op == SetOp::None ? *source : wrapped(program_, source);
    apart.is_barrier = true;
    if (leaf->query) return with_query(leaf, make(std::move(apart)));
    std::ranges::find(program_.definitions, leaf->definition, &Definition::id)->query =
        make(std::move(apart));
    return leaf;
  }

  Program& program_;
  std::size_t most_tables_;
  /// Cached: without this, a chain of WITH queries takes exponential time.
  pool::unordered_map<QueryPtr, std::size_t> tables_;
  pool::map<ColumnId, std::uint64_t> merged_;  ///< What merging adds for each use of a column.
};

/// DuckDB merges a subquery only to filter its rows sooner, and so only these items need a barrier.
QueryPtr with_items_held(const SqlTemplate& once, const QueryPtr& block) {
  if (!block->is_barrier || block->distinct || !block->order_by.empty()) return block;
  Query held = *block;
  for (Item& item : held.items) {
    if (!item.expr->args.empty()) item.expr = once.apply({Op::Sql, item.expr->type, {item.expr}});
  }
  return make(std::move(held));
}

}  // namespace

void add_barriers(Rewriting& rewriting) {
  const Dialect& dialect = rewriting.dialect;
  const SqlTemplate* once = dialect.spellings("computed once").plain.get();
  // A barrier needs either the engine's own, or the temporary tables that stand in for WITH.
  if (dialect.barrier.empty() && once == nullptr && dialect.with) return;
  MergeLimiter limiter(rewriting.program, dialect.most_joined_tables);
  rewrite_queries(rewriting.program, std::ref(limiter));
  if (once != nullptr)
    rewrite_queries(rewriting.program, std::bind_front(with_items_held, std::cref(*once)));
}

}  // namespace adql::bound
