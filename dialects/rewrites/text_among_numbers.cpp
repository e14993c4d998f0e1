//     SELECT mag FROM t WHERE n = 7
//  -> SELECT checked(mag) FROM t WHERE checked(n) IS NOT NULL AND n = 7
//
// SQLite lets text into a column of numbers, and sorts it above every number. Its shell's .import
// stores an empty cell in that way. So each such column is checked where it is read: a blank is
// NULL, and other text is an error. Where a condition drops the rows in which a column is NULL,
// one check there is enough and the rest can use the bare column, as an index needs.
// See https://sqlite.org/datatype3.html.

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "compiler/sky/sky.h"
#include "dialects/rewrites/null_rejection.h"
#include "dialects/rewrites/rewrites.h"

namespace adql::bound {
namespace {

constexpr FunctionId integer_check = "read integer cell";
constexpr FunctionId double_check = "read double cell";
constexpr FunctionId untyped_check = "read untyped cell";

bool is_cell_check(const ExprPtr& expr) {
  return is_call(expr, integer_check) || is_call(expr, double_check) ||
         is_call(expr, untyped_check);
}

ExprPtr checked_cell(const ExprPtr& bare) {
  const FunctionId name = is_integer(bare->type) || bare->type == Type::Decimal ? integer_check
                          : is_floating(bare->type)                             ? double_check
                                                                                : untyped_check;
  return function(name, bare->type, {bare});
}

bool is_indexable_comparison(const ExprPtr& expr) {
  return (expr->op >= Op::Equal && expr->op <= Op::GreaterEqual && expr->op != Op::NotEqual) ||
         expr->op == Op::Between || expr->op == Op::InList || expr->op == Op::InQuery;
}

/// The binder has made a column of no declared type numeric if the query uses it as a number.
bool may_hold_text(const Table& table, const Column& stored) {
  const auto has_it = [&](const Index& index) {
    return std::ranges::count(index.columns, stored.name) > 0;
  };
  // The catalog calls a column the primary key only if it has no text.
  const auto is_only_key = [&](const Index& index) {
    return index.primary && index.columns.size() == 1 && has_it(index);
  };
  // read_columns.cpp checks a column as it converts it, except where it compares an indexed one.
  return is_numeric(stored.type) && stored.type != Type::HugeInt &&
         std::ranges::none_of(table.indexes, is_only_key) &&
         (!stored.needs_conversion || std::ranges::any_of(table.indexes, has_it));
}

ColumnId checked_column(const ExprPtr& expr) {
  return is_cell_check(expr) && !is_call(expr, untyped_check) ? expr->args[0]->column()
                                                              : ColumnId::None;
}

/// One block, with its columns checked.
class CheckedBlock {
 public:
  CheckedBlock(Program& program, const QueryPtr& query) : program_(program), block_(*query) {
    block_.from = rewrite(query->from, [&](const RelationPtr& leaf) {
      if (leaf->table && !leaf->table->temporary) check_table(*leaf);
      return leaf->query ? lift_checks(leaf) : leaf;
    });
  }

  bool has_checks() const { return !checks_.empty(); }

  QueryPtr finish() {
    block_ = *substitute(make(std::move(block_)), checks_);
    bool has_outer_join = false;
    ColumnSet in_joins;
    block_.from = rewrite(block_.from, [&](const RelationPtr& part) {
      has_outer_join |= part->join != JoinKind::Inner;
      return part;
    });
    block_.from = map_expressions(block_.from, [&](const ExprPtr& on) {
      if (on && !has_outer_join)
        in_joins.insert(rejection_.of(on).begin(), rejection_.of(on).end());
      return checked_once(on);
    });
    const ExprPtr where = bare(std::exchange(block_.where, nullptr), in_joins);
    ColumnSet passed = where ? rejection_.of(where) : ColumnSet{};
    passed.merge(in_joins);
    for (Item& item : block_.items) item.expr = bare(item.expr, passed);
    for (ExprPtr& key : block_.group_by) key = bare(key, passed);
    for (SortKey& key : block_.order_by) key.expr = bare(key.expr, passed);
    block_.having = bare(block_.having, passed);
    block_.where = checked_once(where);
    sort_by_bare_column();
    find_extreme_by_bare_column();
    return with_deep_checks_named(make(std::move(block_)));
  }

