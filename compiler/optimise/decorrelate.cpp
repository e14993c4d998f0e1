// A subquery that would scan a table for each row becomes one grouped scan and a join.
//
//   (SELECT COUNT(*) FROM b WHERE b.k = a.k)
//     ->  COALESCE(g.n, 0) ... LEFT JOIN (SELECT k, COUNT(*) AS n FROM b GROUP BY k) g ON g.k = a.k
//
// Where an index finds the rows, a probe for each is cheaper, and the subquery stays.

#include <algorithm>
#include <optional>
#include <utility>

#include "compiler/bound/build.h"
#include "compiler/bound/walk.h"
#include "compiler/optimise/rules.h"
#include "schema/indexes.h"

namespace adql {
namespace {

using bound::ColumnId;
using bound::ColumnSet;
using bound::ExprPtr;
using bound::Exprs;
using bound::is_within;
using bound::Op;
using bound::Query;

/// A subquery's WHERE, as `keys[i] = outer_values[i]` and conditions on its own table.
struct Correlation {
  Exprs keys;
  Exprs outer_values;
  Exprs filters;
};

/// Nothing where that is NULL.
ExprPtr value_over_no_rows(const bound::Expr& aggregate) {
  if (aggregate.function() == "count") return bound::integer(0);
  return aggregate.function() == "ivo_string_agg" ? bound::text("") : nullptr;
}

class Decorrelator {
 public:
  Decorrelator(bound::Program& program, const Query& block)
      : program_(program), block_(block), outer_(columns_in(block.from)) {}

  bound::QueryPtr run() {
    const bound::RelationPtr original = block_.from;
    const auto replace = [&](const ExprPtr& expr) {
      return bound::replace(expr, [&](const ExprPtr& node) { return replacement(node); });
    };
    block_.where = replace(block_.where);
    // A joined column would not be grouped on, and DISTINCT needs its sort keys to stay items.
    if (!bound::is_grouped(block_) && !block_.distinct) {
      for (bound::Item& item : block_.items) item.expr = replace(item.expr);
    }
    return block_.from == original ? nullptr : bound::make(std::move(block_));
  }

 private:
  std::optional<Correlation> correlation_of(const Query& inner) const {
    const ColumnSet own = columns_in(inner.from);
    Correlation found;
    for (const ExprPtr& part : bound::conjuncts(inner.where)) {
      if (is_within(free_columns(part), own)) {
        found.filters.push_back(part);
        continue;
      }
      if (part->op != Op::Equal || part->has_subquery) return {};
      const bool key_first = own.contains(part->args[0]->column());
      const ExprPtr& key = part->args[key_first ? 0 : 1];
      const ExprPtr& value = part->args[key_first ? 1 : 0];
      const bool alike =
          key->type == value->type || (is_integer(key->type) && is_integer(value->type));
      if (!own.contains(key->column()) || !is_within(free_columns(value), outer_) || !alike ||
          leads_an_index(*inner.from->table, program_.info(key->column()).column.name)) {
        return {};
      }
      found.keys.push_back(key);
      found.outer_values.push_back(value);
    }
    if (found.keys.empty()) return {};
    return found;
  }

  /// EXISTS over plain rows, or the aggregates of all the rows, of one known table.
  static bool has_simple_shape(const bound::Expr& node) {
    const Query& inner = *node.query();
    if (node.is_random || !inner.from || !inner.from->table || inner.from->table->columns.empty() ||
        bound::ranks_rows(inner) || !inner.group_by.empty() || inner.having) {
      return false;
    }
    if (node.op == Op::Exists) return !bound::is_grouped(inner);
    const ExprPtr& item = inner.items.front().expr;
    return node.op == Op::Subquery && item->has_aggregate && !item->has_subquery &&
           is_within(free_columns(item), columns_in(inner.from));
  }

  ExprPtr replacement(const ExprPtr& node) {
    if (!node->has_subquery) return node;
    if (!node->query() || !has_simple_shape(*node) || joins_ == most_joins) return nullptr;
    const auto correlation = correlation_of(*node->query());
    if (!correlation) return nullptr;

    const ExprPtr item = node->op == Op::Exists ? nullptr : node->query()->items.front().expr;
    Exprs aggregates;
    bound::visit(item, [&](const ExprPtr& part) {
      if (part->op == Op::Aggregate) aggregates.push_back(part);
      return part->op != Op::Aggregate;
    });
    const Exprs columns = join_groups(*node->query(), *correlation, aggregates);
    if (!item) return bound::negation(bound::is_null(columns.front()));
    return bound::replace(item, [&](const ExprPtr& part) -> ExprPtr {
      const auto at = std::find(aggregates.begin(), aggregates.end(), part);
      if (at == aggregates.end()) return nullptr;
      const ExprPtr& value = columns[correlation->keys.size() + (at - aggregates.begin())];
      const ExprPtr otherwise = value_over_no_rows(*part);
      return otherwise ? bound::function("coalesce", part->type, {value, otherwise}) : value;
    });
  }

  /// Returns the joined columns: the keys, then the aggregates.
  Exprs join_groups(const Query& inner, const Correlation& correlation, const Exprs& aggregates) {
    Query groups{.from = inner.from,
                 .where = bound::all_of(correlation.filters),
                 .group_by = correlation.keys};
    for (const ExprPtr& key : correlation.keys) {
      groups.items.push_back({key, program_.info(key->column()).column.name});
    }
    for (const ExprPtr& value : aggregates)
      groups.items.push_back({value, std::string(value->function().name())});
    const bound::RelationPtr right =
        bound::subquery(program_, bound::make(std::move(groups)), inner.from->alias);

    Exprs columns;
    for (const ColumnId id : right->columns) columns.push_back(bound::column(program_, id));
    Exprs equalities;
    for (std::size_t i = 0; i < correlation.keys.size(); ++i) {
      equalities.push_back(bound::compare(Op::Equal, columns[i], correlation.outer_values[i]));
    }
    block_.from = bound::join(bound::JoinKind::Left, block_.from, right, bound::all_of(equalities));
    ++joins_;
    return columns;
  }

  static constexpr int most_joins = 8;  // Well within every engine's limit on tables in a join.
  bound::Program& program_;
  Query block_;
  ColumnSet outer_;
  int joins_ = 0;
};

}  // namespace

bool decorrelate(bound::Program& program) {
  bool changed = false;
  bound::rewrite_queries(program, [&](const bound::QueryPtr& block) {
    if (!block->from || has_unplaced_columns(block->from)) return block;
    bound::QueryPtr joined = Decorrelator(program, *block).run();
    changed |= joined != nullptr;
    return joined ? joined : block;
  });
  return changed;
}

}  // namespace adql
