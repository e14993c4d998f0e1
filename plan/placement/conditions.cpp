#include "plan/placement/conditions.h"

#include <algorithm>

#include "compiler/bound/build.h"
#include "compiler/geometry/frames.h"
#include "compiler/match/match.h"
#include "compiler/optimise/fold_constants.h"

namespace adql::planning {

using namespace bound;

namespace {

bool touches(const ColumnSet& one, const ColumnSet& other) {
  return std::ranges::any_of(one, [&](ColumnId id) { return other.contains(id); });
}

bool comes_from(const ColumnSet& used, const ColumnSet& columns) {
  return !used.empty() && is_within(used, columns);
}

bool holds_leaf(const RelationPtr& from, const RelationPtr& leaf) {
  return from == leaf ||
         (from->left && (holds_leaf(from->left, leaf) || holds_leaf(from->right, leaf)));
}

/// A circle that holds a shape.
struct Enclosure {
  ExprPtr centre;
  ExprPtr radius;
  std::string frame;
};

std::optional<double> polygon_reach(const Exprs& vertices) {
  const auto position = [](const ExprPtr& point) {
    return geometry::position_at(geometry::Scalar(point->args[0]),
                                 geometry::Scalar(point->args[1]));
  };
  double reach = 0;
  for (const ExprPtr& vertex : vertices) {
    if (!is_call(vertex, "point") || vertex->frame != vertices[0]->frame) return std::nullopt;
    const auto apart =
        constant_number(geometry::separation(position(vertices[0]), position(vertex)).expr());
    // Only a circle smaller than a hemisphere holds the arcs between its points.
    if (!apart || *apart >= 89) return std::nullopt;
    reach = std::max(reach, *apart);
  }
  return reach;
}

std::optional<Enclosure> enclosure_of(const ExprPtr& shape) {
  if (is_call(shape, "point")) return Enclosure{shape, number(0), shape->frame};
  if (shape->args.empty() || !is_call(shape->args[0], "point")) return std::nullopt;
  const ExprPtr& centre = shape->args[0];
  if (!shape->frame.empty() && !centre->frame.empty() && shape->frame != centre->frame) return {};
  const std::string& frame = centre->frame.empty() ? shape->frame : centre->frame;
  std::optional<double> reach;
  if (is_call(shape, "circle")) return Enclosure{centre, shape->args[1], frame};
  if (is_call(shape, "polygon")) reach = polygon_reach(shape->args);
  if (is_call(shape, "box")) {
    const auto width = constant_number(shape->args[1]);
    const auto height = constant_number(shape->args[2]);
    if (width && height) reach = (*width + *height) / 2;
  }
  return reach ? std::optional(Enclosure{centre, number(*reach), frame}) : std::nullopt;
}

geometry::Frame frame_around(const Program& program, const Enclosure& circle) {
  if (!circle.frame.empty()) return geometry::frame_named(circle.frame, circle.centre->range);
  const geometry::Frame frame = geometry::frame_of(program, circle.centre->args[0]);
  return frame.is_known() ? frame : geometry::frame_of(program, circle.centre->args[1]);
}

/// Two shapes, and how far apart they are at most.
std::optional<std::pair<Exprs, ExprPtr>> shapes_compared(const ExprPtr& condition) {
  const Exprs& args = condition->args;
  for (std::size_t side = 0; side < 2 && args.size() == 2; ++side) {
    const ExprPtr& call = args[side];
    const ExprPtr& limit = args[1 - side];
    const bool overlap = is_call(call, "contains") || is_call(call, "intersects");
    if (overlap && condition->op == Op::Equal && constant_number(limit) == 1.0) {
      return {{call->args, nullptr}};
    }
    const bool below = condition->op == (side == 0 ? Op::Less : Op::Greater) ||
                       condition->op == (side == 0 ? Op::LessEqual : Op::GreaterEqual);
    if (below && is_call(call, "distance")) return {{call->args, cast(limit, Type::Double)}};
  }
  if (condition->op == Op::Between && is_call(args[0], "distance")) {
    return {{args[0]->args, cast(args[2], Type::Double)}};
  }
  return std::nullopt;
}

}  // namespace

ColumnSet columns_in(const RelationPtr& from) {
  const std::vector<ColumnId> columns = provided_columns(from);
  return {columns.begin(), columns.end()};
}

bool is_within(const ColumnSet& part, const ColumnSet& whole) {
  return std::ranges::includes(whole, part);
}

bool can_be_tested_on(const ExprPtr& condition, const ColumnSet& columns) {
  return !condition->is_random && is_within(free_columns(condition), columns);
}

bool is_plain_join(const Relation& relation) {
  return relation.kind == Relation::Kind::Join && relation.join == JoinKind::Inner &&
         !relation.best_by;
}

std::vector<RelationPtr> split_joins(const RelationPtr& from, Exprs& conditions) {
  if (!is_plain_join(*from)) return {from};
  std::vector<RelationPtr> parts = split_joins(from->left, conditions);
  for (RelationPtr& part : split_joins(from->right, conditions)) parts.push_back(std::move(part));
  for (ExprPtr& condition : conjuncts(from->on)) conditions.push_back(std::move(condition));
  return parts;
}

Exprs conditions_over(const Query& block, const RelationPtr& leaf) {
  Exprs found = conjuncts(block.where);
  for (RelationPtr join = block.from; join != leaf;) {
    const bool on_left = holds_leaf(join->left, leaf);
    const JoinKind own = on_left ? JoinKind::Left : JoinKind::Right;
    const bool is_kept = join->join == own || join->join == JoinKind::Full;
    const bool is_optional = join->join != own && join->join != JoinKind::Inner;
    if (is_optional || (join->best_by && !on_left)) found.clear();
    if (!is_kept) {
      for (ExprPtr& condition : conjuncts(join->on)) found.push_back(std::move(condition));
    }
    join = on_left ? join->left : join->right;
  }
  return found;
}

Exprs conditions_on(const Query& block, const RelationPtr& leaf) {
  Exprs found = conditions_over(block, leaf);
  const ColumnSet columns = columns_in(leaf);
  std::erase_if(found, [&](const ExprPtr& condition) {
    return condition->has_subquery || !can_be_tested_on(condition, columns);
  });
  return found;
}

std::optional<Proximity> proximity_in(const Program& program, const ExprPtr& condition,
                                      const ColumnSet& columns) {
  const auto compared = shapes_compared(condition);
  if (!compared || condition->is_random) return std::nullopt;
  auto own = enclosure_of(compared->first[0]);
  auto other = enclosure_of(compared->first[1]);
  if (!own || !other) return std::nullopt;
  if (!comes_from(free_columns(own->centre), columns)) std::swap(own, other);

  const geometry::Frame own_frame = frame_around(program, *own);
  const geometry::Frame other_frame = frame_around(program, *other);
  if (own_frame.is_known() && other_frame.is_known() && own_frame != other_frame) return {};
  ExprPtr radius = own->radius + other->radius;
  if (compared->second) radius = radius + compared->second;
  if (!comes_from(free_columns(own->centre), columns) || touches(free_columns(radius), columns) ||
      touches(free_columns(other->centre), columns)) {
    return std::nullopt;
  }
  const Exprs& at = own->centre->args;
  return Proximity{at[0], at[1], other->centre->args[0], other->centre->args[1], fold(radius)};
}

bool links(const ExprPtr& condition, const ColumnSet& one, const ColumnSet& other) {
  for (const match::Bound& bound : match::bounds_in(condition)) {
    const match::Members members = match::members_of(bound.match);
    const auto has_member_in = [&](const ColumnSet& columns) {
      return std::ranges::any_of(members, [&](const match::Member& member) {
        return comes_from(match::columns_of(member), columns);
      });
    };
    if (has_member_in(one) && has_member_in(other)) return true;
  }
  if (condition->op != Op::Equal && !shapes_compared(condition)) return false;
  const ColumnSet used = free_columns(condition);
  return touches(used, one) && touches(used, other) && std::ranges::all_of(used, [&](ColumnId id) {
           return one.contains(id) || other.contains(id);
         });
}

}  // namespace adql::planning
