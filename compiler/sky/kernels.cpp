#include "compiler/sky/kernels.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "compiler/sky/cells.h"
#include "compiler/sky/reach.h"

namespace adql::sky {
namespace {

/// In nodes. No subquery can stand in a lambda, so nothing there is computed only once.
constexpr std::uint64_t largest_lambda = 1500;

bool fits_lambda(const ExprPtr& expr) {
  return !expr->has_subquery && !expr->is_random && expr->size <= largest_lambda;
}

/// Shapes and arrays are held as text.
Type stored_type(Type type) {
  return type > Type::Timestamp ? Type::Text : type;
}

ExprPtr last_column(const Program& program, const RelationPtr& relation) {
  return column(program, relation->columns.back());
}

/// One side of a join, kept in the kernels' memory.
class KernelIndex {
 public:
  static std::optional<KernelIndex> make(Part& driving, Part& found, const DistanceBound& bound) {
    Block& block = *found.block;
    if (!block.target.sky_kernels || covers_much_of_the_sky(bound) || !can_enclose(found))
      return std::nullopt;
    KernelIndex index(block.program, bound.first);
    if (!index.choose_columns(found)) return std::nullopt;
    const std::optional<Reaches> reaches = split_radius(bound.radius, driving, found);
    if (!reaches || (reaches->second && !is_within(free_columns(reaches->second), found.columns())))
      return std::nullopt;
    index.reach_ = reaches->first ? reaches->first : number(0);
    index.fill(driving, found, bound.second, reaches->second ? reaches->second : number(0));
    block.context.explain("index-join", fmt::format("{} finds {} through an index in memory",
                                                    driving.name(), found.name()));
    return index;
  }

  /// A list of the rows that may be near the driving row.
  ExprPtr candidates() const { return near(number_, from_, reach_); }

  /// What each of the found side's columns is, for a row of such a list.
  Substitution values_of(const ExprPtr& row) const {
    Substitution values;
    for (const ColumnId id : always_null_) values[id] = null(program_->info(id).column.type);
    for (std::size_t i = 0; i < stored_.size(); ++i) {
      const Type type = program_->info(stored_[i]).column.type;
      const ExprPtr place = integer(static_cast<std::int64_t>(i));
      values[stored_[i]] = function("sky value", type, {row, place, null(stored_type(type))});
    }
    return values;
  }

  /// The same expression for the row that a lambda is given.
  ExprPtr in_lambda(const ExprPtr& expr) const {
    return substitute(expr, values_of(function("sky lambda row", Type::BigInt, {})));
  }

  /// `rows` with the found side's columns in place of its last, which is a row of a list. Of the
  /// others it keeps only those in `wanted`.
  RelationPtr fetch(const RelationPtr& rows, const ColumnSet& wanted, const std::string& alias,
                    ExprPtr where = nullptr) const {
    Relation result{.kind = Relation::Kind::Subquery, .alias = replace_all(alias, "+", "_")};
    Query query{.from = rows, .where = std::move(where)};
    const auto add = [&](ColumnId id, ExprPtr value) {
      if (!wanted.contains(id)) return;
      result.columns.push_back(id);
      query.items.push_back({std::move(value), program_->info(id).column.name});
    };
    for (const ColumnId id : rows->columns) add(id, column(*program_, id));
    for (const auto& [id, value] : values_of(last_column(*program_, rows))) add(id, value);
    if (query.items.empty()) return enclose(*program_, rows, {}, {}, query.where);
    result.query = bound::make(std::move(query));
    return bound::make(std::move(result));
  }

 private:
  KernelIndex(Program& program, Place from) : program_(&program), from_(std::move(from)) {}

  static Exprs circle(const ExprPtr& number, const Place& place, const ExprPtr& reach) {
    return {number, cast(place.lon, Type::Double), cast(place.lat, Type::Double),
            cast(reach, Type::Double)};
  }

  static ExprPtr near(const ExprPtr& number, const Place& place, const ExprPtr& reach) {
    return function("sky near", Type::Opaque, circle(number, place, reach));
  }

