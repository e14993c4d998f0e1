// One cell such as ">20" makes a file's column of numbers text. Sorting or comparing it would then
// go by spelling, in which "10.1" comes before "9.5", so a query that does either is refused.

#include "compiler/bind/stray_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "compiler/bind/binder.h"
#include "compiler/bind/types.h"
#include "compiler/bound/build.h"
#include "compiler/bound/walk.h"
#include "compiler/bound/window.h"

namespace adql::binding {
namespace {

enum class Use { Equality, Order };

bool has_stray_text(const bound::Program& program) {
  return std::ranges::any_of(program.columns,
                             [](const auto& info) { return info.column.stray_text != nullptr; });
}

class StrayTextCheck {
 public:
  explicit StrayTextCheck(const bound::Program& program) : program_(program) {
    visit_queries(program, [&](const bound::Query& query) { note_sources(query); });
  }

  void check(const bound::Query& query) {
    for (const bound::SortKey& key : query.order_by)
      refuse(origin(key.expr), Use::Order, key.expr->range);
    bound::for_each_relation(query.from, [&](const bound::RelationPtr& join) {
      const ExprPtr& best = join->best_by;
      if (best)
        refuse(origin(bound::is_call(best, "ranked") ? best->args[0] : best), Use::Order,
               best->range);
    });
    for (const ExprPtr& key : query.group_by) refuse(origin(key), Use::Equality, key->range);
    if (query.distinct || query.set_op > bound::SetOp::Union) {
      for (std::size_t i = 0; i < bound::items_of(query).size(); ++i)
        refuse(origin(query, i), Use::Equality, query.range);
    }
    for (const ExprPtr& whole : bound::expressions_of(query)) {
      bound::visit(whole, [&](const ExprPtr& expr) {
        check(expr);
        return true;
      });
    }
  }

  /// The column with stray text that the query's item at `position` passes along, or null.
  const Column* origin(const bound::Query& query, std::size_t position) {
    for (const QueryPtr& operand : query.operands) {
      if (const Column* found = origin(*operand, position)) return found;
    }
    return position < query.items.size() ? origin(query.items[position].expr) : nullptr;
  }

  static void refuse(const Column* column, Use use, SourceRange range) {
    if (column == nullptr || (use == Use::Equality && column->stray_text->has_unique_spellings))
      return;
    throw Error("compared-as-text"_code, range,
                fmt::format("the numbers in {} would be {} by spelling", column->name,
                            use == Use::Order ? "ordered" : "compared"),
                fmt::format("{}; to go by spelling, write CAST({} AS VARCHAR)",
                            stray_text_hint(*column), column->name));
  }

 private:
  /// Records which query computes each column of the block's subqueries and references.
  void note_sources(const bound::Query& query) {
    for (const bound::RelationPtr& leaf : bound::leaves(query.from)) {
      const bool is_reference = leaf->kind == bound::Relation::Kind::Reference;
      const QueryPtr source =
          is_reference ? program_.definition(leaf->definition).query : leaf->query;
      for (std::size_t i = 0; source && i < leaf->columns.size(); ++i)
        sources_[leaf->columns[i]] = {source.get(), i};
    }
  }

  void check(const ExprPtr& expr) {
    const Op op = expr->op;
    if (op == Op::Window) return check(bound::window_call(*expr));
    const bool is_extreme = op == Op::Aggregate
                                ? expr->function() == "min" || expr->function() == "max"
                                : bound::is_call(expr, "least") || bound::is_call(expr, "greatest");
    const bool orders =
        is_extreme || (op >= Op::Less && op <= Op::GreaterEqual) || op == Op::Between;
    const bool equates = op == Op::Equal || op == Op::NotEqual || op == Op::InList ||
                         op == Op::InQuery || bound::is_call(expr, "nullif") || expr->distinct();
    if (!orders && !equates) return;
    // mag = '>20' is how a query picks out the stray cells, and it is exact.
    const auto is_word = [](const ExprPtr& arg) {
      return arg->op == Op::Literal &&
             (!is_text_literal(arg) || !read_number(std::get<std::string>(arg->value())));
    };
    if (equates && expr->args.size() > 1 &&
        std::ranges::count_if(expr->args, is_word) == std::ssize(expr->args) - 1)
      return;
    for (const ExprPtr& arg : expr->args)
      refuse(origin(arg), orders ? Use::Order : Use::Equality, arg->range);
    if (op == Op::InQuery) refuse(origin(*expr->query(), 0), Use::Equality, expr->range);
  }

  void check(const bound::WindowCall& call) {
    for (const ExprPtr& key : call.partition) refuse(origin(key), Use::Equality, key->range);
    for (const bound::SortKey& key : call.order) refuse(origin(key.expr), Use::Order, call.range);
    if (call.function.is_one_of({"min", "max"}))
      refuse(origin(call.arguments[0]), Use::Order, call.range);
  }

  /// The column with stray text whose cells `expr` passes along or tidies, or a null pointer.
  const Column* origin(const ExprPtr& expr) {
    if (expr->type != Type::Text) return nullptr;
    if (const auto known = origins_.find(expr.get()); known != origins_.end()) return known->second;
    const Column* found = nullptr;
    if (expr->op == Op::Column) {
      const Column& column = program_.info(expr->column()).column;
      const auto source = sources_.find(expr->column());
      if (source != sources_.end())
        found = origin(*source->second.first, source->second.second);
      else if (column.stray_text)
        found = &column;
    } else if (expr->op == Op::Subquery) {
      found = origin(*expr->query(), 0);
    } else if (expr->function().is_one_of(
                   {"trim", "ltrim", "rtrim", "replace", "lower", "upper", "lag", "lead"})) {
      found = origin(expr->args[0]);
    } else if (expr->op == Op::Case || bound::is_call(expr, "coalesce") ||
               bound::is_call(expr, "nullif")) {
      for (const ExprPtr& arg : expr->args) found = found != nullptr ? found : origin(arg);
    }
    return origins_[expr.get()] = found;
  }

  const bound::Program& program_;
  pool::map<ColumnId, std::pair<const bound::Query*, std::size_t>> sources_;
  /// Cached: without this, a chain of WITH queries takes exponential time.
  pool::map<const bound::Expr*, const Column*> origins_;
};

}  // namespace

std::string stray_text_hint(const Column& column) {
  const std::string& text = column.stray_text->text;
  const std::string literal = quoted_text(text);
  const std::string& place = column.stray_text->place;
  if (read_number(text)) {
    return fmt::format(
        "{0} holds numbers as text, such as {1} at {2}. For their values, write CAST({0} AS DOUBLE "
        "PRECISION)",
        column.name, literal, place);
  }
  return fmt::format(
      "{0} is text because of {1} at {2}. For its numbers, write CAST(NULLIF({0}, {1}) AS DOUBLE "
      "PRECISION)",
      column.name, literal, place);
}

void check_stray_text(const bound::Program& program) {
  if (!has_stray_text(program)) return;
  StrayTextCheck checker(program);
  visit_queries(program, [&](const bound::Query& query) { checker.check(query); });
}

void check_result_has_no_stray_text(const bound::Program& program) {
  if (!has_stray_text(program)) return;
  StrayTextCheck checker(program);
  for (std::size_t i = 0; i < program.result_columns.size(); ++i) {
    StrayTextCheck::refuse(checker.origin(*program.result, i), Use::Order, {});
  }
}

}  // namespace adql::binding
