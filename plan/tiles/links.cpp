#include "plan/tiles/links.h"

#include <algorithm>
#include <optional>

#include "compiler/bound/build.h"
#include "compiler/match/formulas.h"
#include "compiler/match/match.h"

namespace adql::tiles {
namespace {

using bound::ExprPtr;
using geometry::Scalar;

/// A member of a match lies at most `slack` degrees from the position in `member`.
struct Anchor {
  match::Member member;
  Scalar slack = 0;
};

Scalar distance_moved(const match::Motion& motion) {
  Scalar total = 0;
  for (const ExprPtr& epoch : motion.targets) total = total + Scalar(epoch);
  const Scalar years = total / static_cast<double>(motion.targets.size()) - Scalar(motion.epoch);
  return Scalar(motion.speed) * magnitude(match::or_zero(years));
}

/// The mean of a match has no table, but its first member does, and has no smaller an error.
std::optional<Anchor> anchor_of(const match::Member& member, Positions positions,
                                const std::vector<match::Bound>& known) {
  if (const ExprPtr averaged = match::averaged_match(member)) {
    const auto limit = std::ranges::find_if(
        known, [&](const match::Bound& one) { return bound::equal(one.match, averaged); });
    if (limit == known.end()) return std::nullopt;
    const match::Member first = match::members_of(averaged).front();
    std::optional<Anchor> anchor = anchor_of(first, positions, known);
    if (anchor)
      anchor->slack = anchor->slack + Scalar(greatest_separation(first, first, limit->limit));
    return anchor;
  }
  Anchor anchor{member};
  if (positions == Positions::Stored && member.motion) {
    anchor.member.lon = member.motion->lon;
    anchor.member.lat = member.motion->lat;
    anchor.slack = distance_moved(*member.motion);
  }
  return anchor;
}

void add_links(const match::Bound& limit, Positions positions,
               const std::vector<match::Bound>& known, std::vector<geometry::Link>& links) {
  const auto frame = geometry::find_frame(limit.match->frame()).value_or(geometry::Frame());
  std::vector<Anchor> anchors;
  for (const match::Member& member : match::members_of(limit.match)) {
    const std::optional<Anchor> b = anchor_of(member, positions, known);
    if (!b) continue;
    for (const Anchor& a : anchors) {
      const Scalar apart(greatest_separation(a.member, b->member, limit.limit));
      links.push_back({{a.member.lon, a.member.lat, frame},
                       {b->member.lon, b->member.lat, frame},
                       (apart + a.slack + b->slack).expr()});
    }
    anchors.push_back(*b);
  }
}

}  // namespace

std::vector<geometry::Link> links_in(const bound::Program& program, const bound::Exprs& conditions,
                                     Positions positions, const bound::Exprs& known) {
  const std::vector<match::Bound> other_limits = match::bounds_in(bound::all_of(known));
  std::vector<geometry::Link> links;
  for (const ExprPtr& condition : conditions) {
    if (auto link = geometry::link_in(program, condition)) links.push_back(std::move(*link));
    for (const match::Bound& limit : match::bounds_in(condition))
      add_links(limit, positions, other_limits, links);
  }
  return links;
}

bound::ColumnId plain_column(const ExprPtr& value) {
  const bool widens = value->op == bound::Op::Cast && value->type == Type::Double;
  return (widens ? value->args[0] : value)->column();
}

bool is_at_columns(const bound::Program& program, const geometry::Spot& spot,
                   const bound::Relation& table, const std::string& lon, const std::string& lat) {
  const auto is_column = [&](const ExprPtr& value, const std::string& name) {
    const bound::ColumnId id = plain_column(value);
    return std::ranges::count(table.columns, id) > 0 && program.info(id).column.name == name;
  };
  return is_column(spot.lon, lon) && is_column(spot.lat, lat);
}

}  // namespace adql::tiles
