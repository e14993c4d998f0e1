#include "compiler/geometry/frames.h"

#include <erfa.h>
#include <erfam.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <sstream>

#include "base/text.h"
#include "compiler/bound/walk.h"

namespace adql::geometry {
namespace {

using System = Frame::System;

struct NamedFrame {
  std::string_view name;
  Frame frame;
};

/// A system's first name is the one that we print.
constexpr std::array<NamedFrame, 11> named_frames{{
    {"ICRS", {System::Icrs, 0}},
    {"FK5", {System::Fk5, 2000}},
    {"FK4", {System::Fk4, 1950}},
    {"GALACTIC", {System::Galactic, 0}},
    {"ECLIPTIC", {System::Ecliptic, 2000}},
    {"", {}},
    {"J2000", {System::Icrs, 0}},
    {"B1950", {System::Fk4, 1950}},
    {"GALACTIC_II", {System::Galactic, 0}},
    {"UNKNOWN", {}},
    {"UNKNOWNFRAME", {}},
}};

/// STC's reference positions and flavour, which do not change a direction to a distant source.
constexpr std::array<std::string_view, 8> idle_frame_words{
    "BARYCENTER", "GEOCENTER",   "HELIOCENTER",   "TOPOCENTER",
    "LSR",        "RELOCATABLE", "UNKNOWNREFPOS", "SPHERICAL2"};

std::optional<double> read_equinox(std::string_view word) {
  if (word.starts_with('J') || word.starts_with('B')) word.remove_prefix(1);
  double year = 0;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), year);
  if (error != std::errc() || end != word.end() || !(year >= 1000 && year <= 3000)) return {};
  return year;
}

/// Rows of a matrix that turns a frame's vectors into ICRS, or the other way.
using Rotation = std::array<Vector, 3>;

Vector operator*(const Rotation& m, const Vector& v) {
  return {dot(m[0], v), dot(m[1], v), dot(m[2], v)};
}

Rotation transposed(const Rotation& m) {
  return {{{m[0].x, m[1].x, m[2].x}, {m[0].y, m[1].y, m[2].y}, {m[0].z, m[1].z, m[2].z}}};
}

Rotation operator*(const Rotation& a, const Rotation& b) {
  const Rotation columns = transposed(b);
  return {columns * a[0], columns * a[1], columns * a[2]};
}

Rotation rotation_of(const double m[3][3]) {
  return {{{m[0][0], m[0][1], m[0][2]}, {m[1][0], m[1][1], m[1][2]}, {m[2][0], m[2][1], m[2][2]}}};
}

Rotation identity_rotation() {
  return {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
}

/// The rotation that `turn` applies to longitude and latitude in radians. ERFA keeps some of its
/// matrices to itself, so they are read off the images of the axes.
template <typename Turn>
Rotation rotation_by(Turn turn) {
  const auto image = [&](const Vector& axis) {
    const Position from = position_of(axis);
    double lon = 0;
    double lat = 0;
    turn(from, &lon, &lat);
    return position_at(degrees(lon), degrees(lat)).vector;
  };
  const Vector x = image({1, 0, 0});
  const Vector z = normalised(cross(x, image({0, 1, 0})));
  return transposed({x, cross(z, x), z});
}

/// The part of annual aberration that FK4 positions include, at B1950.
Vector e_terms() {
  return {-1.62557e-6, -0.31919e-6, -0.13843e-6};
}

/// Newcomb's precession from B1950.
Rotation fk4_precession(double equinox) {
  const double t = (equinox - 1950) / 100;
  const double zeta = (2304.948 + (0.302 + 0.018 * t) * t) * t * ERFA_DAS2R;
  const double z = (2304.948 + (1.093 + 0.018 * t) * t) * t * ERFA_DAS2R;
  const double theta = (2004.255 - (0.426 + 0.042 * t) * t) * t * ERFA_DAS2R;
  double m[3][3];
  eraIr(m);
  eraRz(-zeta, m);
  eraRy(theta, m);
  eraRz(-z, m);
  return rotation_of(m);
}

Vector shifted(const Vector& unit, const Vector& shift) {
  return normalised(unit + shift);
}

Vector e_terms(const Frame& frame) {
  return fk4_precession(frame.equinox) * e_terms();
}

Rotation icrs_to_fk5() {
  double m[3][3];
  double spin[3];
  eraFk5hip(m, spin);
  return transposed(rotation_of(m));
}

Rotation fk4_to_fk5() {
  return rotation_by([](const Position& mean, double* lon, double* lat) {
    const Position seen = position_of(shifted(mean.vector, e_terms()));
    eraFk45z(radians(seen.lon).value(), radians(seen.lat).value(), 1950, lon, lat);
  });
}

Rotation from_icrs(const Frame& frame) {
  const double days = (frame.equinox - 2000) * ERFA_DJY;
  double m[3][3];
  switch (frame.system) {
    case System::Fk5: {
      double bias[3][3];
      double both[3][3];
      eraBp06(ERFA_DJ00, days, bias, m, both);
      return rotation_of(m) * icrs_to_fk5();
    }
    case System::Fk4:
      return fk4_precession(frame.equinox) * transposed(fk4_to_fk5()) * icrs_to_fk5();
    case System::Galactic:
      return rotation_by([](const Position& icrs, double* lon, double* lat) {
        eraIcrs2g(radians(icrs.lon).value(), radians(icrs.lat).value(), lon, lat);
      });
    case System::Ecliptic: eraEcm06(ERFA_DJ00, days, m); return rotation_of(m);
    default: return identity_rotation();
  }
}

bool needs_conversion(const Frame& from, const Frame& to) {
  return from.is_known() && to.is_known() && from != to;
}

/// The converted vector, whose length may be off by the E-terms.
Vector converted_direction(const Vector& unit, const Frame& from, const Frame& to) {
  const Rotation turn = from_icrs(to) * transposed(from_icrs(from));
  Vector shift;
  if (from.system == System::Fk4) shift = shift - turn * e_terms(from);
  if (to.system == System::Fk4) shift = shift + e_terms(to);
  return turn * unit + shift;
}

bool has_e_terms(const Frame& from, const Frame& to) {
  return from.system == System::Fk4 || to.system == System::Fk4;
}

}  // namespace

