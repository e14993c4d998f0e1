// The result is at the top, and rows flow up to it along the arrows.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "adql/plan/exec_plan.h"
#include "base/text.h"
#include "plan/formats/summary.h"
#include "schema/xml/xml.h"

namespace adql {
namespace {

constexpr int card_width = 480;
constexpr int card_gap = 24;
constexpr int heading_height = 28;
constexpr int line_height = 15;
constexpr int arrow_length = 56;
constexpr std::size_t characters_in_a_line = 68;
constexpr std::size_t most_adql_lines = 14;

constexpr const char* svg_style = R"(
text { font: 11px "DejaVu Sans Mono", Menlo, Consolas, monospace; fill: #1c2430; white-space: pre }
.heading, .amount, .dialect { font: 13px system-ui, "DejaVu Sans", sans-serif }
.heading { font-weight: bold }
.dialect { text-anchor: end; fill: #4a5568 }
.remark { fill: #8a4b00 }
.card { fill: white; stroke: #8793a5 }
.skipped { opacity: 0.55 }
.flow { fill: none; stroke: #4a5568; marker-end: url(#tip) }
)";

/// Breaks a line at blanks where it can, and never inside a character.
void append_wrapped(std::vector<std::string>& lines, std::string line) {
  while (line.size() > characters_in_a_line) {
    std::size_t cut = line.rfind(' ', characters_in_a_line);
    if (cut == std::string::npos || cut < characters_in_a_line / 2) cut = characters_in_a_line;
    while (cut > characters_in_a_line / 2 && is_continuation_byte(line[cut])) --cut;
    lines.push_back(line.substr(0, cut));
    line.replace(0, cut, "      ");
  }
  lines.push_back(std::move(line));
}

struct Card {
  const ExecPlan* plan;
  std::vector<std::string> lines;
  std::size_t remark_count = 0;
  std::vector<Card> children;
  int span = 0;  ///< The width of all that is below it.

  explicit Card(const ExecPlan& shown) : plan(&shown) {
    for (const std::string& line : planning::remarks_on(shown)) append_wrapped(lines, line);
    remark_count = lines.size();
    for (const std::string& line : planning::lines_of(shown.adql)) {
      if (lines.size() > remark_count + most_adql_lines) break;
      append_wrapped(lines, line.substr(0, most_adql_lines * characters_in_a_line));
    }
    if (lines.size() > remark_count + most_adql_lines) {
      lines.resize(remark_count + most_adql_lines);
      lines.emplace_back("...");
    }
    for (const ExecPlan& child : shown.children) span += children.emplace_back(child).span;
    span = std::max(span, card_width + card_gap);
  }

  int height() const { return heading_height + line_height * static_cast<int>(lines.size()) + 14; }
};

class PlanDrawing {
 public:
  std::string draw(const ExecPlan& plan) {
    const Card root(plan);
    place(root, card_gap / 2, arrow_length, (root.span + card_gap) / 2, card_gap / 2);
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" role="img">
<title>ExecPlan</title>
<style>{2}</style>
<marker id="tip" viewBox="0 0 10 10" refX="5" refY="5" markerWidth="13" markerHeight="13" markerUnits="userSpaceOnUse" orient="auto"><path d="M0 0L10 5L0 10z" fill="#4a5568"/></marker>
<rect width="100%" height="100%" fill="#f6f7f9"/>
{3}</svg>
)",
        root.span + card_gap, bottom_ + card_gap, svg_style, body_);
  }

 private:
  /// Draws a card in the middle of its span, with an arrow up to (to_x, to_y).
  void place(const Card& card, int left, int top, int to_x, int to_y) {
    const int middle = left + card.span / 2;
    draw_flow(*card.plan, middle, top, to_x, to_y);
    draw_card(card, middle - card_width / 2, top);
    const int bottom = top + card.height();
    bottom_ = std::max(bottom_, bottom);
    const int count = static_cast<int>(card.children.size());
    for (int i = 0; i < count; ++i) {
      const Card& child = card.children[static_cast<std::size_t>(i)];
      const int port = middle - card_width / 2 + card_width * (i + 1) / (count + 1);
      place(child, left, bottom + arrow_length + (count > 1 ? card_gap : 0), port, bottom);
      left += child.span;
    }
  }

  void draw_flow(const ExecPlan& plan, int x, int y, int to_x, int to_y) {
    const double width = 1 + std::log10(static_cast<double>(plan.estimate.rows) + 1) / 2;
    body_ += fmt::format(
        R"(<path class="flow" stroke-width="{:.1f}" d="M{} {}v-20C{} {} {} {} {} {}v-6"/>)"
        "\n",
        width, x, y, x, to_y + 14, to_x, y - 20, to_x, to_y + 13);
    draw_text("amount", x + 12, y - 8, planning::amount_of(plan.estimate));
  }

  void draw_card(const Card& card, int x, int y) {
    const ExecPlan& plan = *card.plan;
    body_ += fmt::format(R"(<g class="{0}"><title>{1}</title>
<rect class="card" x="{2}" y="{3}" width="{4}" height="{5}"/>
<rect x="{2}" y="{3}" width="{4}" height="{6}" fill="{7}" stroke="#8793a5"/>
)",
                         plan.skipped.empty() ? "node" : "skipped", escape_xml(plan.adql), x, y,
                         card_width, card.height(), heading_height, colour_of(plan.node.archive));
    draw_text("heading", x + 12, y + 19, plan.name + " at " + node_label(plan.node));
    draw_text("dialect", x + card_width - 12, y + 19, plan.node.dialect);
    for (std::size_t i = 0; i < card.lines.size(); ++i) {
      draw_text(i < card.remark_count ? "remark" : "adql", x + 12,
                y + heading_height + 3 + line_height * static_cast<int>(i + 1), card.lines[i]);
    }
    body_ += "</g>\n";
  }

  void draw_text(const char* kind, int x, int y, const std::string& text) {
    body_ += fmt::format("<text class=\"{}\" x=\"{}\" y=\"{}\" xml:space=\"preserve\">{}</text>\n",
                         kind, x, y, escape_xml(text));
  }

  const char* colour_of(const std::string& archive) {
    constexpr const char* colours[] = {"#cfe3fb", "#d3efd5", "#fde7c2",
                                       "#e9d8f6", "#fbd5d5", "#cdeeee"};
    if (archive.empty()) return "#e2e6ec";
    auto found = std::ranges::find(archives_, archive);
    if (found == archives_.end()) found = archives_.insert(found, archive);
    return colours[static_cast<std::size_t>(found - archives_.begin()) % std::size(colours)];
  }

  std::string body_;
  std::vector<std::string> archives_;
  int bottom_ = 0;
};

}  // namespace

std::string plan_to_svg(const ExecPlan& plan) {
  return PlanDrawing().draw(with_adql(plan));
}

}  // namespace adql
