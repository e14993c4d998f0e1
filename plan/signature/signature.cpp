#include "plan/signature/signature.h"

#include <fmt/core.h>

#include <algorithm>

#include "adql/compiler/compile.h"
#include "compiler/bound/build.h"
#include "compiler/bound/fold_constants.h"
#include "compiler/bound/table_uses.h"
#include "compiler/geometry/frames.h"
#include "compiler/match/match.h"
#include "plan/writer/adql_writer.h"

namespace adql {
namespace {

using namespace bound;

/// A longer IN list is faster as it is.
constexpr std::size_t longest_lifted_list = 20;

bool is_comparison(const Expr& expr) {
  return (expr.op >= Op::Equal && expr.op <= Op::GreaterEqual) || expr.op == Op::Between;
}

bool compares_shapes(const ExprPtr& expr) {
  return is_call(expr, "distance") || is_call(expr, "contains") || is_call(expr, "intersects");
}

/// The POINT of a point, a circle or a box; else a shape that is stored in a column; else null.
ExprPtr centre_of(const ExprPtr& shape) {
  const ExprPtr& inner =
      is_call(shape, "circle") || is_call(shape, "box") ? shape->args.front() : shape;
  return is_call(inner, "point") || inner->op == Op::Column ? inner : nullptr;
}

/// True for a test of two points or circles, of which one is constant and one comes from a row.
bool is_cone_test(const ExprPtr& call) {
  if (call->args.size() != 2) return false;
  const ExprPtr one = centre_of(call->args[0]);
  const ExprPtr other = centre_of(call->args[1]);
  return one && other && one->has_column != other->has_column;
}

enum class Measure { Nothing, Cone, Other };

Measure measure_in(const ExprPtr& expr) {
  Measure found = Measure::Nothing;
  visit(expr, [&](const ExprPtr& node) {
    if (!match::is_match(node) && !compares_shapes(node)) return true;
    const bool is_cone = is_call(node, "distance") && is_cone_test(node);
    found = std::max(found, is_cone ? Measure::Cone : Measure::Other);
    return false;
  });
  return found;
}

/// A constant that is out of range must stay, to be reported.
bool is_within(const ExprPtr& expr, double low, double high) {
  const std::optional<double> value = constant_number(expr);
  return value && *value >= low && *value <= high;
}

class Lifter {
 public:
  Lifter(const Program& program, const Lifting& lifting) : program_(program), lifting_(lifting) {}

  QueryPtr lift_block(const QueryPtr& block) {
    Query query = *block;
    // Where expressions must repeat one another, two parameters would no longer be one value.
    if (is_grouped(query) && !match::matches_in(query.where).empty()) return block;
    const ColumnSet free = free_columns_of(query.from);
    const auto lift_each = [&](const ExprPtr& condition) {
      Exprs parts = conjuncts(condition);
      for (ExprPtr& part : parts) {
        if (!lifting_.is_free_column || std::ranges::includes(free, free_columns(part)))
          part = lift(part, false);
      }
      return all_of(parts);
    };
    if (query.where) query.where = lift_each(query.where);
    if (lifting_.in_subqueries) query.from = map_expressions(query.from, lift_each);
    if (!is_grouped(query) && query.order_by.empty()) {
      for (Item& item : query.items) item.expr = lift(item.expr, true);
    }
    return make(std::move(query));
  }

  Signature take() { return std::move(signature_); }

 private:
  ColumnSet free_columns_of(const RelationPtr& from) const {
    ColumnSet free;
    for (const RelationPtr& leaf : leaves(from)) {
      if (!leaf->table || !lifting_.is_free_column) continue;
      for (const ColumnId id : leaf->columns) {
        if (lifting_.is_free_column(program_.info(id).column.name)) free.insert(id);
      }
    }
    return free;
  }

  ExprPtr lift(const ExprPtr& expr, bool may_be_parameter) {
    if (expr->op == Op::Literal) return may_be_parameter ? parameter_for(expr) : expr;
    if (match::is_match(expr)) return lift_match(expr);
    // A plan shows a match's limit as text, which must be the same for all its queries.
    if (!lifting_.sizes && is_comparison(*expr) && !match::matches_in(expr).empty()) return expr;
    if (const auto known = done_.find(expr); known != done_.end()) return known->second;
    Exprs args = expr->args;
    if (!compares_shapes(expr)) {
      const bool takes_parameters = takes_any_operands(expr);
      for (ExprPtr& arg : args) arg = lift(arg, takes_parameters);
    } else if (is_cone_test(expr)) {
      args = {lift_shape(args[0], args[1]), lift_shape(args[1], args[0])};
    }
    return done_[expr] = with_args(expr, std::move(args));
  }

  bool takes_any_operands(const ExprPtr& expr) const {
    if (is_comparison(*expr)) {
      const Measure measure = measure_in(expr);
      return measure == Measure::Nothing || (measure == Measure::Cone && lifting_.sizes);
    }
    // A distance times an unknown factor would bound nothing.
    if (expr->op >= Op::Add && expr->op <= Op::Divide)
      return !expr->in_domain && expr->has_column && measure_in(expr) == Measure::Nothing;
    if (expr->op == Op::InList) return expr->args.size() <= longest_lifted_list;
    return expr->op == Op::Like || expr->op == Op::ILike;
  }

