// Cones take the form that the service's index serves. Geometry that it lacks is refused, and the
// planner then sends a wider test and finishes the work itself.

#include <algorithm>

#include "base/text.h"
#include "compiler/sky/bounds.h"
#include "dialects/plain_adql/plain_adql.h"

namespace adql::bound {
namespace {

/// `CONTAINS(POINT(first), CIRCLE(second, radius)) = 1`, or the hint that is printed so.
std::optional<sky::DistanceBound> as_cone(const ExprPtr& test) {
  const Exprs& args = test->args;
  if (is_call(test, "near")) return {{{args[0], args[1]}, {args[2], args[3]}, args[4]}};
  if (test->op != Op::Equal) return std::nullopt;
  const bool call_is_first = args[0]->function() == "contains";
  const ExprPtr& call = args[call_is_first ? 0 : 1];
  if (call->function() != "contains" || constant_number(args[call_is_first ? 1 : 0]) != 1.0 ||
      call->args[0]->function() != "point" || call->args[1]->function() != "circle") {
    return std::nullopt;
  }
  const Exprs& point = call->args[0]->args;
  const Exprs& circle = call->args[1]->args;
  return {{{point[0], point[1]}, {circle[0], circle[1]}, circle[2]}};
}

/// Null if Q3C cannot be trusted with the cone. A bare call is no condition in ADQL.
ExprPtr in_q3c(const Features& features, const sky::DistanceBound& cone) {
  const bool is_join = !cone.second.columns().empty();
  const std::optional<double> radius = constant_number(sky::without_casts(cone.radius));
  if (!declares(features, is_join ? "q3c_join" : "q3c_radial_query") || !radius ||
      *radius > widest_cone(features)) {
    return nullptr;
  }
  return sql(is_join ? "q3c_join({2}, {3}, {0}, {1}, {4}) = 't'"
                     : "q3c_radial_query({0}, {1}, {2}, {3}, {4}) = 't'",
             Type::Condition, cone.as_hint()->args);
}

/// How many of the block's tables a value reads, of those that are uploads or those that are not.
std::ptrdiff_t tables_read(const Query& block, const ColumnSet& columns, bool uploads) {
  return std::ranges::count_if(leaves(block.from), [&](const RelationPtr& leaf) {
    return (leaf->table && leaf->table->temporary) == uploads &&
           sky::overlap(columns, columns_in(leaf));
  });
}

ExprPtr in_indexed_form(const Features& features, const Query& block, const ExprPtr& test) {
  const std::optional<sky::DistanceBound> cone = as_cone(test);
  if (!cone) return test;
  if (!has_cones(features)) {
    const ExprPtr own = in_q3c(features, *cone);
    return own ? own : test;
  }
  const bool swaps =
      declares(features, "upload-in-point") && tables_read(block, cone->second.columns(), true) > 0;
  return swaps ? cone->swapped().as_hint() : test;
}

bool is_geometry_call(const ExprPtr& node) {
  return sky::is_sky_call(node) ||
         std::ranges::count(geometry_words(), node->function().name()) > 0;
}

bool is_constant_region(const ExprPtr& node) {
  if (node->function() == "contains") return !node->args[1]->has_column;
  return is_call(node, "near") &&
         std::none_of(node->args.begin() + 2, node->args.end(), std::mem_fn(&Expr::has_column));
}

/// Qserv narrows its scan by a region only if that is the query's only one.
QueryPtr with_one_region(const Rewriting& rewriting, const QueryPtr& query) {
  std::size_t regions = find_all(expressions_of(*query), is_constant_region).size();
  if (regions <= 1) return query;
  Exprs tests = conjuncts(query->where);
  for (std::size_t i = tests.size(); i-- > 0 && regions > 1;) {
    if (!is_call(tests[i], "near") || !is_constant_region(tests[i])) continue;
    tests.erase(tests.begin() + static_cast<std::ptrdiff_t>(i));
    --regions;
  }
  if (regions > 1) refuse_for_service(rewriting, "more than one region", query->range);
  Query result = *query;
  result.where = all_of(tests);
  return make(std::move(result));
}

void refuse_sky_joins(const Rewriting& rewriting, const Query& block) {
  bool joins = std::ranges::any_of(
      find_all(expressions_of(block), is_geometry_call),
      [&](const ExprPtr& call) { return tables_read(block, free_columns(call), false) > 1; });
  for_each_relation(block.from, [&](const RelationPtr& join) {
    joins |= join->on && join->join != JoinKind::Inner &&
             !find_all({join->on}, is_geometry_call).empty();
  });
  if (joins) refuse_for_service(rewriting, "this join by position", block.range);
}

void require_functions(const Rewriting& rewriting, const Query& block) {
  const Features& features = features_of(rewriting);
  const auto is_stored_shape = [](const ExprPtr& node) {
    return node->op == Op::Column && is_geometry(node->type);
  };
  const auto check = [&](const ExprPtr& node) {
    const std::optional<sky::DistanceBound> cone = as_cone(node);
    if (cone && cone->radius->has_column && lacks(features, "varying-radius"))
      refuse_for_service(rewriting, "a radius that varies by row", node->range);
    if (!is_geometry_call(node)) return true;
    // A service that stores shapes has functions for them, even if it declares none.
    if (lacks(features, "geometry") && !find_all({node}, is_stored_shape).empty()) return false;
    if (is_call(node, "near") && !has_cones(features))
      refuse_for_service(rewriting, "a cone", node->range);
    const std::string_view name =
        is_call(node, "separation") ? "distance" : node->function().name();
    if (lacks(features, name)) refuse_for_service(rewriting, to_upper(name), node->range);
    return true;
  };
  for_each_expression(block, [&](const ExprPtr& whole) { visit(whole, check); });
}

}  // namespace

QueryPtr service_geometry(Rewriting& rewriting, const QueryPtr& query) {
  const Features& features = features_of(rewriting);
  if (features.empty()) return query;
  if (lacks(features, "sky-join")) refuse_sky_joins(rewriting, *query);
  QueryPtr result =
      rewrite_block(lacks(features, "cone-list") ? with_one_region(rewriting, query) : query,
                    [&](const ExprPtr& node) { return in_indexed_form(features, *query, node); });
  require_functions(rewriting, *result);
  return result;
}

}  // namespace adql::bound
