#include "runtime/match/plot.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "schema/xml/xml.h"

namespace adql::two_tables {
namespace {

constexpr double panel_size = 320;
constexpr double panel_top = 60;
constexpr const char* ink = "#1d5fbf";

std::string label(double x, double y, std::string_view text, const char* anchor = "middle") {
  return fmt::format("<text x='{:.1f}' y='{:.1f}' text-anchor='{}'>{}</text>\n", x, y, anchor,
                     escape_xml(text));
}

std::string stroke(double x1, double y1, double x2, double y2, const char* colour) {
  return fmt::format("<path d='M{:.1f} {:.1f}L{:.1f} {:.1f}' stroke='{}'/>\n", x1, y1, x2, y2,
                     colour);
}

/// The values at its two ends, in the order of the page.
struct Axis {
  double first, last;

  double place(double value) const { return (value - first) / (last - first) * panel_size; }

  /// About five round values.
  std::vector<double> ticks() const {
    const auto [low, high] = std::minmax(first, last);
    double step = std::pow(10, std::floor(std::log10((high - low) / 3)));
    step *= high - low > 15 * step ? 5 : high - low > 6 * step ? 2 : 1;
    std::vector<double> values;
    for (auto n = static_cast<int>(std::ceil(low / step)); n * step <= high; ++n)
      values.push_back(n * step);
    return values;
  }
};

struct Panel {
  double left;
  Axis across, down;

  double x(double value) const { return left + across.place(value); }
  double y(double value) const { return panel_top + down.place(value); }

  std::string frame(const char* across_name, const char* down_name) const {
    constexpr double bottom = panel_top + panel_size;
    std::string svg =
        fmt::format("<rect x='{0}' y='{1}' width='{2}' height='{2}' fill='none' stroke='gray'/>\n",
                    left, panel_top, panel_size);
    for (const double tick : across.ticks()) {
      svg += stroke(x(tick), bottom, x(tick), bottom + 4, "gray") +
             label(x(tick), bottom + 18, fmt::format("{:g}", tick));
    }
    for (const double tick : down.ticks()) {
      svg += stroke(left - 4, y(tick), left, y(tick), "gray") +
             label(left - 7, y(tick) + 4, fmt::format("{:g}", tick), "end");
    }
    return svg + label(left + panel_size / 2, bottom + 38, across_name) +
           "<g transform='rotate(-90)'>" +
           label(-panel_top - panel_size / 2, left - 50, down_name) + "</g>\n";
  }
};

double separation_of(const Offset& offset) {
  return std::hypot(offset.east, offset.north);
}

template <typename Measure>
double median_of(std::vector<Offset> offsets, Measure measure) {
  std::ranges::sort(offsets, {}, measure);
  return (std::invoke(measure, offsets[(offsets.size() - 1) / 2]) +
          std::invoke(measure, offsets[offsets.size() / 2])) /
         2;
}

std::string histogram(const std::vector<Offset>& offsets, double reach) {
  const std::size_t bins = std::clamp<std::size_t>(offsets.size() / 5, 10, 40);
  const double width = reach / static_cast<double>(bins);
  std::vector<double> counts(bins);
  for (const Offset& offset : offsets)
    ++counts[std::min(static_cast<std::size_t>(separation_of(offset) / width), bins - 1)];
  const Panel panel{70, {0, reach}, {1.05 * std::max(std::ranges::max(counts), 3.0), 0}};
  std::string svg;
  for (std::size_t i = 0; i < bins; ++i) {
    const double low = static_cast<double>(i) * width;
    svg += fmt::format("<path d='M{:.1f} {}V{:.1f}H{:.1f}V{}Z' fill='{}' stroke='white'/>\n",
                       panel.x(low), panel.y(0), panel.y(counts[i]), panel.x(low + width),
                       panel.y(0), ink);
  }
  return svg + panel.frame("separation (arcsec)", "pairs") +
         label(panel.left + panel_size / 2, panel_top - 8,
               fmt::format("median {:.3g}", median_of(offsets, separation_of)));
}

/// East is to the left, as on the sky.
std::string scatter(const std::vector<Offset>& offsets, double reach) {
  const Axis axis{1.05 * reach, -1.05 * reach};
  const Panel panel{480, axis, axis};
  const double opacity = std::clamp(20 / std::sqrt(static_cast<double>(offsets.size())), 0.1, 0.7);
  std::string svg = fmt::format("<g fill='{}' fill-opacity='{:.2f}'>\n", ink, opacity);
  for (const Offset& offset : offsets) {
    svg += fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='2'/>\n", panel.x(offset.east),
                       panel.y(offset.north));
  }
  const auto cross = [&](double east, double north, double arm, const char* colour) {
    const double x = panel.x(east);
    const double y = panel.y(north);
    return stroke(x - arm, y, x + arm, y, colour) + stroke(x, y - arm, x, y + arm, colour);
  };
  const double east = median_of(offsets, &Offset::east);
  const double north = median_of(offsets, &Offset::north);
  return svg + "</g>\n" + cross(0, 0, panel_size / 2, "gray") + "<g stroke-width='2.5'>" +
         cross(east, north, 10, "#e4572e") + "</g>\n" +
         panel.frame("second table's offset to the east (arcsec)", "to the north (arcsec)") +
         label(panel.left + panel_size / 2, panel_top - 8,
               fmt::format("median {:+.3g} east, {:+.3g} north", east, north));
}

}  // namespace

std::string plot_pairs(const MatchSummary& summary) {
  const std::vector<Offset>& offsets = summary.offsets();
  std::string svg =
      "<svg xmlns='http://www.w3.org/2000/svg' width='830' height='450' font-family='sans-serif' "
      "font-size='13'>\n<rect width='830' height='450' fill='white'/>\n" +
      label(415, 22, summary.line());
  if (offsets.size() < summary.pairs())
    svg += label(415, 442, fmt::format("A random sample of {} pairs is drawn.", offsets.size()));
  if (!offsets.empty()) {
    const double reach =
        std::max(separation_of(std::ranges::max(offsets, {}, separation_of)), 1e-6);
    svg += histogram(offsets, reach) + scatter(offsets, reach);
  }
  return svg + "</svg>\n";
}

}  // namespace adql::two_tables
