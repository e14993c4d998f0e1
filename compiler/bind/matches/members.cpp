#include "compiler/bind/matches/members.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "base/text.h"
#include "compiler/bind/declared_units.h"
#include "compiler/bind/matches.h"
#include "compiler/bind/types.h"
#include "compiler/bound/build.h"
#include "compiler/match/formulas.h"
#include "schema/match_metadata.h"
#include "schema/overrides.h"

namespace adql::binding {
namespace {

constexpr const char* member_forms =
    "a member is a table, XPOS(lon, lat, sigma) or a pair lon, lat";

const Node& value_in(const Node& member) {
  return member.kind == Kind::Member ? member.children.front() : member;
}

class MemberBinder {
 public:
  MemberBinder(Binder& binder, bool with_density) : binder_(binder), with_density_(with_density) {}

  /// Nothing if `node` is a value, and so half of a pair.
  std::optional<WrittenMember> whole_member(const Node& node) {
    if (Source* source = table_named(node)) return from_table(*source, node);
    if (node.kind == Kind::Xmatch) return from_match(node);
    if (node.kind != Kind::Function) return std::nullopt;
    if (node.text == "xpos") return from_xpos(node);
    if (node.text == "xsums") return from_sums(node);
    if (node.text == "xellipse") return from_sums_with_ellipse(node);
    if (node.text == "xmoved" || node.text == "xdensity") return from_annotated(node);
    return std::nullopt;
  }

  WrittenMember from_coordinates(const Node& lon, const Node& lat, bool with_sigma) {
    WrittenMember written{.member = {degrees(lon), degrees(lat)}};
    const match::Member& member = written.member;
    if (member.lon->has_column || member.lat->has_column) {
      written.frame = geometry::frame_of(binder_.program, member.lon);
      if (!written.frame->is_known())
        written.frame = geometry::frame_of(binder_.program, member.lat);
    }
    written.source = only_source_of(bound::free_columns(member.lon + member.lat));
    if (written.source != nullptr && (with_sigma || with_density_)) {
      SkySource sky(binder_, *written.source);
      if (with_sigma) {
        written.member.sigma = sky.sigma();
        written.member.ellipse = sky.ellipse();
        // Whether these coordinates are still at their table's epoch cannot be told.
        if (sky.of_epoch() != Knowledge::None) written.of_epoch = Knowledge::Unusable;
        if (sky.of_motion() != Knowledge::None) written.of_motion = Knowledge::Unusable;
      }
      if (with_density_) written.member.density = sky.density();
    }
    return written;
  }

  /// A pair that is a table's own position is that table, so it has the table's motion too.
  WrittenMember from_pair(const Node& lon, const Node& lat) {
    WrittenMember written = from_coordinates(lon, lat, true);
    if (written.of_epoch == Knowledge::None) return written;
    return is_own_position(written) ? from_table(*written.source, lon) : written;
  }

  [[noreturn]] void throw_unpaired(const Node& node) const {
    if (node.kind != Kind::Column || node.children.size() != 1) {
      throw Error("bad-member"_code, node.range, "this longitude has no latitude after it",
                  member_forms);
    }
    std::vector<std::string> names;
    for (const Source* source : binder_.scope->visible) names.push_back(source->name);
    const std::string& name = node.children.front().text;
    const std::string hint = did_you_mean(name, names);
    throw Error("bad-member"_code, node.range,
                fmt::format("there is no table {} in scope here", name),
                hint.empty() ? member_forms : hint);
  }

  /// A bare name that is neither a table nor a column was most likely meant for a table.
  bool is_unknown_name(const Node& node) const {
    if (node.kind != Kind::Column || node.children.size() != 1) return false;
    for (const Scope* scope = binder_.scope; scope != nullptr; scope = scope->outer) {
      if (find_field(binder_, scope->visible, node.children.front(), true)) return false;
    }
    return true;
  }

 private:
  bool is_own_position(const WrittenMember& written) {
    const auto position = SkySource(binder_, *written.source).position();
    return position && bound::equal(position->lon.expr(), written.member.lon) &&
           bound::equal(position->lat.expr(), written.member.lat);
  }

