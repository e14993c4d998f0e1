#include "dialects/plain_adql/plain_adql.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "dialects/rewrites/reshape.h"
#include "dialects/rewrites/rewrites.h"

namespace adql::bound {
namespace {

bool is_plain_column(const ExprPtr& expr) {
  return expr->op == Op::Column;
}

bool is_selected(const Query& query, const ExprPtr& key) {
  return std::ranges::any_of(query.items, [&](const Item& item) { return equal(item.expr, key); });
}

/// ADQL 2.0 groups by columns, and sorts by what is selected.
Query with_plain_keys(Rewriting& rewriting, Query query) {
  Exprs computed = query.group_by;
  std::erase_if(computed, is_plain_column);
  if (!computed.empty()) query = compute_first(rewriting, query, computed);

  const auto unselected = [&] {
    Exprs keys;
    for (const SortKey& key : query.order_by) {
      if (!is_plain_column(key.expr) && !is_selected(query, key.expr)) keys.push_back(key.expr);
    }
    return keys;
  };
  if (!unselected().empty() && is_grouped(query)) query = split_grouping(rewriting.program, query);
  return unselected().empty() ? query : compute_first(rewriting, query, unselected());
}

}  // namespace

QueryPtr standard_clauses(Rewriting& rewriting, const QueryPtr& query) {
  if (query->set_op != SetOp::None) {
    const SetOp op = query->set_op;
    require_feature(rewriting,
                    op == SetOp::Union    ? "union"
                    : op == SetOp::Except ? "except"
                                          : "intersect",
                    query->range);
    return query;
  }
  if (!query->from) rewriting.cannot_express(query->range, "a SELECT with no FROM");
  if (query->offset > 0) require_feature(rewriting, "offset", query->range);
  rewrite(query->from, [&](const RelationPtr& part) {
    if (part->best_by) rewriting.cannot_express(part->best_by->range, "BEST BY");
    return part;
  });

  Query result = *query;
  // A constant would be taken for a position.
  if (std::erase_if(result.group_by, is_constant) > 0 && result.group_by.empty()) {
    result.group_by = {sql("0", Type::Integer, {})};
    result = compute_first(rewriting, result, result.group_by);
  }
  std::erase_if(result.order_by, [](const SortKey& key) { return is_constant(key.expr); });
  for (const SortKey& key : result.order_by) {
    if (key.nulls_first != key.descending) {
      rewriting.cannot_express(key.expr->range, "NULLS FIRST or NULLS LAST");
    }
  }
  return make(service_has(rewriting, "adql-2.1") ? std::move(result)
                                                 : with_plain_keys(rewriting, std::move(result)));
}

void as_one_statement(Rewriting& rewriting) {
  Program& program = rewriting.program;
  const pool::map<DefinitionId, std::size_t> uses = drop_unused_definitions(program);
  const bool with = service_has(rewriting, "with");
  for (Definition& definition : program.definitions) {
    const Query& query = *definition.query;
    if (definition.recursive) rewriting.cannot_express(query.range, "GROUP BY XMATCH");
    if (uses.at(definition.id) > 1 && (query.is_random || is_limited(query))) {
      require_feature(rewriting, "with", query.range);
    }
    definition.temporary = false;
  }
  if (!with) write_definitions_in_place(program);
}

QueryPtr service_clauses(Rewriting& rewriting, const QueryPtr& query) {
  const auto require = [&](std::string_view word, const std::string& what) {
    if (lacks(features_of(rewriting), word)) refuse_for_service(rewriting, what, query->range);
  };
  for (const RelationPtr& leaf : leaves(query->from)) {
    if (leaf->query) require("subquery-in-from", "a subquery in FROM");
  }
  const auto check = [&](const ExprPtr& node) {
    if (node->query()) require("subquery", "a subquery");
    if (node->query() && is_correlated(node->query()))
      require("correlated-subquery", "a correlated subquery");
    return node->has_subquery;
  };
  for_each_expression(*query, [&](const ExprPtr& whole) { visit(whole, check); });

  Exprs keys = query->group_by;
  for (const SortKey& key : query->order_by) keys.push_back(key.expr);
  if (!std::ranges::all_of(keys, [&](const ExprPtr& key) { return is_selected(*query, key); }))
    require("unselected-key", "a key that is not selected");
  return query;
}

void require_feature(const Rewriting& rewriting, const std::string& feature, SourceRange range) {
  if (!service_has(rewriting, feature)) refuse_for_service(rewriting, to_upper(feature), range);
}

void refuse_for_service(const Rewriting& rewriting, const std::string& what, SourceRange range) {
  rewriting.cannot_express(range, what + " for a service that does not offer it");
}

}  // namespace adql::bound