  /// False if the engine alone knows the type of some column.
  bool choose_columns(const Part& found) {
    ColumnSet of_tables;
    for (const RelationPtr& leaf : leaves(found.relation)) {
      if (leaf->table) of_tables.merge(columns_in(leaf));
    }
    return std::ranges::all_of(found.used_columns(), [&](ColumnId id) {
      const Column& column = program_->info(id).column;
      const bool is_null =
          column.type == Type::Null || (column.holds_only_null && of_tables.contains(id));
      (is_null ? always_null_ : stored_).push_back(id);
      return is_null || (column.type >= Type::Boolean && column.type != Type::Decimal &&
                         column.type != Type::Number);
    });
  }

  /// Adds the statement that keeps `rows`, each with its circle and its items.
  ExprPtr define_index(const Query& rows, const Place& place, const ExprPtr& reach) const {
    ExprPtr number = next_workspace(*program_);
    Exprs arguments = circle(number, place, reach);
    for (const Item& item : rows.items) arguments.push_back(item.expr);
    define_workspace(*program_, "sky_index", function("sky add", Type::Boolean, arguments), rows);
    return number;
  }

  void fill(Part& driving, Part& found, const Place& place, const ExprPtr& reach) {
    const ExprPtr is_wanted = wanted_by(driving, found, place, reach);
    Query rows{.from = found.relation,
               .where = all_of({all_of(take_own_filters(found)), is_wanted})};
    for (const ColumnId id : stored_) {
      const ExprPtr value = column(*program_, id);
      rows.items.push_back({function("cast", stored_type(value->type), {value})});
    }
    number_ = define_index(rows, place, reach);
  }

  /// Where a short list must drive a survey, only the rows near that list are worth keeping.
  ExprPtr wanted_by(Part& driving, const Part& found, const Place& place,
                    const ExprPtr& reach) const {
    if (!driving.relation || driving.block != found.block || found.rows < 1e5 ||
        found.rows < 4 * driving.rows) {
      return nullptr;
    }
    std::optional<Query> list = read_again(driving, {{from_.lon}, {from_.lat}, {reach_}});
    if (!list) return nullptr;
    list->items.clear();
    return function("sky any", Type::Condition,
                    {near(define_index(*list, from_, reach_), place, reach)});
  }