  Source* table_named(const Node& node) {
    return node.kind == Kind::Column ? find_source(binder_, node, node.children.size()) : nullptr;
  }

  Source* only_source_of(const bound::ColumnSet& columns) const {
    for (Source& source : binder_.sources) {
      if (!source.relation || source.is_join() || columns.empty()) continue;
      const auto provides = [&](ColumnId id) {
        return std::ranges::count(source.relation->columns, id) > 0;
      };
      if (std::ranges::all_of(columns, provides)) return &source;
    }
    return nullptr;
  }

  ExprPtr degrees(const Node& node) { return as_angle(binder_, bind_value(binder_, node)); }

  ExprPtr arcseconds(const Node& node) {
    const ExprPtr value = bind_value(binder_, node);
    if (const auto stated = other_angular_unit(binder_, value, 3600)) {
      throw Error("bad-member"_code, node.range,
                  fmt::format("this column is in {}, but arcsec is needed here", *stated),
                  "write IN_UNIT(column, 'arcsec'), or name the table alone");
    }
    check_no_truncation(value);
    return as_double(binder_, value);
  }

  WrittenMember from_table(Source& source, const Node& node) {
    if (!source.relation) {
      throw Error("bad-member"_code, node.range, "a match cannot be a member in its own SELECT",
                  "list all the members in one XMATCH, or select its columns in a subquery");
    }
    carry_motions(binder_, source);
    SkySource sky(binder_, source);
    if (const auto earlier = sky.earlier_match()) {
      return {*earlier, &source, geometry::frame_named("ICRS", node.range)};
    }
    const auto position = sky.position();
    if (!position) {
      // At the table, so that it is said once however often the query asks for the position.
      throw Error("no-position"_code, source.range,
                  fmt::format("no columns of {} are known to hold its position",
                              source.relation->table ? sky.table_name() : source.name),
                  source.relation->table
                      ? fmt::format("name them with --position {}=LON,LAT, or write XPOS(lon, lat)",
                                    sky.table_name())
                      : "select them in the subquery as ra and dec, or write XPOS(lon, lat)");
    }
    WrittenMember written{{position->lon.expr(), position->lat.expr(), sky.sigma()},
                          &source,
                          sky.frame(),
                          sky.epoch(),
                          sky.velocity()};
    if (with_density_) written.member.density = sky.density();
    written.member.ellipse = sky.ellipse();
    written.of_epoch = sky.of_epoch();
    written.of_motion = sky.of_motion();
    return written;
  }

  WrittenMember from_xpos(const Node& call) {
    const bool framed = !call.children.empty() && call.children.front().kind == Kind::String;
    const std::span args = std::span(call.children).subspan(framed ? 1 : 0);
    if (args.size() != 2 && args.size() != 3 && args.size() != 5) {
      throw Error("argument-count"_code, call.range,
                  "XPOS takes lon, lat and then nothing, sigma, or major, minor, angle");
    }
    WrittenMember written = from_coordinates(args[0], args[1], args.size() == 2);
    if (framed) written.frame = geometry::frame_named(call.children.front().text, call.range);
    written.states_its_error = args.size() > 2;
    // It has no epoch, so its table's motion is left unused, and that is reported.
    if (written.states_its_error && !framed && written.source != nullptr &&
        SkySource(binder_, *written.source).of_motion() != Knowledge::None &&
        is_own_position(written)) {
      written.of_motion = Knowledge::Unusable;
    }
    if (args.size() == 3) written.member.sigma = arcseconds(args[2]);
    if (args.size() == 5) {
      const match::Ellipse ellipse{arcseconds(args[2]), arcseconds(args[3]), degrees(args[4])};
      written.member.ellipse = ellipse;
      written.member.sigma =
          match::sigma_of_errors(geometry::Scalar(ellipse.major), geometry::Scalar(ellipse.minor))
              .expr();
    }
    return written;
  }

  // The other forms spell out what metadata would give. Plans use them to describe a member to a
  // node that has no metadata.

