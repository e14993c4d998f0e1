// XMEAN, XMATCH_LIMIT, DISTANCE and POSITION_ANGLE of tables, and BEST BY's ranking.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/text.h"
#include "compiler/bind/matches.h"
#include "compiler/bind/matches/members.h"
#include "compiler/bind/types.h"
#include "compiler/bound/build.h"
#include "compiler/bound/fold_constants.h"
#include "compiler/match/chi_square.h"
#include "compiler/match/ellipses.h"
#include "compiler/match/formulas.h"

namespace adql::binding {
namespace {

using geometry::Scalar;

ExprPtr point_at(const geometry::Position& position, const geometry::Frame& frame) {
  return bound::function_in(to_string(frame), "point", Type::Point,
                            {position.lon.expr(), position.lat.expr()});
}

ExprPtr bind_xmean(Binder& binder, const Node& call) {
  const WrittenMembers members = bind_members(binder, call, false);
  if (members.size() != 1 || call.has(Flag::Distinct)) {
    throw Error("argument-count"_code, call.range,
                "XMEAN takes one member: a table, an XPOS or lon, lat");
  }
  match::Member member = members.front().member;
  // Rows whose errors are all alike, or not known, count equally.
  const bool equal_weights =
      !member.ellipse && (!member.sigma || bound::constant_number(member.sigma) > 0.0);
  const Scalar weight = equal_weights ? 1 : match::weight_of(member);
  if (equal_weights) member.sigma = bound::number(1);
  const auto total = [&](const Scalar& value) {
    const ExprPtr term = geometry::null_where(match::is_unusable(member), value.expr());
    return Scalar(make_aggregate(binder, {"sum", {term}, call}, Type::Double));
  };
  const auto [x, y, z] = weight * match::vector_of(member);
  const geometry::Vector mean = member.ellipse ? match::precision_of({member}).map(total).mean()
                                               : geometry::Vector{total(x), total(y), total(z)};
  return point_at(geometry::position_towards(mean),
                  members.front().frame.value_or(geometry::Frame{}));
}

/// A column of the same name wins.
bool names_only_a_table(Binder& binder, const Node& node) {
  if (node.kind != Kind::Column || find_source(binder, node, node.children.size()) == nullptr)
    return false;
  for (const Scope* scope = binder.scope; scope != nullptr && node.children.size() == 1;
       scope = scope->outer) {
    if (find_field(binder, scope->visible, node.children.front(), false)) return false;
  }
  return true;
}

bool is_of_two_tables(Binder& binder, const Node& call, std::string_view function) {
  const auto is_table = [&](const Node& node) { return names_only_a_table(binder, node); };
  return !binder.strict() && binder.scope != nullptr && call.kind == Kind::Function &&
         call.text == function && call.children.size() == 2 &&
         std::ranges::all_of(call.children, is_table);
}

/// The two tables of a call, brought to one frame and one epoch as XMATCH would bring them.
struct AlignedTables {
  match::Members members;
  geometry::Frame frame;

  /// Both get the error `sigma`, whatever their own.
  AlignedTables(Binder& binder, const Node& call, WrittenMembers tables, double sigma = 1)
      : frame(common_frame_of(tables, call.range)) {
    const Exprs epochs = target_epochs(tables);
    for (WrittenMember& written : tables) {
      written.member.sigma = bound::number(sigma);
      written.member.ellipse.reset();
      if (written.velocity) written.velocity->error = 0;
      if (!written.frame || !written.frame->is_known()) written.frame = frame;
      explain_motion(binder, written, epochs);
      members.push_back(align(written, frame, epochs));
    }
  }