  std::string frame_named_by(const ExprPtr& shape) const {
    if (!shape->frame().empty()) return shape->frame();
    const geometry::Frame frame = geometry::frame_of(program_, centre_of(shape));
    return frame.is_known() ? to_string(frame) : "";
  }

  ExprPtr lift_shape(const ExprPtr& shape, const ExprPtr& other) {
    // A constant shape with no frame takes the other's, which one made of parameters would not.
    const std::string own = frame_named_by(shape);
    const std::string frame = own.empty() ? frame_named_by(other) : own;
    if (shape->op == Op::Column) return shape;
    if (is_call(shape, "point")) return lift_point(shape, frame);
    Expr lifted = *shape;
    if (is_call(lifted.args[0], "point")) lifted.args[0] = lift_point(lifted.args[0], frame);
    if (!lifted.args[0]->has_column) std::get<Call>(lifted.detail).frame = frame;
    for (std::size_t i = 1; i < lifted.args.size(); ++i) {
      if (lifting_.sizes && is_within(lifted.args[i], 0, 179))
        lifted.args[i] = parameter_for(lifted.args[i]);
    }
    return make(std::move(lifted));
  }

  bool is_fixed_position(const ExprPtr& lon, const ExprPtr& lat) const {
    return lifting_.centres && is_within(lon, -360, 360) && is_within(lat, -90, 90);
  }

  ExprPtr lift_point(const ExprPtr& point, const std::string& frame) {
    if (!is_fixed_position(point->args[0], point->args[1])) return point;
    Expr lifted = *point;
    for (ExprPtr& coordinate : lifted.args) coordinate = parameter_for(coordinate);
    if (lifted.frame().empty()) std::get<Call>(lifted.detail).frame = frame;
    return make(std::move(lifted));
  }

  /// Only a member that is a fixed position, and alike wherever the match is written.
  ExprPtr lift_match(const ExprPtr& original) {
    for (const auto& [before, after] : matches_) {
      if (equal(before, original)) return after;
    }
    match::Members members = match::members_of(original);
    for (match::Member& member : members) {
      if (!lifting_.sizes || !member.lon || !is_fixed_position(member.lon, member.lat)) continue;
      member.lon = parameter_for(member.lon);
      member.lat = parameter_for(member.lat);
    }
    return matches_.emplace_back(original, match::make_match(members, original->frame())).second;
  }

  ExprPtr parameter_for(const ExprPtr& literal) {
    const bool is_whole = literal->type > Type::Boolean && literal->type <= Type::BigInt;
    const Type type = is_whole ? Type::BigInt : literal->type;
    const bool can_be_passed =
        is_whole || type == Type::Double || type == Type::Text || type == Type::Timestamp;
    if (adql::is_null(literal->value()) || !can_be_passed) return literal;
    signature_.types.push_back(type);
    signature_.constants.push_back(literal->value());
    return make(Expr{Op::Parameter, type, {}, Parameter{signature_.types.size() - 1}});
  }

  const Program& program_;
  const Lifting& lifting_;
  Signature signature_;
  std::map<ExprPtr, ExprPtr> done_;
  std::vector<std::pair<ExprPtr, ExprPtr>> matches_;
};

QueryPtr without_aliases(const QueryPtr& block) {
  Query query = *block;
  query.from = rewrite(query.from, [](const RelationPtr& part) {
    Relation nameless = *part;
    nameless.alias = "t";
    return make(std::move(nameless));
  });
  return make(std::move(query));
}

}  // namespace

std::string Signature::key() const {
  std::string key = text;
  for (const Type type : types) key.append("\n").append(to_string(type));
  return key;
}

Program bind_or_throw(std::string_view query, const CompileOptions& options) {
  const Parsed parsed = parse(query, options.mode);
  Context context{options, parsed.diagnostics};
  std::optional<Program> program = parsed.tree ? bind(*parsed.tree, context) : std::nullopt;
  if (program) return *std::move(program);
  throw Error(*std::ranges::find(context.diagnostics, Severity::Error, &Diagnostic::severity));
}

Signature signature_of(std::string_view query, const CompileOptions& options) {
  Program program = bind_or_throw(query, options);
  return lift_constants(program);
}

Signature lift_constants(Program& program, const Lifting& lifting) {
  for (const TableUse& use : table_uses(program)) {
    if (!use.table->columns.empty()) continue;
    throw Error("needs-schema"_code,
                fmt::format("the columns of {} are not known", use.table->name),
                "give --schema, --db or -t");
  }
  fold_constants(program);
  Lifter lifter(program, lifting);
  if (lifting.in_subqueries) {
    rewrite_queries(program, [&](const QueryPtr& block) { return lifter.lift_block(block); });
  } else {
    program.result = lifter.lift_block(program.result);
  }
  rewrite_queries(program, without_aliases);
  Signature signature = lifter.take();
  signature.text = planning::AdqlWriter(program, planning::AdqlWriter::Tables::WithArchives)
                       .script(program.definitions, program.result);
  return signature;
}

}  // namespace adql