  Exprs numbers_of(const Node& call, std::size_t first, std::size_t least, std::size_t most) {
    if (call.children.size() < least || call.children.size() > most) {
      throw Error(
          "argument-count"_code, call.range,
          fmt::format("{} cannot take {} arguments", to_upper(call.text), call.children.size()));
    }
    Exprs numbers;
    for (const Node& arg : std::span(call.children).subspan(first)) {
      const ExprPtr value = bind_value(binder_, arg);
      const bool is_count = call.text == "xsums" && numbers.size() == 5;
      numbers.push_back(is_count ? as_integer(binder_, value) : as_double(binder_, value));
    }
    return numbers;
  }

  WrittenMember from_match(const Node& xmatch) {
    const ExprPtr inner = bind_inner_match(binder_, xmatch);
    return {match::mean_of(inner), nullptr, geometry::frame_named(inner->frame(), xmatch.range)};
  }

  WrittenMember from_sums(const Node& call) {
    Exprs a = numbers_of(call, 0, 6, 7);
    a.resize(7);
    return {match::resume({a[0], a[1], a[2], a[3], a[4], a[5], a[6]}),
            only_source_of(bound::free_columns(a[0]))};
  }

  WrittenMember from_sums_with_ellipse(const Node& call) {
    const Exprs a = numbers_of(call, 1, 4, 4);
    WrittenMember written = from_sums(call.children.front());
    written.member.ellipse = {a[0], a[1], a[2]};
    return written;
  }

  WrittenMember from_annotated(const Node& call) {
    const bool density = call.text == "xdensity";
    const Exprs a =
        density ? numbers_of(call, 1, 2, 2) : numbers_of(call, 1, 8, call.children.size());
    std::optional<WrittenMember> written = whole_member(call.children.front());
    if (!written) throw_unpaired(call.children.front());
    if (density) {
      written->member.density = a[0];
    } else {
      written->member.motion = {a[0], a[1], a[2], a[3], a[4], a[5], Exprs(a.begin() + 6, a.end())};
      written->source = only_source_of(bound::free_columns(a[0] + a[1]));
    }
    return *written;
  }

  Binder& binder_;
  bool with_density_;
};

}  // namespace

WrittenMembers bind_members(Binder& binder, const Node& parent, bool with_density) {
  MemberBinder reader(binder, with_density);
  std::span nodes(parent.children);
  if (parent.child(Kind::Into) != nullptr) nodes = nodes.first(nodes.size() - 1);
  WrittenMembers members;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const Node& first = nodes[i];
    std::optional<WrittenMember> written = reader.whole_member(value_in(first));
    if (!written) {
      const bool paired = ++i < nodes.size() && !reader.whole_member(value_in(nodes[i])) &&
                          (first.has(Flag::Dropout) || !nodes[i].has(Flag::Dropout));
      if (!paired || reader.is_unknown_name(value_in(first)))
        reader.throw_unpaired(value_in(first));
      written = reader.from_pair(value_in(first), value_in(nodes[i]));
    }
    written->dropout = first.has(Flag::Dropout);
    written->range = first.range;
    written->place = members.size();
    members.push_back(std::move(*written));
  }
  // In the order of FROM, so that the order in which they are written changes not even rounding.
  std::ranges::stable_sort(members, {}, [](const WrittenMember& written) {
    return written.source != nullptr ? written.source->number + 1 : 0;
  });
  return members;
}

void require_sigma(const Binder& binder, WrittenMember& written) {
  if (written.member.sigma) return;
  const Source* source = written.source;
  if (source == nullptr || !source->relation->table) {
    throw Error("no-position-error"_code, written.range, "the error of this position is not known",
                source != nullptr ? "select the error in the subquery (AS sigma, in arcseconds), "
                                    "or write XPOS(ra, dec, 0.1)"
                                  : "write XPOS(lon, lat, sigma), with sigma in arcseconds");
  }
  const std::string& table = source->relation->table->name;
  if (!binder.context.only_checking || binder.catalog().complete) {
    throw Error(
        "no-position-error"_code, written.range,
        fmt::format("the positional error of {} is not known", table),
        fmt::format("give it in arcseconds with --sigma {}=0.1 (a number or a column)", table));
  }
  // A query may be checked before its tables are described.
  written.member.sigma = bound::number(1);
}

}  // namespace adql::binding