  Program* program_;
  Place from_;
  ExprPtr reach_;
  ExprPtr number_;
  ColumnIds stored_;
  ColumnIds always_null_;
};

std::optional<KernelIndex> index_for(Part& driving, Part& found, const Exprs& conditions) {
  if (driving.is_tied || found.is_tied || !can_enclose(driving)) return std::nullopt;
  for (const DistanceBound& bound : bounds_onto(conditions, driving, found)) {
    if (auto index = KernelIndex::make(driving, found, bound)) return index;
  }
  return std::nullopt;
}

/// The driving side's rows that pass its own filters, each with `value` as its last column.
RelationPtr with_value(Part& driving, const ExprPtr& value, const char* name) {
  const ExprPtr where = all_of(take_own_filters(driving));
  return enclose(driving.block->program, driving.relation, driving.used_columns(), {{value, name}},
                 where);
}

ExprPtr each_of(const ExprPtr& rows) {
  return function("sky each", Type::BigInt, {rows});
}

/// A list of the driving row's partners, if it can be had.
std::optional<std::pair<KernelIndex, ExprPtr>> partners_of(Part& driving, Part& found,
                                                           Exprs conditions) {
  const auto all_fit = [](const Exprs& exprs) { return std::ranges::all_of(exprs, fits_lambda); };
  if (!all_fit(conditions) || !all_fit(found.filters)) return std::nullopt;
  const std::optional<KernelIndex> index = index_for(driving, found, conditions);
  if (!index) return std::nullopt;
  conditions.insert(conditions.end(), found.filters.begin(), found.filters.end());
  const ExprPtr test = index->in_lambda(all_of(conditions));
  return {{*index, function("sky filter", Type::Opaque, {index->candidates(), test})}};
}

}  // namespace

ExprPtr next_workspace(const Program& program) {
  return integer(program.definition_count);
}

void define_workspace(Program& program, std::string name, const ExprPtr& addition,
                      const Query& rows) {
  const ExprPtr count = aggregate("count", Type::BigInt, {addition});
  const ExprPtr finish = function("sky finish", Type::BigInt, {next_workspace(program), count});
  program.define(std::move(name),
                 make(Query{.items = {{finish, "rows"}}, .from = rows.from, .where = rows.where}),
                 true);
  program.definitions.back().has_effects = true;
}

std::optional<Part> join_by_kernel(Part& left, Part& right, const Exprs& conditions) {
  // The smaller side takes less memory.
  Part* driving = left.rows >= right.rows ? &left : &right;
  Part* found = driving == &left ? &right : &left;
  for (int turns = 0; turns < 2; ++turns, std::swap(driving, found)) {
    const std::optional<KernelIndex> index = index_for(*driving, *found, conditions);
    if (!index) continue;
    const std::string name = left.name() + "_" + right.name();
    const RelationPtr rows = with_value(*driving, each_of(index->candidates()), "sky_found");
    return Part{left.block,
                index->fetch(rows, left.block->used, name),
                {},
                std::min(left.rows, right.rows)};
  }
  return std::nullopt;
}

std::optional<Part> left_join_by_kernel(Part& kept, Part& optional, const Exprs& conditions) {
  const auto found = partners_of(kept, optional, conditions);
  if (!found) return std::nullopt;
  const auto& [index, partners] = *found;
  Program& program = kept.block->program;
  const std::string name = kept.name() + "_" + optional.name();
  const RelationPtr lists = with_value(kept, partners, "sky_partners");
  const ExprPtr padded = function("sky or none", Type::Opaque, {last_column(program, lists)});
  const RelationPtr rows =
      enclose(program, lists, kept.used_columns(), {{each_of(padded), "sky_found"}});
  return Part{kept.block, index.fetch(rows, kept.block->used, name), kept.filters, kept.rows};
}

RelationPtr best_by_kernel(Block block, const Relation& join, const ExprPtr& left_filter,
                           const Exprs& keys, const ColumnIds& wanted) {
  if (!block.target.sky_kernels || keys.empty() || !std::ranges::all_of(keys, fits_lambda) ||
      join.right->lateral) {
    return nullptr;
  }
  Program& program = block.program;
  const ColumnSet result(wanted.begin(), wanted.end());
  block.provided = columns_in(make(join));
  block.used = free_columns(function("sky keys", Type::Opaque, keys));
  block.used.merge(free_columns(join.on));
  block.used.insert(wanted.begin(), wanted.end());
  Part left = make_part(block, join.left, conjuncts(left_filter));
  Part right = make_part(block, join.right, {});
  const auto found = partners_of(left, right, conjuncts(join.on));
  if (!found) return nullptr;
  const KernelIndex& index = found->first;

  const ColumnIds carried = left.used_columns();
  RelationPtr rows =
      enclose(program, left.relation, carried, {{found->second, "sky_partners"}}, left_filter);
  const auto then = [&](FunctionId choice, Type type, const ExprPtr& order, const char* name) {
    const ExprPtr chosen =
        function(choice, type, {last_column(program, rows), index.in_lambda(order)});
    rows = enclose(program, rows, carried, {{chosen, name}}, nullptr, true);
  };
  // A kernel settles nearly every row by the first key, and leaves only the ties to SQL.
  if (is_numeric(keys[0]->type))
    then("sky least", Type::Opaque, cast(keys[0], Type::Double), "sky_tied");
  then("sky first", Type::BigInt, function("sky keys", Type::Opaque, keys), "sky_found");
  const ExprPtr has_partner = negation(is_null(last_column(program, rows)));
  return index.fetch(rows, result, left.name() + "_" + right.name(),
                     join.join == JoinKind::Inner ? has_partner : nullptr);
}

bool look_up_by_kernel(Part& driving, Part& found, const DistanceBound& bound) {
  const std::optional<KernelIndex> index = KernelIndex::make(driving, found, bound);
  if (!index) return false;
  Block& block = *found.block;
  const RelationPtr rows =
      enclose(block.program, nullptr, {}, {{each_of(index->candidates()), "sky_found"}});
  Relation lookup = *index->fetch(rows, block.used, found.name());
  lookup.lateral = overlap(free_columns(index->candidates()), block.provided);
  found.relation = make(std::move(lookup));
  return true;
}

}  // namespace adql::sky
