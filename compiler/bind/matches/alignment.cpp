// Brings the members of a match to one frame and one epoch.

#include <algorithm>

#include "compiler/bind/matches/members.h"
#include "compiler/bound/build.h"
#include "compiler/match/formulas.h"

namespace adql::binding {
namespace {

using geometry::Position;
using geometry::Scalar;

Scalar years_to_mean(const Exprs& epochs, const ExprPtr& from) {
  pool::vector<Scalar> spans;
  for (const ExprPtr& epoch : epochs) {
    if (!bound::equal(epoch, from)) spans.push_back(Scalar(epoch) - Scalar(from));
  }
  return match::or_zero(geometry::sum(spans) / static_cast<double>(epochs.size()));
}

/// A position angle in frame `from`, measured from the north of frame `to` instead.
ExprPtr turned(const ExprPtr& angle, const Position& at, const geometry::Frame& from,
               const geometry::Frame& to) {
  const Position pole = geometry::convert(geometry::position_at(0, 90), from, to);
  return (Scalar(angle) + degrees(match::bearing(at.lon, at.lat, pole.lon, pole.lat))).expr();
}

}  // namespace

geometry::Frame common_frame_of(const WrittenMembers& members, SourceRange range) {
  std::optional<geometry::Frame> known;
  bool any_unknown = false;
  for (const WrittenMember& written : members) {
    if (!written.frame) continue;
    any_unknown |= !written.frame->is_known();
    if (written.frame->is_known())
      known = geometry::common_frame(known.value_or(*written.frame), *written.frame, range);
  }
  return any_unknown && known ? geometry::common_frame(*known, {}, range)
                              : known.value_or(geometry::Frame{});
}

Exprs target_epochs(const WrittenMembers& members) {
  Exprs of_fixed;
  Exprs of_all;
  for (const WrittenMember& written : members) {
    if (!written.epoch) return {};
    of_all.push_back(written.epoch);
    if (!written.velocity) of_fixed.push_back(written.epoch);
  }
  return of_fixed.empty() ? of_all : of_fixed;
}

Position moved(const Position& start, const geometry::Vector& east_north_out, const Scalar& years) {
  const auto& [east, north, out] = east_north_out;
  const Scalar scale = radians(years);
  return geometry::position_towards((1 + out * scale) * start.vector +
                                    (east * scale) * start.east() +
                                    (north * scale) * start.north());
}

match::Member align(const WrittenMember& written, const geometry::Frame& frame,
                    const Exprs& epochs) {
  match::Member member = written.member;
  const geometry::Frame own = written.frame.value_or(frame);
  if (member.sums) return member;

  const Position start = geometry::position_at(Scalar(member.lon), Scalar(member.lat));
  Position position = geometry::convert(start, own, frame);
  if (member.ellipse && own.is_known() && own != frame) {
    member.ellipse->angle = turned(member.ellipse->angle, position, own, frame);
  }
  const Scalar years =
      written.velocity && !epochs.empty() ? years_to_mean(epochs, written.epoch) : 0;
  if (written.velocity && !years.is(0)) {
    const auto& [east, north, error] = *written.velocity;
    member.motion = {position.lon.expr(),
                     position.lat.expr(),
                     member.ellipse ? match::widest_sigma(member).expr() : member.sigma,
                     root(square(east) + square(north)).expr(),
                     (error * 3600).expr(),
                     written.epoch,
                     epochs};
    position = geometry::convert(moved(start, {east, north, 0}, years), own, frame);
    const Scalar drift = error * 3600 * years;
    const auto widen = [&](ExprPtr& sigma) {
      if (!drift.is(0)) sigma = root(square(match::positive(Scalar(sigma))) + square(drift)).expr();
    };
    widen(member.sigma);
    if (member.ellipse) {
      widen(member.ellipse->major);
      widen(member.ellipse->minor);
    }
  }
  member.lon = position.lon.expr();
  member.lat = position.lat.expr();
  // Once moved or converted, a coordinate of -999 would be a place on the sky.
  if (member.motion || (own.is_known() && frame.is_known() && own != frame)) {
    member.lat = match::only_on_sky(member.lat, written.member);
  }
  return member;
}

}  // namespace adql::binding
