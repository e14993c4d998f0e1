// Subqueries and definitions lose the items that nothing uses, and unused definitions go.

#include <algorithm>
#include <utility>

#include "compiler/bound/build.h"
#include "compiler/bound/walk.h"
#include "compiler/optimise/rules.h"

namespace adql {
namespace {

using bound::ColumnId;
using bound::Query;
using bound::QueryPtr;
using bound::Relation;
using bound::RelationPtr;

/// Which items to keep, by position.
using Wanted = pool::vector<bool>;

template <typename T>
void keep_wanted(pool::vector<T>& values, const Wanted& wanted) {
  pool::vector<T> kept;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (wanted[i]) kept.push_back(std::move(values[i]));
  }
  values = std::move(kept);
}

/// Adds the items without which `query` would have other rows.
void add_essential_items(const Query& query, Wanted& wanted) {
  const bool compares_rows = query.distinct || query.set_op > bound::SetOp::Union;
  if (compares_rows) wanted.assign(wanted.size(), true);
  for (const QueryPtr& operand : query.operands) add_essential_items(*operand, wanted);
  if (query.group_by.empty()) {
    const auto aggregate = std::find_if(query.items.begin(), query.items.end(),
                                        [](const bound::Item& i) { return i.expr->has_aggregate; });
    if (aggregate != query.items.end()) wanted[aggregate - query.items.begin()] = true;
  }
  if (std::find(wanted.begin(), wanted.end(), true) == wanted.end()) wanted.front() = true;
}

QueryPtr with_wanted_items(const QueryPtr& query, const Wanted& wanted) {
  Query copy = *query;
  for (QueryPtr& operand : copy.operands) operand = with_wanted_items(operand, wanted);
  keep_wanted(copy.items, wanted);
  return bound::make(std::move(copy));
}

/// An index goes with its item, and otherwise follows it to its new position.
void narrow_indexes(bound::Definition& definition, const Wanted& wanted) {
  if (wanted.empty()) return;
  std::erase_if(definition.indexes, [&](const std::vector<std::size_t>& index) {
    return !std::all_of(index.begin(), index.end(), [&](std::size_t i) { return wanted[i]; });
  });
  for (std::vector<std::size_t>& index : definition.indexes) {
    for (std::size_t& i : index) {
      i = std::count(wanted.begin(), wanted.begin() + static_cast<std::ptrdiff_t>(i), true);
    }
  }
}

class ColumnPruner {
 public:
  explicit ColumnPruner(bound::Program& program) : program_(program) {}

  bool run() {
    // From the result backwards, so that all the uses of a definition are known when it is reached.
    program_.result = prune(program_.result);
    for (auto entry = program_.definitions.rbegin(); entry != program_.definitions.rend();
         ++entry) {
      const auto wanted = wanted_.find(entry->id);
      if (wanted == wanted_.end()) continue;
      entry->query = prune(narrow(entry->query, wanted->second));
      narrow_indexes(*entry, wanted->second);
    }
    changed_ |= std::erase_if(program_.definitions, [&](const bound::Definition& definition) {
                  return !wanted_.contains(definition.id);
                }) > 0;
    if (!wanted_.empty()) {
      bound::rewrite_queries(program_, [&](const QueryPtr& block) { return narrow_uses(block); });
    }
    return changed_;
  }

 private:
  /// Also brings `wanted` in line with what was kept.
  QueryPtr narrow(const QueryPtr& query, Wanted& wanted) {
    if (has_wildcard(program_, *query)) {
      wanted.clear();
      return query;
    }
    add_essential_items(*query, wanted);
    if (std::find(wanted.begin(), wanted.end(), false) == wanted.end()) return query;
    changed_ = true;
    return with_wanted_items(query, wanted);
  }

  QueryPtr prune(const QueryPtr& block) {
    const bound::ColumnSet used = bound::used_columns(*block);
    const bool all_may_be_used = has_unplaced_columns(block->from);
    const auto is_wanted = [&](ColumnId id) { return all_may_be_used || used.contains(id); };
    RelationPtr from = bound::rewrite(block->from, [&](const RelationPtr& relation) {
      if (relation->kind == Relation::Kind::Join ||
          (relation->table && std::ranges::all_of(relation->columns, is_wanted))) {
        return relation;
      }
      Wanted wanted;
      for (const ColumnId id : relation->columns) wanted.push_back(is_wanted(id));
      return prune_leaf(*relation, wanted);
    });
    return bound::map_subqueries(with_from(block, std::move(from)),
                                 [&](const QueryPtr& inner) { return prune(inner); });
  }

  RelationPtr prune_leaf(Relation leaf, Wanted& wanted) {
    if (leaf.kind == Relation::Kind::Reference) {
      Wanted& by_all = wanted_[leaf.definition];
      by_all.resize(std::max(by_all.size(), wanted.size()));
      for (std::size_t i = 0; i < wanted.size(); ++i) by_all[i] = by_all[i] || wanted[i];
    } else {
      if (leaf.query) leaf.query = narrow(leaf.query, wanted);
      if (!wanted.empty()) keep_wanted(leaf.columns, wanted);
    }
    return bound::make(std::move(leaf));
  }

  QueryPtr narrow_uses(const QueryPtr& block) {
    RelationPtr from = bound::rewrite(block->from, [&](const RelationPtr& relation) {
      if (relation->kind != Relation::Kind::Reference) return relation;
      Relation leaf = *relation;
      const Wanted& wanted = wanted_.at(leaf.definition);
      if (!wanted.empty()) keep_wanted(leaf.columns, wanted);
      return bound::make(std::move(leaf));
    });
    return with_from(block, std::move(from));
  }

  bound::Program& program_;
  pool::map<bound::DefinitionId, Wanted> wanted_;
  bool changed_ = false;
};

}  // namespace

bool prune_columns(bound::Program& program) {
  return ColumnPruner(program).run();
}

}  // namespace adql
