#include "schema/moc.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <iterator>

#include "adql/base/diagnostic.h"

namespace adql {

using healpix::Cell;

namespace {

std::vector<Moc::Range> ranges_in(std::string_view ascii, Code code) {
  const char* at = ascii.data();
  const char* const end = at + ascii.size();
  const auto fail = [&] {
    return Error(code, fmt::format("the text is not a MOC at character {}", at - ascii.data() + 1),
                 "write order/cell or order/first-last, such as '3/1-5 4/30'");
  };
  const auto number = [&] {
    std::int64_t value = 0;
    const auto [stop, error] = std::from_chars(at, end, value);
    if (error != std::errc() || value < 0) throw fail();
    at = stop;
    return value;
  };
  const auto take = [&](char c) { return at != end && *at == c && ++at; };

  std::vector<Moc::Range> written;
  take('s');  // For space, as opposed to time.
  int order = -1;
  while (at != end) {
    if (take(' ') || take(',') || take('\n') || take('\r') || take('\t')) continue;
    const std::int64_t first = number();
    if (take('/')) {
      if (first > healpix::deepest_order) throw fail();
      order = static_cast<int>(first);
      continue;
    }
    const std::int64_t last = take('-') ? number() : first;
    if (order < 0 || last < first || last >= std::int64_t{12} << (2 * order)) throw fail();
    written.emplace_back(Cell{order, first}.first(), Cell{order, last}.end());
  }
  return written;
}

std::vector<Moc::Range> ranges_of(const std::vector<Cell>& cells) {
  std::vector<Moc::Range> ranges;
  ranges.reserve(cells.size());
  for (const Cell& cell : cells) ranges.emplace_back(cell.first(), cell.end());
  return ranges;
}

/// Adds the parts of `cell` that a cone may touch, down to parts whose reach is `finest`.
void add_cone(const healpix::Direction& centre, double radius, double finest, const Cell& cell,
              std::vector<Moc::Range>& ranges) {
  const double apart = healpix::angle_between(cell.centre(), centre);
  if (apart > radius + cell.reach()) return;
  if (apart + cell.reach() <= radius || cell.reach() <= finest) {
    ranges.emplace_back(cell.first(), cell.end());
  } else {
    for (const Cell& child : cell.children()) add_cone(centre, radius, finest, child, ranges);
  }
}

/// The cover's smallest cells are about `fineness` times smaller than the cone.
void add_cone(const healpix::Direction& centre, double radius, double fineness,
              std::vector<Moc::Range>& ranges) {
  for (const Cell& face : healpix::base_cells())
    add_cone(centre, radius, std::max(radius / fineness, 1e-5), face, ranges);
}

/// Whether the part of this number, `depth` orders below a cell, lies along the cell's edge.
bool is_on_edge(std::int64_t part, int depth) {
  const std::int64_t even_bits = 0x5555555555555555 & ((std::int64_t{1} << (2 * depth)) - 1);
  const std::int64_t x = part & even_bits;
  const std::int64_t y = (part >> 1) & even_bits;
  return x == 0 || x == even_bits || y == 0 || y == even_bits;
}

}  // namespace

Moc Moc::around(const healpix::Direction& centre, double radius) {
  std::vector<Range> ranges;
  add_cone(centre, std::max(radius, 0.0) + 1e-6, 8, ranges);
  return Moc(std::move(ranges));
}

Moc Moc::operator|(const Moc& other) const {
  std::vector<Range> both;
  std::ranges::merge(ranges_, other.ranges_, std::back_inserter(both));
  return Moc(std::move(both));
}

Moc Moc::operator&(const Moc& other) const {
  return ~(~*this | ~other);
}

Moc Moc::operator~() const {
  std::vector<Range> gaps;
  std::int64_t start = 0;
  for (const auto& [first, end] : ranges_) {
    if (first > start) gaps.emplace_back(start, first);
    start = end;
  }
  if (const std::int64_t last = Cell{0, 11}.end(); start < last) gaps.emplace_back(start, last);
  return Moc(std::move(gaps));
}

Moc Moc::widened(double radius) const {
  const std::vector<Cell> own = cells();
  // Circles around the small parts of a cell's edge fit it closely, but take longer to cover.
  const int finer = std::clamp(6 - static_cast<int>(std::bit_width(own.size())), 0, 4);
  std::vector<Range> ranges = ranges_;
  for (const Cell& cell : own) {
    const int depth = std::min(finer, healpix::deepest_order - cell.order);
    for (std::int64_t i = 0; i < std::int64_t{1} << (2 * depth); ++i) {
      const Cell part{cell.order + depth, (cell.index << (2 * depth)) + i};
      if (is_on_edge(i, depth)) add_cone(part.centre(), part.reach() + radius + 1e-6, 1.5, ranges);
    }
  }
  return Moc(std::move(ranges));
}

Moc::Moc(std::string_view ascii, Code code) : Moc(ranges_in(ascii, code)) {}

Moc::Moc(const std::vector<Cell>& cells) : Moc(ranges_of(cells)) {}

Moc::Moc(std::vector<Range> ranges) {
  if (!std::ranges::is_sorted(ranges)) std::ranges::sort(ranges);
  for (const Range& range : ranges) {
    if (ranges_.empty() || range.first > ranges_.back().second) ranges_.push_back(range);
    ranges_.back().second = std::max(ranges_.back().second, range.second);
  }
  if (ranges_.empty()) return;
  const std::int64_t span = ranges_.back().second - ranges_[0].first;
  step_bits_ = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(span) / ranges_.size()));
  std::uint32_t next = 0;
  for (std::int64_t step = 0; step <= (span >> step_bits_) + 1; ++step) {
    while (next + 1 < ranges_.size() &&
           ranges_[next].second - ranges_[0].first <= step << step_bits_)
      ++next;
    first_in_step_.push_back(next);
  }
}

