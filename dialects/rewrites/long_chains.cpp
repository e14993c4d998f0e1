// a OR b OR c OR d -> (a OR b) OR (c OR d), in groups of hundreds, for an engine that would nest
// each operator inside the last and then find the result too deep. Likewise set operations,
// and calls with more arguments than engines take.

#include <algorithm>

#include "dialects/rewrites/rewrites.h"

namespace adql::bound {
namespace {

template <typename Parts, typename Combine>
Parts in_groups(Parts parts, std::size_t longest, Combine combine) {
  while (parts.size() > longest) {
    Parts groups;
    for (auto first = parts.begin(); first != parts.end();) {
      const auto last = first + std::min(static_cast<std::ptrdiff_t>(longest), parts.end() - first);
      groups.push_back(last - first == 1 ? *first : combine(Parts(first, last)));
      first = last;
    }
    parts = std::move(groups);
  }
  return parts;
}

ExprPtr in_groups_of(const ExprPtr& expr, std::size_t longest) {
  const auto combine = [&](Exprs operands) { return with_args(expr, std::move(operands)); };
  return combine(in_groups(expr->args, longest, combine));
}

QueryPtr grouped_operands(const Query& operation, std::size_t longest) {
  // What is taken away from the first operand is the union of the others.
  const bool except = operation.set_op == SetOp::Except;
  Query result = operation;
  result.operands.resize(1);
  const auto combine = [&](pool::vector<QueryPtr> operands) {
    return make(Query{.set_op = except ? SetOp::Union : operation.set_op,
                      .operands = std::move(operands),
                      .distinct = operation.distinct});
  };
  const pool::vector<QueryPtr> others(operation.operands.begin() + 1, operation.operands.end());
  for (QueryPtr& group : in_groups(others, longest, combine))
    result.operands.push_back(std::move(group));
  return make(std::move(result));
}

}  // namespace

QueryPtr long_calls(Rewriting& /*rewriting*/, const QueryPtr& query) {
  const auto split = [](const ExprPtr& expr) {
    const bool is_long = expr->args.size() > long_list &&
                         expr->function().is_one_of({"coalesce", "concat", "greatest", "least"});
    return is_long ? in_groups_of(expr, long_list) : expr;
  };
  return rewrite_block(query, split, holds::long_lists);
}

QueryPtr long_chains(Rewriting& rewriting, const QueryPtr& query) {
  const std::size_t longest = rewriting.dialect.longest_chain;
  if (longest == 0 || query->size <= longest) return query;
  if (query->operands.size() > longest) return grouped_operands(*query, longest);
  return rewrite_block(query, [&](const ExprPtr& expr) {
    if ((expr->op != Op::And && expr->op != Op::Or) || expr->args.size() <= longest) return expr;
    return in_groups_of(expr, longest);
  });
}

}  // namespace adql::bound