 private:
  void check(ColumnId id) { checks_[id] = checked_cell(column(program_, id)); }

  void check_table(const Relation& leaf) {
    const Table& table = *leaf.table;
    if (table.columns.empty()) return;
    for (const ColumnId id : leaf.columns) {
      const Column& stored = program_.info(id).column;
      if (!may_hold_text(table, stored)) continue;
      check(id);
      const auto is_later_key = [&](const Index& index) {
        return std::ranges::count(index.columns, stored.name) > 0 &&
               index.columns[0] != stored.name;
      };
      if (std::ranges::any_of(table.indexes, is_later_key) ||
          std::ranges::count(table.sky_indexes, stored.name, &SkyIndex::lon) > 0) {
        later_keys_.insert(id);
      }
    }
  }

  /// SQLite merges a plain subquery into this block, so its columns are checked here instead, where
  /// a join can still use their indexes.
  RelationPtr lift_checks(const RelationPtr& leaf) {
    Query rows = *leaf->query;
    if (rows.distinct || rows.is_barrier || is_grouped(rows) || ranks_rows(rows)) return leaf;
    bool lifted = false;
    for (std::size_t i = 0; i < rows.items.size(); ++i) {
      ExprPtr& value = rows.items[i].expr;
      if (!is_cell_check(value) || has_wildcard(program_, rows)) continue;
      value = ExprPtr(value->args[0]);
      check(leaf->columns[i]);
      lifted = true;
    }
    return lifted ? with_query(leaf, make(std::move(rows))) : leaf;
  }

  ExprPtr bare(const ExprPtr& expr) const {
    return is_cell_check(expr) && checks_.contains(expr->args[0]->column()) ? expr->args[0] : expr;
  }

  /// `expr` without the checks of these columns.
  ExprPtr bare(const ExprPtr& expr, const ColumnSet& columns) const {
    if (columns.empty()) return expr;
    return replace(expr, [&](const ExprPtr& part) {
      return is_cell_check(part) && columns.contains(part->args[0]->column()) ? bare(part)
                                                                              : nullptr;
    });
  }

  /// A condition that keeps the same rows. Under AND and OR alone, NULL is as good as false.
  ExprPtr checked_once(const ExprPtr& condition) {
    if (!condition) return condition;
    const ColumnSet rejected = rejection_.of(condition);
    Exprs parts;
    for (const ColumnId id : rejected) {
      if (checks_.contains(id)) parts.push_back(negation(is_null(checks_.at(id))));
    }
    const ExprPtr rest = bare(condition, rejected);
    if (rest->op == Op::And || rest->op == Op::Or) {
      Exprs operands = rest->args;
      for (ExprPtr& operand : operands) operand = checked_once(operand);
      parts.push_back(rest->op == Op::And ? all_of(operands) : any_of(operands));
    } else {
      parts.push_back(indexable(with_bare_zone_keys(rest)));
    }
    return all_of(parts);
  }

  /// A zone index only finds candidates, whose distance is then tested with checked values.
  ExprPtr with_bare_zone_keys(const ExprPtr& condition) const {
    return rewrite(condition, [&](const ExprPtr& expr) {
      const bool is_key = expr->op == Op::Sql &&
                          (expr->sql()->text == zone_key || expr->sql()->text == wrapped_lon_key);
      return is_key ? with_args(expr, Exprs(expr->args.size(), bare(expr->args[0]))) : expr;
    });
  }