std::vector<Cell> Moc::cells() const {
  std::vector<Cell> cells;
  for (const auto& [first, end] : ranges_) {
    for (std::int64_t next = first; next < end; next = cells.back().end()) {
      Cell cell{healpix::deepest_order, next};
      while (cell.order > 0 && cell.index % 4 == 0 &&
             Cell{cell.order, cell.index + 3}.end() <= end) {
        cell = {cell.order - 1, cell.index / 4};
      }
      cells.push_back(cell);
    }
  }
  return cells;
}

int Moc::order() const {
  auto ends = static_cast<std::uint64_t>(Cell{0, 0}.end());
  for (const auto& [first, end] : ranges_) ends |= static_cast<std::uint64_t>(first | end);
  return healpix::deepest_order - std::countr_zero(ends) / 2;
}

std::string Moc::ranges_as_ascii() const {
  const int own = order();
  const int shift = 2 * (healpix::deepest_order - own);
  std::string text = fmt::format("{}/", own);
  for (const auto& [first, end] : ranges_) {
    text += fmt::format_int(first >> shift).c_str();
    if ((end - first) >> shift > 1)
      text.append("-").append(fmt::format_int((end >> shift) - 1).c_str());
    text += ' ';
  }
  return text;
}

double Moc::share_of_sky() const {
  std::int64_t cells = 0;
  for (const auto& [first, end] : ranges_) cells += end - first;
  return static_cast<double>(cells) / static_cast<double>(Cell{0, 11}.end());
}

Moc::Overlap Moc::overlap(const Range& range) const {
  if (ranges_.empty() || range.first >= ranges_.back().second) return Overlap::None;
  const auto step = static_cast<std::size_t>(
      std::max<std::int64_t>(range.first - ranges_[0].first, 0) >> step_bits_);
  const auto own = std::ranges::upper_bound(ranges_.begin() + first_in_step_[step],
                                            ranges_.begin() + first_in_step_[step + 1], range.first,
                                            {}, &Range::second);
  if (own->first >= range.second) return Overlap::None;
  return own->first <= range.first && own->second >= range.second ? Overlap::All : Overlap::Part;
}

bool Moc::holds(const healpix::Direction& place) const {
  return overlap(healpix::cell_at(place, healpix::deepest_order)) != Overlap::None;
}

std::string Moc::to_ascii() const {
  if (ranges_.empty()) return "0/";
  std::vector<Cell> sorted = cells();
  std::ranges::stable_sort(sorted, {}, &Cell::order);
  std::string text;
  int order = -1;
  for (const Cell& cell : sorted) {
    if (!text.empty()) text += ' ';
    if (std::exchange(order, cell.order) != cell.order) text += fmt::format("{}/", order);
    text += std::to_string(cell.index);
  }
  return text;
}

bool Moc::may_overlap(double lon, double lat, double radius) const {
  return std::ranges::any_of(healpix::base_cells(), [&](const Cell& face) {
    return may_overlap({lon, lat}, radius, face);
  });
}

bool Moc::may_overlap(const healpix::Direction& centre, double radius, const Cell& cell) const {
  if (overlap(cell) == Overlap::None) return false;
  const double apart = healpix::angle_between(cell.centre(), centre);
  if (apart > radius + cell.reach()) return false;
  if (apart <= radius || cell.reach() < std::max(radius / 100, 1e-5)) return true;
  return std::ranges::any_of(cell.children(),
                             [&](const Cell& child) { return may_overlap(centre, radius, child); });
}

}  // namespace adql
