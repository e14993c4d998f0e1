// Computes the keys of a join before the join, so that the engine sees an equality of two columns.
//
//   a JOIN b ON f(a.x) = f(b.x)  ->  (SELECT f(x) AS k FROM a) a JOIN (SELECT f(x) AS k FROM b) b
//   FROM b WHERE b.k = a.k + 1   ->  FROM (SELECT a.k + 1 AS k) o, b WHERE b.k = o.k
//
// The first is for a long key such as a HEALPix cell, whose repeated parts would otherwise be
// computed above the join, for every pair of rows. The second is for an engine that hashes a
// correlated subquery only on bare columns.

#include <utility>

#include "compiler/optimise/rules.h"
#include "compiler/sky/bounds.h"
#include "dialects/rewrites/rewrites.h"

namespace adql::bound {
namespace {

/// In nodes. No index is likely to be on a longer expression.
constexpr std::uint64_t longest_plain_key = 200;

bool has_any(const RelationPtr& relation, const ExprPtr& value) {
  return sky::overlap(free_columns(value), columns_in(relation));
}

class KeyComputer {
 public:
  KeyComputer(Rewriting& rewriting, const Query& block)
      : program_(rewriting.program), dialect_(rewriting.dialect), block_(block) {}

  QueryPtr run() {
    Query query = block_;
    query.from = rewrite(query.from, [&](const RelationPtr& part) {
      if (!part->on) return part;
      Relation join = *part;
      join.on = with_keys_computed(join.on, join.left, join.right, join.join == JoinKind::Inner);
      return join.on == part->on ? part : make(std::move(join));
    });
    query.where = with_keys_computed(query.where, query.from, query.from, true);
    return query.from == block_.from ? nullptr : make(std::move(query));
  }

 private:
  bool is_outer(const ExprPtr& value) const { return !has_any(block_.from, value); }

  bool is_worth_computing(const ExprPtr& key, const ExprPtr& other) const {
    if (key->op == Op::Column || !key->has_column || !other->has_column) return false;
    const bool is_long = key->size > longest_plain_key && is_numeric(key->type);
    if (is_long && !is_outer(key)) return true;
    return !dialect_.hashes_correlated_expressions && is_outer(key) != is_outer(other);
  }

  /// Changes the rows that `condition` tests to give its keys. WHERE has the same on both sides.
  ExprPtr with_keys_computed(const ExprPtr& condition, RelationPtr& left, RelationPtr& right,
                             bool is_inner) {
    const std::pair before(left, right);
    Exprs tests = conjuncts(condition);
    for (ExprPtr& test : tests) {
      if (test->op != Op::Equal || test->has_subquery || test->has_aggregate || test->is_random)
        continue;
      Exprs keys = test->args;
      for (std::size_t i = 0; i < 2; ++i) {
        if (!is_worth_computing(test->args[i], test->args[1 - i])) continue;
        RelationPtr& rows = is_of(right, keys[i]) ? right : left;
        if (is_of(rows, keys[i])) {
          rows = computing(rows, keys[i], keys[1 - i]);
        } else if (is_inner && is_outer(keys[i])) {
          rows = join(JoinKind::Inner, with_column(nullptr, {}, keys[i]), rows, nullptr);
        }
      }
      test = with_args(test, std::move(keys));
    }
    return std::pair(left, right) == before ? condition : all_of(tests);
  }

  /// Computes `key` in the smallest part of `rows` that can, and makes it that part's column.
  RelationPtr computing(const RelationPtr& rows, ExprPtr& key, const ExprPtr& other) {
    if (rows->kind == Relation::Kind::Join) {
      Relation join = *rows;
      const bool is_left = is_of(join.left, key);
      RelationPtr& side = is_left ? join.left : join.right;
      // On the optional side of a join, the key of a missing row would be NULL whatever it is.
      const bool is_kept =
          join.join == JoinKind::Inner || join.join == (is_left ? JoinKind::Left : JoinKind::Right);
      if (is_kept && is_of(side, key)) {
        const RelationPtr before = std::exchange(side, computing(side, key, other));
        return side == before ? rows : make(std::move(join));
      }
    }
    if (has_any(rows, other) || !free_columns(rows).empty()) return rows;
    ColumnSet used = used_columns(block_);
    used.insert(keys_.begin(), keys_.end());
    const std::optional<ColumnIds> columns = columns_in_use(program_, rows, used);
    return columns ? with_column(rows, *columns, key) : rows;
  }

  RelationPtr with_column(const RelationPtr& rows, const ColumnIds& columns, ExprPtr& key) {
    RelationPtr result = enclose(program_, rows, columns, {{key, "join_key"}});
    keys_.insert(result->columns.back());
    key = column(program_, result->columns.back());
    return result;
  }

  Program& program_;
  const Dialect& dialect_;
  const Query& block_;
  ColumnSet keys_;  ///< The columns that have been added.
};

}  // namespace

QueryPtr join_keys(Rewriting& rewriting, const QueryPtr& query) {
  if (!query->from || has_unplaced_columns(query->from)) return query;
  const QueryPtr changed = KeyComputer(rewriting, *query).run();
  return changed ? changed : query;
}

}  // namespace adql::bound