std::optional<Frame> find_frame(std::string_view name) {
  const auto* exact = std::ranges::find(named_frames, name, &NamedFrame::name);
  if (exact != named_frames.end()) return exact->frame;
  std::istringstream words(to_upper(name));
  std::string word;
  words >> word;
  const auto* named = std::ranges::find(named_frames, word, &NamedFrame::name);
  if (named == named_frames.end()) return std::nullopt;
  Frame frame = named->frame;
  while (words >> word) {
    if (std::ranges::count(idle_frame_words, word) > 0) continue;
    const std::optional<double> equinox = read_equinox(word);
    if (!equinox) return std::nullopt;
    if (frame.equinox != 0) frame.equinox = *equinox;
  }
  return frame;
}

std::string mixture_of(const std::string& one, const std::string& other) {
  return is_mixture(one) ? one : fmt::format("{} and {}", one, other);
}

bool is_mixture(std::string_view name) {
  return name.find(" and ") != std::string_view::npos;
}

Frame frame_named(std::string_view name, SourceRange range) {
  if (const std::optional<Frame> frame = find_frame(name)) return *frame;
  if (is_mixture(name)) {
    throw Error("mixed-frames"_code, range, fmt::format("this column stacks {} coordinates", name),
                "stack a POINT from each table instead: points are converted to one frame");
  }
  throw Error("unknown-frame"_code, range, fmt::format("'{}' is not a known frame", name),
              "the frames are ICRS (or J2000), FK5, FK4, GALACTIC and ECLIPTIC");
}

Frame frame_of(const MatchMetadata& metadata, SourceRange range) {
  Frame frame = frame_named(metadata.frame, range);
  if (frame.equinox != 0) frame.equinox = metadata.equinox.value_or(frame.equinox);
  return frame;
}

Frame frame_of(const bound::Program& program, const bound::ExprPtr& coordinate) {
  Frame frame;
  bound::visit(coordinate, [&](const bound::ExprPtr& node) {
    if (frame.is_known() || node->type == Type::Condition) return false;
    if (!node->frame().empty()) {
      frame = frame_named(node->frame(), node->range);
    } else if (node->op == bound::Op::Column) {
      frame = frame_named(program.info(node->column()).column.frame, node->range);
    }
    if (node->function() == "match_ra" || node->function() == "match_dec") {
      frame = frame_named(node->frame(), node->range);
    }
    // The sine of a coordinate, or its distance from somewhere, is not a coordinate of that frame.
    return node->op != bound::Op::Function || node->function() == "point" ||
           node->function() == "coalesce" || node->function() == "mod" ||
           node->function() == "degrees" || node->function() == "round";
  });
  return frame;
}

std::string to_string(const Frame& frame) {
  const auto* named = std::ranges::find(named_frames, frame.system,
                                        [](const NamedFrame& each) { return each.frame.system; });
  if (named->frame == frame) return std::string(named->name);
  return fmt::format("{} {}{}", named->name, frame.system == System::Fk4 ? 'B' : 'J',
                     frame.equinox);
}

Frame common_frame(const Frame& a, const Frame& b, SourceRange range) {
  const bool a_first = std::pair(a.system, -a.equinox) < std::pair(b.system, -b.equinox);
  const Frame& preferred = a_first ? a : b;
  const bool usual = preferred.system == System::Icrs || preferred == Frame{System::Fk5, 2000};
  if (a.is_known() == b.is_known() || usual) return preferred;
  throw Error("frame-needed"_code, range,
              fmt::format("positions in {} are compared with columns whose frame is not known",
                          to_string(preferred)),
              "name the columns' frame, as in POINT('ICRS', ra, dec) or --match TABLE.frame=ICRS");
}

Position convert(const Position& position, const Frame& from, const Frame& to) {
  if (!needs_conversion(from, to)) return position;
  const Vector direction = converted_direction(position.vector, from, to);
  return has_e_terms(from, to) ? position_towards(direction) : position_of(direction);
}

}  // namespace adql::geometry
