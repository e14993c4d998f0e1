#pragma once

#include <optional>
#include <vector>

#include "compiler/bind/matches/sky_source.h"

namespace adql::binding {

/// A member as it was written, in its own frame and at its own epoch.
struct WrittenMember {
  match::Member member;      ///< Its sigma is null if no error is known.
  Source* source = nullptr;  ///< The one table that its position is from, if there is one.
  /// Nothing if it is in whatever frame the others are, as a constant position is.
  std::optional<geometry::Frame> frame;
  ExprPtr epoch;
  std::optional<SkySource::Velocity> velocity;
  Knowledge of_epoch = Knowledge::None;
  Knowledge of_motion = Knowledge::None;
  bool states_its_error = false;  ///< It is an XPOS with a sigma or an ellipse, which has no epoch.
  bool dropout = false;
  SourceRange range;
  std::size_t place = 0;  ///< Among the members as they are written.
};

using WrittenMembers = std::vector<WrittenMember>;

// members.cpp
/// Binds the children of an Xmatch, or the arguments of a call such as XMEAN.
WrittenMembers bind_members(Binder& binder, const Node& parent, bool with_density);
/// Throws Error unless the member's error is known, or may yet be given.
void require_sigma(const Binder& binder, WrittenMember& written);

// lineage.cpp
/// The members of the match that `source` resumes; none if they cannot be had.
match::Members earlier_members(Binder& binder, Source& source, const match::Sums& sums);
/// Makes a subquery offer the motion and epoch of its tables, if it left them out and can.
void carry_motions(Binder& binder, Source& source);

// motions.cpp
/// Throws Error if positions ought to move but a motion or an epoch cannot be used. Warns if a
/// motion is unused because an epoch is not known.
void check_motions(Binder& binder, const WrittenMembers& members);
/// Records for --explain that `written` moves to the mean of `epochs`, if it does.
void explain_motion(Binder& binder, const WrittenMember& written, const Exprs& epochs);
/// For GROUP BY XMATCH: the latest epoch in the member's table, if its rows move and have epochs of
/// their own; otherwise none.
Exprs latest_epoch(Binder& binder, const WrittenMember& written);

// alignment.cpp
geometry::Frame common_frame_of(const WrittenMembers& members, SourceRange range);
/// The epochs to whose mean the moving members go; none if nothing moves.
Exprs target_epochs(const WrittenMembers& members);
match::Member align(const WrittenMember& written, const geometry::Frame& frame,
                    const Exprs& epochs);
/// A place after `years` of uniform motion through space. The rates are in degrees a year.
geometry::Position moved(const geometry::Position& start, const geometry::Vector& east_north_out,
                         const geometry::Scalar& years);

}  // namespace adql::binding