  /// An index must not let `mag < 10` pass over '<5' in silence, nor an untyped `id = 7` over '7'.
  /// So it is asked for its text too, if the column is its first key.
  ExprPtr indexable(const ExprPtr& test) const {
    if (!is_indexable_comparison(test)) return test;
    Exprs operands = test->args;
    for (ExprPtr& operand : operands) operand = bare(operand);
    const ExprPtr plain = with_args(test, operands);
    const bool is_untyped = std::ranges::any_of(
        test->args, [](const ExprPtr& operand) { return is_call(operand, untyped_check); });
    std::erase_if(operands, is_constant);
    if (operands.size() != 1 || !checks_.contains(operands[0]->column()) ||
        test->op == Op::InQuery) {
      // Beside a column of numbers, SQLite itself takes '7' for 7.
      const auto is_column = [](const ExprPtr& operand) { return operand->op == Op::Column; };
      const bool joins = test->op == Op::Equal && std::ranges::all_of(plain->args, is_column);
      return is_untyped && joins ? all_of({plain, test}) : test;
    }
    const ExprPtr or_text = any_of({plain, sql("UNLIKELY({0} > '')", Type::Condition, operands)});
    if (is_untyped) return all_of({or_text, test});
    const bool is_range = test->op != Op::Equal && test->op != Op::InList;
    return is_range && equal(plain, test) && !later_keys_.contains(operands[0]->column()) ? or_text
                                                                                          : test;
  }

  /// Blanks sort above the numbers, which is right for the last key if its NULLs do too.
  void sort_by_bare_column() {
    if (block_.order_by.empty() || block_.distinct || is_grouped(block_) || !block_.limit) return;
    SortKey& last = block_.order_by.back();
    if (last.nulls_first == last.descending && !is_call(last.expr, untyped_check)) {
      last.expr = bare(last.expr);
    }
  }

  /// SQLite finds a lone MIN or MAX at one end of an index: the first entry that passes WHERE.
  void find_extreme_by_bare_column() {
    if (block_.items.size() != 1 || !block_.group_by.empty() || block_.having ||
        !block_.order_by.empty()) {
      return;
    }
    ExprPtr& extreme = block_.items[0].expr;
    if (extreme->op != Op::Aggregate ||
        (extreme->function() != "min" && extreme->function() != "max"))
      return;
    const ExprPtr checked = extreme->args[0];
    if (bare(checked) == checked || is_call(checked, untyped_check)) return;
    extreme = with_args(extreme, {bare(checked)});
    block_.where = all_of({block_.where, negation(is_null(checked))});
  }

  /// A check inside a deep expression could take it past the parser's limit. It becomes a column of
  /// a subquery around its table instead, which SQLite merges back once it has parsed the
  /// statement.
  QueryPtr with_deep_checks_named(const QueryPtr& query) {
    constexpr std::uint32_t shallow = 8;
    Exprs roots = expressions_of(*query);
    std::erase_if(roots, [](const ExprPtr& root) { return root->depth <= shallow; });
    ColumnSet deep;
    for (const ExprPtr& found : find_all(roots, is_cell_check))
      deep.insert(found->args[0]->column());
    if (deep.empty()) return query;

    Substitution named;
    Query result = *query;
    result.from = rewrite(result.from, [&](const RelationPtr& leaf) {
      if (leaf->kind == Relation::Kind::Join) return leaf;
      Items extra;
      for (const ColumnId id : leaf->columns) {
        if (!deep.contains(id) || !checks_.contains(id)) continue;
        extra.push_back({checks_.at(id), program_.info(id).column.name + "_checked"});
      }
      if (extra.empty()) return leaf;
      RelationPtr wrapped = enclose(program_, leaf, leaf->columns, extra);
      for (std::size_t i = 0; i < extra.size(); ++i) {
        named[extra[i].expr->args[0]->column()] =
            column(program_, wrapped->columns[leaf->columns.size() + i]);
      }
      return wrapped;
    });
    return rewrite_block(make(std::move(result)), [&](const ExprPtr& expr) {
      const auto found = is_cell_check(expr) ? named.find(expr->args[0]->column()) : named.end();
      return found == named.end() ? expr : found->second;
    });
  }

  Program& program_;
  Query block_;
  Substitution checks_;
  NullRejection rejection_{checked_column};
  ColumnSet later_keys_;  ///< Those that an index has after its first key.
};

}  // namespace

QueryPtr text_among_numbers(Rewriting& rewriting, const QueryPtr& query) {
  const auto is_stored = [](const RelationPtr& leaf) {
    return leaf->query || (leaf->table && !leaf->table->temporary);
  };
  if (!rewriting.dialect.has(integer_check) ||
      std::ranges::none_of(leaves(query->from), is_stored)) {
    return query;
  }
  CheckedBlock block(rewriting.program, query);
  return block.has_checks() ? block.finish() : query;
}

}  // namespace adql::bound