  ExprPtr point(std::size_t i) const {
    return point_at({Scalar(members[i].lon), Scalar(members[i].lat)}, frame);
  }
};

ExprPtr bind_table_distance(Binder& binder, const Node& call) {
  const WrittenMembers written = bind_members(binder, call, false);
  check_motions(binder, written);
  const AlignedTables tables(binder, call, written);
  return bound::function("distance", Type::Double, {tables.point(0), tables.point(1)});
}

ExprPtr bind_position_angle(Binder& binder, const Node& call) {
  const WrittenMembers tables = bind_members(binder, call, false);
  check_motions(binder, tables);
  const match::Members members = AlignedTables(binder, call, tables).members;
  const bool is_reversed = tables[0].place != 0;  // Members are in the order of FROM.
  const match::Member& from = members[is_reversed ? 1 : 0];
  const match::Member& to = members[is_reversed ? 0 : 1];
  const Scalar angle =
      degrees(match::bearing(Scalar(from.lon), Scalar(from.lat), Scalar(to.lon), Scalar(to.lat)));
  const Scalar positive = pick(angle < 0, angle + 360, angle);
  ExprPtr value = match::only_on_sky(match::only_on_sky(positive.expr(), from), to);
  binder.stated_units[value] = "deg";
  return value;
}

/// XVALUE(XMATCH(a, b), 'ra') is m.ra with no INTO, for plans to write.
ExprPtr bind_xvalue(Binder& binder, const Node& call) {
  const std::vector<std::string>& names = match::column_names();
  if (call.children.size() != 2 || call.children[1].kind != Kind::String ||
      std::ranges::count(names, call.children[1].text) == 0) {
    throw Error("argument-count"_code, call.range,
                "XVALUE takes an XMATCH and the name of one of its columns");
  }
  const std::string& name = call.children[1].text;
  const ExprPtr xmatch = bind_inner_match(binder, call.children[0]);
  if (const std::string reason = match::why_unavailable(xmatch, name); !reason.empty()) {
    throw Error("unknown-column"_code, call.range, fmt::format("this match has no {}", name),
                reason);
  }
  return match::match_column(xmatch, name);
}

/// A key if there is one, else the first few columns: the same ones whatever is selected.
std::vector<Field*> tie_breakers(Source& source) {
  constexpr std::size_t most = 8;
  std::vector<Field*> fields;
  if (!source.relation || source.open) return fields;
  for (Field& field : source.fields) fields.push_back(&field);
  if (const auto& table = source.relation->table) {
    const auto key = std::ranges::find_if(table->indexes, &Index::primary);
    if (key != table->indexes.end()) {
      std::erase_if(fields, [&](const Field* field) {
        return std::ranges::count(key->columns, field->name) == 0;
      });
    }
  }
  fields.resize(std::min(fields.size(), most));
  return fields;
}

}  // namespace

ExprPtr rank_partners(Binder& binder, const Node& node, const Sources& rivals) {
  // XRANK(value, tie-breaker...) names them all, for plans to write.
  const bool is_spelt_out =
      node.kind == Kind::Function && node.text == "xrank" && !node.children.empty();
  Exprs keys = is_spelt_out ? bind_values(binder, node) : Exprs{bind_value(binder, node)};
  std::ranges::for_each(keys, check_ordered);
  const ExprPtr value = keys.front();
  for (Source* source : is_spelt_out ? Sources{} : rivals) {
    if (source->open) {
      binder.doubt("needs-schema"_code, node.range,
                   "with no schema, the columns that settle a tie in BEST BY are not known",
                   "give --schema or --db, or name them, as in BEST BY XRANK(value, b.id)");
    }
    for (Field* field : tie_breakers(*source)) {
      const Type type = field->stored != nullptr ? field->stored->type
                                                 : binder.program.info(field->id).column.type;
      if (match::can_break_ties(type)) keys.push_back(value_of(binder, *source, *field));
    }
  }
  return located(bound::function("ranked", value->type, std::move(keys)), value->range);
}

ExprPtr bind_member_function(Binder& binder, const Node& call) {
  if (binder.strict() || binder.scope == nullptr) return nullptr;
  if (call.text == "xmean") return bind_xmean(binder, call);
  if (is_of_two_tables(binder, call, "distance")) return bind_table_distance(binder, call);
  if (is_of_two_tables(binder, call, "position_angle")) return bind_position_angle(binder, call);
  if (call.text == "xvalue") return bind_xvalue(binder, call);
  if (call.text != "xpos") return nullptr;
  throw Error("bad-member"_code, call.range, "XPOS can only be a member of XMATCH, XMEAN or REGION",
              "for a position as a value, write POINT(lon, lat)");
}

ExprPtr match_implied_by(Binder& binder, const Node& distance, const ExprPtr& radius) {
  if (!is_of_two_tables(binder, distance, "distance") || !is_numeric(radius->type)) return nullptr;
  const double degrees = bound::constant_number(fold(as_double(binder, radius))).value_or(0);
  if (degrees <= 0) return nullptr;
  // With this error, a pair at the radius lies just inside the limit.
  constexpr double limit = 5;
  const AlignedTables tables(binder, distance, bind_members(binder, distance, false),
                             1.001 * degrees * 3600 / limit / std::numbers::sqrt2);
  const auto depends_on_partner = [](const match::Member& member) {
    return member.motion && std::ranges::any_of(member.motion->targets, [&](const ExprPtr& epoch) {
             return epoch->has_column && !bound::equal(epoch, member.motion->epoch);
           });
  };
  if (std::ranges::none_of(tables.members, depends_on_partner)) return nullptr;
  return bound::compare(Op::LessEqual,
                        match::make_match(tables.members, to_string(tables.frame), distance.range),
                        bound::number(limit));
}

ExprPtr xmatch_limit(Binder& binder, Call call) {
  for (ExprPtr& arg : call.args) arg = fold(as_double(binder, arg));
  const double members = bound::constant_number(call.args[0]).value_or(0);
  const double share = bound::constant_number(call.args[1]).value_or(0);
  if (members < 2 || members > 1e5 || members != std::floor(members) || share <= 0 || share >= 1) {
    throw Error(
        "needs-constant"_code, call.node.range,
        "XMATCH_LIMIT takes two constants: 2 to 100000 members, and a share between 0 and 1",
        "where the count varies, test the match's p_value, as in m.p_value > 0.003");
  }
  return bound::number(match::limit_losing(static_cast<int>(members), 1 - share));
}

}  // namespace adql::binding
