#include "compiler/bound/walk.h"

#include <algorithm>
#include <utility>

#include "compiler/bound/build.h"

namespace adql::bound {
namespace {

/// Rewrites expressions, remembering each result so that what was shared stays shared.
/// `before` may replace a node outright; otherwise `after` gets it with its operands rewritten.
class ExprRewriter {
 public:
  ExprRewriter(const ExprRewrite* before, const ExprRewrite* after,
               Contents needs = holds::anything)
      : before_(before), after_(after), needs_(needs) {}

  ExprPtr operator()(const ExprPtr& expr) {
    if (!expr || (expr->contents & needs_) == 0) return expr;
    if (!is_worth_remembering(expr)) return compute(expr);
    if (const auto known = done_.find(expr); known != done_.end()) return known->second;
    ExprPtr result = compute(expr);
    return done_[expr] = std::move(result);
  }

 private:
  ExprPtr compute(const ExprPtr& expr) {
    if (before_ != nullptr) {
      if (ExprPtr replacement = (*before_)(expr)) return replacement;
    }
    if (expr->args.empty()) return after_ != nullptr ? (*after_)(expr) : expr;
    ExprPtr result = map_args(expr, *this);
    return after_ != nullptr ? (*after_)(result) : std::move(result);
  }

  const ExprRewrite* before_;
  const ExprRewrite* after_;
  Contents needs_;
  pool::unordered_map<ExprPtr, ExprPtr> done_;
};

void visit_once(const ExprPtr& expr, const std::function<bool(const ExprPtr&)>& visitor,
                pool::unordered_set<const Expr*>& seen) {
  if (is_worth_remembering(expr) && !seen.insert(expr.get()).second) return;
  if (!visitor(expr)) return;
  for (const ExprPtr& arg : expr->args) visit_once(arg, visitor, seen);
}

}  // namespace

void visit(const ExprPtr& expr, const std::function<bool(const ExprPtr&)>& visitor) {
  pool::unordered_set<const Expr*> seen;
  if (expr) visit_once(expr, visitor, seen);
}

ExprPtr rewrite(const ExprPtr& expr, const ExprRewrite& rule) {
  return ExprRewriter(nullptr, &rule)(expr);
}

ExprPtr replace(const ExprPtr& expr, const ExprRewrite& rule) {
  return ExprRewriter(&rule, nullptr)(expr);
}

RelationPtr rewrite(const RelationPtr& relation, const RelationRewrite& rule) {
  if (!relation) return nullptr;
  if (!relation->left) return rule(relation);
  RelationPtr left = rewrite(relation->left, rule);
  RelationPtr right = rewrite(relation->right, rule);
  if (left == relation->left && right == relation->right) return rule(relation);
  Relation copy = *relation;
  copy.left = std::move(left);
  copy.right = std::move(right);
  return rule(make(std::move(copy)));
}

Relations leaves(const RelationPtr& relation) {
  Relations found;
  for_each_relation(relation, [&](const RelationPtr& part) {
    if (part->kind != Relation::Kind::Join) found.push_back(part);
  });
  return found;
}

Exprs expressions_of(const Query& query) {
  Exprs found;
  found.reserve(query.items.size() + 4);
  for_each_expression(query, [&](const ExprPtr& expr) { found.push_back(expr); });
  return found;
}

RelationPtr map_expressions(const RelationPtr& from, const ExprRewrite& change) {
  if (!from || from->kind != Relation::Kind::Join) return from;
  return rewrite(from, [&](const RelationPtr& relation) {
    ExprPtr on = relation->on ? change(relation->on) : nullptr;
    ExprPtr best_by = relation->best_by ? change(relation->best_by) : nullptr;
    if (on == relation->on && best_by == relation->best_by) return relation;
    Relation copy = *relation;
    copy.on = std::move(on);
    copy.best_by = std::move(best_by);
    return make(std::move(copy));
  });
}

QueryPtr map_expressions(const QueryPtr& query, const ExprRewrite& change) {
  // Most passes leave most blocks alone, so the block is copied only once something has changed.
  RelationPtr from = map_expressions(query->from, change);
  pool::vector<std::pair<std::size_t, ExprPtr>> changes;
  std::size_t place = 0;
  for_each_slot(*query, [&](const ExprPtr& slot) {
    if (ExprPtr result = change(slot); result != slot)
      changes.emplace_back(place, std::move(result));
    ++place;
  });
  if (changes.empty() && from == query->from) return query;
  Query copy = *query;
  copy.from = std::move(from);
  place = 0;
  auto next = changes.begin();
  for_each_slot(copy, [&](ExprPtr& slot) {
    if (next != changes.end() && next->first == place++) slot = std::move(next++->second);
  });
  return make(std::move(copy));
}

QueryPtr rewrite_block(const QueryPtr& query, const ExprRewrite& rule, Contents needs) {
  if ((query->contents & needs) == 0) return query;
  ExprRewriter rewriter(nullptr, &rule, needs);
  return map_expressions(query, std::ref(rewriter));
}

ExprPtr with_query(const ExprPtr& expr, QueryPtr query) {
  if (query == expr->query()) return expr;
  Expr copy = *expr;
  copy.detail = std::move(query);
  return make(std::move(copy));
}

RelationPtr with_query(const RelationPtr& relation, QueryPtr query) {
  if (query == relation->query) return relation;
  Relation copy = *relation;
  copy.query = std::move(query);
  return make(std::move(copy));
}

QueryPtr with_from(const QueryPtr& query, RelationPtr from) {
  if (from == query->from) return query;
  Query copy = *query;
  copy.from = std::move(from);
  return make(std::move(copy));
}

QueryPtr map_subqueries(const QueryPtr& query, const QueryRewrite& change) {
  if (!query->has_nested_query) return query;
  pool::vector<QueryPtr> operands = query->operands;
  for (QueryPtr& operand : operands) operand = change(operand);
  RelationPtr from = rewrite(query->from, [&](const RelationPtr& relation) {
    return relation->query ? with_query(relation, change(relation->query)) : relation;
  });
  QueryPtr block = query;
  if (operands != query->operands || from != query->from) {
    Query copy = *query;
    copy.operands = std::move(operands);
    copy.from = std::move(from);
    block = make(std::move(copy));
  }

  const ExprRewrite enter = [&](const ExprPtr& expr) {
    return expr->query() ? with_query(expr, change(expr->query())) : expr;
  };
  return rewrite_block(block, enter, holds::subqueries);
}

QueryPtr rewrite_queries(const QueryPtr& query, const QueryRewrite& rule) {
  if (!query) return nullptr;
  if (!query->has_nested_query) return rule(QueryPtr(query));
  pool::unordered_map<QueryPtr, QueryPtr> done;
  const QueryRewrite recurse = [&](const QueryPtr& block) {
    if (const auto known = done.find(block); known != done.end()) return known->second;
    QueryPtr result = rule(map_subqueries(block, recurse));
    return done[block] = std::move(result);
  };
  return rule(map_subqueries(query, recurse));
}

void map_statements(Program& program, const QueryRewrite& change) {
  std::vector<Definition>& definitions = program.definitions;
  for (std::size_t i = 0; i < definitions.size(); ++i) {
    const std::size_t count = definitions.size();
    const QueryPtr original = definitions[i].query;
    QueryPtr changed = change(original);
    definitions[i].query = std::move(changed);
    std::rotate(definitions.begin() + static_cast<std::ptrdiff_t>(i),
                definitions.begin() + static_cast<std::ptrdiff_t>(count), definitions.end());
    i += definitions.size() - count;
  }
  program.result = change(program.result);
}

void rewrite_queries(Program& program, const QueryRewrite& rule) {
  map_statements(program, [&](const QueryPtr& query) { return rewrite_queries(query, rule); });
}

QueryPtr rewrite_expressions(const QueryPtr& query, const ExprRewrite& rule) {
  ExprRewriter rewriter(nullptr, &rule);
  return rewrite_queries(
      query, [&](const QueryPtr& block) { return map_expressions(block, std::ref(rewriter)); });
}

void rewrite_expressions(Program& program, const ExprRewrite& rule) {
  map_statements(program, [&](const QueryPtr& query) { return rewrite_expressions(query, rule); });
}

void visit_queries(const QueryPtr& query, const std::function<void(const Query&)>& visitor) {
  rewrite_queries(query, [&](const QueryPtr& block) {
    visitor(*block);
    return block;
  });
}

void visit_queries(const Program& program, const std::function<void(const Query&)>& visitor) {
  for (const Definition& definition : program.definitions) visit_queries(definition.query, visitor);
  visit_queries(program.result, visitor);
}

Exprs conjuncts(const ExprPtr& condition) {
  if (!condition) return {};
  if (condition->op != Op::And) return {condition};
  Exprs found;
  for (const ExprPtr& operand : condition->args) {
    for (ExprPtr& part : conjuncts(operand)) found.push_back(std::move(part));
  }
  return found;
}

}  // namespace adql::bound
