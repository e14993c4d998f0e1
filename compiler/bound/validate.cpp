#include "compiler/bound/validate.h"

#include <algorithm>

#include "compiler/bound/walk.h"

namespace adql::bound {
namespace {

template <typename T>
bool has_detail(const Expr& expr) {
  return std::holds_alternative<T>(expr.detail);
}

bool has_right_detail(const Expr& expr) {
  switch (expr.op) {
    case Op::Literal: return has_detail<Value>(expr);
    case Op::Column: return has_detail<ColumnId>(expr);
    case Op::InQuery:
    case Op::Exists:
    case Op::Subquery: return expr.query() != nullptr;
    case Op::Cast: return has_detail<Length>(expr) || has_detail<std::monostate>(expr);
    case Op::Function: return has_detail<Call>(expr) && !expr.function().traits().aggregate;
    case Op::Aggregate: return expr.function().traits().aggregate;
    case Op::UserFunction: return has_detail<UserCall>(expr);
    case Op::Random: return !expr.function().traits().deterministic;
    case Op::Sql: return has_detail<Sql>(expr);
    case Op::Window: return has_detail<Window>(expr);
    case Op::Ordering: return has_detail<Direction>(expr);
    case Op::Parameter: return has_detail<Parameter>(expr);
    default: return has_detail<std::monostate>(expr);
  }
}

bool has_right_operand_count(const Expr& expr) {
  const std::size_t count = expr.args.size();
  if (expr.sql() != nullptr) return count == expr.sql()->slots.size();
  switch (expr.op) {
    case Op::Literal:
    case Op::Column:
    case Op::Exists:
    case Op::Subquery:
    case Op::Parameter: return count == 0;
    case Op::Negate:
    case Op::Not:
    case Op::IsNull:
    case Op::InQuery:
    case Op::Cast:
    case Op::Ordering: return count == 1;
    case Op::Between: return count == 3;
    case Op::And:
    case Op::Or:
    case Op::InList:
    case Op::Case: return count >= 2;
    default: return count == 2 || expr.op > Op::Cast;
  }
}

class Validator {
 public:
  explicit Validator(const Program& program) : program_(program) {}

  std::string run() {
    for (const Definition& definition : program_.definitions) {
      if (definition.recursive) defined_.insert(definition.id);
      statement(definition.query);
      defined_.insert(definition.id);
    }
    statement(program_.result);
    return fault_;
  }

 private:
  void require(bool holds, std::string_view otherwise) {
    if (!holds && fault_.empty()) fault_ = otherwise;
  }

  void statement(const QueryPtr& query) {
    for (const ColumnId id : free_columns(query)) {
      require(false, "the column " + program_.info(id).column.name + " is out of scope");
    }
    visit_queries(query, [&](const Query& each) { block(each); });
  }

  void block(const Query& query) {
    if (query.set_op != SetOp::None) return set_operation(query);
    require(query.operands.empty(), "a SELECT has the operands of a set operation");
    for (const Item& item : query.items) {
      // For a shallow parser, a deep condition is computed in a subquery of its own.
      require(item.expr->type != Type::Condition || query.is_barrier, "a condition is selected");
    }
    condition(query.where);
    condition(query.having);
    require(!query.where || !query.where->has_aggregate, "WHERE has an aggregate");
    require(!query.where || !query.where->has_window, "WHERE has a window");
    require(std::ranges::none_of(query.group_by, &Expr::has_window), "a key is a window");
    require(std::ranges::none_of(query.group_by, &Expr::has_aggregate), "a key is an aggregate");
    ColumnSet from_tables;
    for (const RelationPtr& leaf : leaves(query.from)) {
      source(*leaf);
      for (const ColumnId id : leaf->columns) {
        require(from_tables.insert(id).second, "two tables of one FROM give the same column");
      }
    }
    if (query.from) joins(query.from, from_tables);
    for (const ExprPtr& whole : expressions_of(query)) {
      visit(whole, [&](const ExprPtr& node) {
        expression(*node);
        return true;
      });
    }
  }

  void set_operation(const Query& query) {
    require(query.operands.size() >= 2, "a set operation has fewer than two operands");
    require(query.items.empty() && !query.from && query.order_by.empty() && !is_limited(query),
            "a set operation has the clauses of a SELECT");
    if (has_wildcard(program_, query)) return;
    for (const QueryPtr& operand : query.operands) {
      require(items_of(*operand).size() == items_of(query).size(),
              "the operands of a set operation differ in width");
    }
  }

  void source(const Relation& leaf) {
    if (leaf.kind == Relation::Kind::Table)
      return require(leaf.table != nullptr, "a table is null");
    const bool is_known = leaf.query || defined_.contains(leaf.definition);
    require(is_known, "a definition is read before it is made");
    if (!is_known) return;
    const Query& rows = leaf.query ? *leaf.query : *program_.definition(leaf.definition).query;
    if (has_wildcard(program_, rows)) return;
    require(leaf.columns.size() <= items_of(rows).size(),
            "a subquery has fewer items than columns");
  }

  void joins(const RelationPtr& relation, const ColumnSet& from_tables) {
    if (relation->kind != Relation::Kind::Join) return;
    joins(relation->left, from_tables);
    joins(relation->right, from_tables);
    condition(relation->on);
    const ColumnSet joined = columns_in(relation);
    for (const ColumnId id : free_columns(relation->on)) {
      require(joined.contains(id) || !from_tables.contains(id), "ON uses a table outside its join");
    }
  }

  void condition(const ExprPtr& expr) {
    require(!expr || expr->type == Type::Condition, "a value stands where a condition belongs");
  }

  void expression(const Expr& expr) {
    require(has_right_detail(expr), "an expression has the detail of another kind");
    require(has_right_operand_count(expr), "an expression has the wrong number of operands");
    const Exprs& args = expr.args;
    const auto any_is = [&](auto wanted) { return std::ranges::any_of(args, wanted, &Expr::type); };
    if (expr.op >= Op::Equal && expr.op <= Op::Exists) {
      require(expr.type == Type::Condition, "a predicate is not a condition");
    }
    if (expr.op == Op::And || expr.op == Op::Or || expr.op == Op::Not) {
      for (const ExprPtr& operand : args) condition(operand);
    } else if (expr.op == Op::Case) {
      for (std::size_t i = 0; i + 1 < args.size(); i += 2) condition(args[i]);
    } else if (expr.op >= Op::Add && expr.op <= Op::Negate) {
      require(
          !any_is([](Type t) { return t == Type::Text || t == Type::Condition || is_geometry(t); }),
          "arithmetic is done on what is no number");
    } else if (expr.op == Op::Subquery || expr.op == Op::InQuery) {
      require(items_of(*expr.query()).size() == 1, "a subquery for one value has several");
    } else if (expr.op == Op::Aggregate) {
      require(std::ranges::none_of(args, &Expr::has_aggregate), "an aggregate holds another");
    }
  }

  const Program& program_;
  pool::set<DefinitionId> defined_;
  std::string fault_;
};

}  // namespace

std::string find_fault(const Program& program) {
  return Validator(program).run();
}

}  // namespace adql::bound
