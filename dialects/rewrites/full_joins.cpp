// a FULL JOIN b ON c
//   -> (SELECT ... FROM a LEFT JOIN b ON c  UNION ALL  SELECT ... the rows of b with no partner)

#include <algorithm>
#include <functional>

#include "dialects/rewrites/rewrites.h"

namespace adql::bound {
namespace {

/// A choice that the engine may make while it plans, and so leave with no column in it.
bool is_foregone_choice(const ExprPtr& node) {
  const auto is_fixed_test = [](const ExprPtr& e) {
    return !e->has_column && e->type == Type::Condition;
  };
  const auto is_fixed_value = [](const ExprPtr& e) {
    return !e->has_column && !is_null_literal(e);
  };
  if (node->op == Op::Case) return std::ranges::any_of(node->args, is_fixed_test);
  return is_call(node, "coalesce") &&
         std::any_of(node->args.begin(), node->args.end() - 1, is_fixed_value);
}

/// Whether the engine can hash or merge on this one of the join's conditions.
bool is_key_test(const Relation& join, const ExprPtr& test) {
  if (test->op != Op::Equal || test->has_subquery || test->is_random) return false;
  const auto within = [](const RelationPtr& side, const ExprPtr& value) {
    return is_of(side, value) && find_all({value}, is_foregone_choice).empty();
  };
  const Exprs& sides = test->args;
  return (within(join.left, sides[0]) && within(join.right, sides[1])) ||
         (within(join.left, sides[1]) && within(join.right, sides[0]));
}

bool has_equality(const Relation& join) {
  return std::ranges::any_of(conjuncts(join.on), std::bind_front(is_key_test, std::cref(join)));
}

/// Keys that may be NaN would get a further test.
bool has_only_keys(const Relation& join) {
  return std::ranges::all_of(conjuncts(join.on), [&](const ExprPtr& test) {
    const Type type = test->args.empty() ? Type::Unknown : test->args[0]->type;
    return is_key_test(join, test) && (is_integer(type) || type >= Type::Text);
  });
}

bool is_positional(const ExprPtr& condition) {
  return !find_all({condition}, [](const ExprPtr& node) {
            return is_geometry(node->type) || is_call(node, "xmatch");
          }).empty();
}

class FullJoinSplitter {
 public:
  FullJoinSplitter(Rewriting& rewriting, const Query& block)
      : rewriting_(rewriting), program_(rewriting.program), used_(used_columns(block)) {
    // Without a schema, these cannot be assigned to a side.
    rewrite(block.from, [&](const RelationPtr& part) {
      for (const ColumnId id : part->columns) {
        const bool unplaced = part->kind == Relation::Kind::Join || program_.info(id).wildcard;
        if (unplaced && used_.contains(id)) unknown_ = true;
      }
      return part;
    });
  }

  RelationPtr operator()(const RelationPtr& relation) {
    using enum Dialect::FullJoins;
    const Relation& join = *relation;
    const Dialect::FullJoins support = rewriting_.dialect.full_joins;
    const bool by_name = join.natural || !join.using_names.empty();
    if (join.join == JoinKind::Right && support == Slow && !by_name) return mirrored(join);
    if (join.join != JoinKind::Full) return relation;

    const bool equality = support != None && (by_name || has_equality(join));
    const bool runs = equality || support == Slow || support == OnKeys || support == Any;
    const bool runs_fast = support != Slow && runs && !is_positional(join.on) &&
                           (support != OnKeys || has_only_keys(join));
    const bool random = join.on && join.on->is_random;
    if (runs_fast || (runs && (unknown_ || by_name || random))) return relation;
    if (unknown_ || by_name) {
      throw Error("needs-schema"_code, join.range,
                  "the " + rewriting_.dialect.name +
                      " dialect must know each table's columns to express this FULL JOIN",
                  "give --schema or --db, or name each column with its table");
    }
    if (random) rewriting_.cannot_express(join.on->range, "RAND in the condition of a FULL JOIN");
    return split(join);
  }

 private:
  static RelationPtr mirrored(Relation join) {
    std::swap(join.left, join.right);
    join.join = JoinKind::Left;
    return make(std::move(join));
  }

  ColumnIds used_of(const RelationPtr& relation) const {
    ColumnIds columns = provided_columns(relation);
    std::erase_if(columns, [&](ColumnId id) { return !used_.contains(id); });
    return columns;
  }

  /// A side as something that is short to name twice, and has the same rows both times.
  RelationPtr shared(const RelationPtr& side) {
    if (side->kind == Relation::Kind::Table || side->kind == Relation::Kind::Reference) return side;
    Relation named = *enclose(program_, side, used_of(side), {});
    if (is_correlated(named.query)) {
      if (!named.query->is_random) return side;
      rewriting_.cannot_express(side->range, "RAND under a correlated FULL JOIN");
    }
    named.kind = Relation::Kind::Reference;
    named.definition = program_.define("side", std::exchange(named.query, nullptr));
    return make(std::move(named));
  }

  /// The rows of `right` that have no partner.
  static Query unmatched(const RelationPtr& left, const RelationPtr& right, const ExprPtr& on) {
    // Where it will do, an outer join is the form for which every engine builds an index.
    const ColumnSet optional = columns_in(left);
    for (const ExprPtr& test : conjuncts(on)) {
      for (const ExprPtr& operand : test->op == Op::Equal ? test->args : Exprs{}) {
        if (!optional.contains(operand->column())) continue;
        return {.from = join(JoinKind::Left, right, left, on), .where = is_null(operand)};
      }
    }
    const Query partners{.items = {{integer(1), "one"}}, .from = left, .where = on};
    return {.from = right, .where = negation(exists(make(partners)))};
  }

  RelationPtr split(const Relation& full) {
    const RelationPtr left = shared(full.left);
    const RelationPtr right = shared(full.right);
    const RelationPtr kept = join(JoinKind::Left, left, right, full.on);
    Relation result = *enclose(program_, kept, used_of(kept), {});

    Substitution copies;
    const RelationPtr copy = fresh_copy(program_, kept, copies);
    Query rest = unmatched(copy->left, copy->right, copy->on);
    const ColumnSet present = columns_in(right);
    for (Item item : result.query->items) {
      const ColumnId id = item.expr->column();
      if (id != ColumnId::None) {
        item.expr = present.contains(id) ? copies.at(id) : absent(item.expr, copies.at(id), rest);
      }
      rest.items.push_back(std::move(item));
    }
    result.query = make(Query{.set_op = SetOp::Union, .operands = {result.query, make(rest)}});
    result.alias = "joined";
    result.range = full.range;
    return make(std::move(result));
  }

  static ExprPtr absent(const ExprPtr& original, const ExprPtr& copy, const Query& rest) {
    return rest.where->op == Op::IsNull ? copy : null(original->type);
  }

  Rewriting& rewriting_;
  Program& program_;
  ColumnSet used_;
  bool unknown_ = false;
};

bool has_right_or_full_join(const RelationPtr& from) {
  return from && from->kind == Relation::Kind::Join &&
         (from->join == JoinKind::Right || from->join == JoinKind::Full ||
          has_right_or_full_join(from->left) || has_right_or_full_join(from->right));
}

}  // namespace

QueryPtr full_joins(Rewriting& rewriting, const QueryPtr& query) {
  if (!has_right_or_full_join(query->from)) return query;
  FullJoinSplitter splitter(rewriting, *query);
  Query result = *query;
  result.from = rewrite(query->from, std::ref(splitter));
  return make(std::move(result));
}

}  // namespace adql::bound
