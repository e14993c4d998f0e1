// A known proper motion is never dropped in silence: it is applied, refused or reported.

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <vector>

#include "base/text.h"
#include "compiler/bind/matches/members.h"
#include "compiler/bound/build.h"
#include "schema/match_metadata.h"

namespace adql::binding {
namespace {

std::string member_name(const WrittenMember& written) {
  const bool named = written.source != nullptr && !written.source->name.empty();
  return named ? written.source->name : "this member";
}

const Table* stored_table_of(const WrittenMember& written) {
  return written.source != nullptr ? written.source->relation->table.get() : nullptr;
}

std::string epoch_in_words(const Binder& binder, const ExprPtr& epoch) {
  if (const auto year = bound::constant_number(epoch)) return fmt::format("{}", *year);
  if (epoch->has_subquery) return "the latest in its table";
  const bound::ColumnSet columns = bound::free_columns(epoch);
  if (columns.empty()) return "NULL";
  const std::string& name = binder.program.info(*columns.begin()).column.name;
  return name == hidden_item ? "its table's column" : name;
}

[[noreturn]] void throw_unusable_motion(Binder& binder, const WrittenMember& written) {
  const SkySource sky(binder, *written.source);
  const auto unfit = sky.metadata().origins.find(unfit_motion);
  if (unfit != sky.metadata().origins.end()) {
    throw Error(
        "motion-not-applied"_code, written.range,
        fmt::format("the proper motion {} of {} cannot be applied: its unit is not an angle "
                    "a year, or it is not in the position's frame",
                    unfit->second, member_name(written)),
        "set its unit with --match TABLE.unit=COLUMN:mas/yr, or give --match "
        "TABLE.motion=LON,LAT or TABLE.motion=none");
  }
  throw Error("motion-not-applied"_code, written.range,
              "this member leaves out its table's epoch or proper motion, so the positions cannot "
              "be brought to one epoch",
              "name the table, or select pmra, pmdec and ref_epoch in the subquery; to move "
              "nothing, give --match TABLE.motion=none");
}

void warn_of_missing_epoch(Binder& binder, const WrittenMember& moving,
                           const WrittenMember& undated) {
  if (undated.states_its_error) {
    return binder.diagnostics.warning(
        "no-epoch"_code, undated.range,
        fmt::format(
            "an XPOS with its own error has no epoch, so the proper motion of {} is not applied",
            member_name(moving)),
        "name the table, and give its error with --sigma; or, to move nothing, give --match "
        "TABLE.motion=none");
  }
  const Table* table = stored_table_of(undated);
  binder.diagnostics.warning(
      "no-epoch"_code, undated.range,
      fmt::format("the epoch of {} is not known, so the proper motion of {} is not applied",
                  member_name(undated), member_name(moving)),
      fmt::format("give --match {}.epoch=YEAR; or, to move nothing, --match TABLE.motion=none",
                  table != nullptr ? table->name : "TABLE"));
}

}  // namespace

void check_motions(Binder& binder, const WrittenMembers& members) {
  const auto moving = std::ranges::find_if(
      members, [](const WrittenMember& m) { return m.of_motion != Knowledge::None; });
  if (members.size() < 2 || moving == members.end()) return;

  const auto undated = std::ranges::find(members, Knowledge::None, &WrittenMember::of_epoch);
  if (undated != members.end()) {
    const bool self_match = std::ranges::all_of(members, [&](const WrittenMember& m) {
      return stored_table_of(m) != nullptr && stored_table_of(m) == stored_table_of(*moving);
    });
    if (!self_match) warn_of_missing_epoch(binder, *moving, *undated);
    return;
  }
  const auto is_at_first_epoch = [&](const WrittenMember& m) {
    return m.epoch && bound::equal(m.epoch, members.front().epoch);
  };
  if (members.front().epoch && std::ranges::all_of(members, is_at_first_epoch)) return;
  for (const WrittenMember& written : members) {
    if (written.of_epoch == Knowledge::Unusable || written.of_motion == Knowledge::Unusable) {
      throw_unusable_motion(binder, written);
    }
  }
}

void explain_motion(Binder& binder, const WrittenMember& written, const Exprs& epochs) {
  const auto is_own = [&](const ExprPtr& epoch) { return bound::equal(epoch, written.epoch); };
  if (!written.velocity || std::ranges::all_of(epochs, is_own)) return;
  std::vector<std::string> targets;
  for (const ExprPtr& epoch : epochs) targets.push_back(epoch_in_words(binder, epoch));
  binder.moved_members.insert(fmt::format(
      "{} moves from epoch {} to {}{}", member_name(written), epoch_in_words(binder, written.epoch),
      targets.size() > 1 ? "the mean of " : "", join(targets, " and ")));
}

Exprs latest_epoch(Binder& binder, const WrittenMember& written) {
  const bool one_epoch = written.epoch && !written.epoch->has_column;
  if (one_epoch || written.of_epoch == Knowledge::None || written.of_motion == Knowledge::None) {
    return {};
  }
  if (!written.epoch || !written.velocity) throw_unusable_motion(binder, written);
  bound::Substitution renamed;
  const bound::RelationPtr table =
      bound::fresh_copy(binder.program, bound::make(*written.source->relation), renamed);
  const ExprPtr latest =
      bound::aggregate("max", Type::Double, {bound::substitute(written.epoch, renamed)});
  return {bound::scalar(bound::make(bound::Query{.items = {{latest, "epoch"}}, .from = table}))};
}

}  // namespace adql::binding
