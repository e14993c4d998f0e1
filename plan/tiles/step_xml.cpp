#include "plan/tiles/step_xml.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace adql::tiles {
namespace {

constexpr std::array<std::string_view, 3> step_words{"join", "reduce", "expand"};

void add_input(XmlElement& parent, const CrossmatchInput& input) {
  parent.add("input")
      .set("name", input.name)
      .set("table", input.table)
      .set_if_any("key", input.key)
      .set_if_any("stored_key", input.stored_key)
      .set_if_any("release", input.release)
      .set_if_any("lon", input.lon)
      .set_if_any("lat", input.lat)
      .set_if_any("fetch", input.lon.empty() ? ""
                           : input.by_tile   ? "by-tile"
                                             : "once")
      .set_if_any("rows", input.rows ? std::to_string(*input.rows) : "")
      .set_if_any("fingerprint", input.fingerprint)
      .set_if_any("unchecked_key", input.key_is_unchecked ? "true" : "");
}

CrossmatchInput read_input(const XmlElement& input) {
  return {input.get("name"),
          input.get("table"),
          input.get("key"),
          input.get("stored_key"),
          input.get("release"),
          input.get("lon"),
          input.get("lat"),
          input.get("fetch") == "by-tile",
          input.integer("rows"),
          input.get("fingerprint"),
          input.boolean("unchecked_key").value_or(false)};
}

}  // namespace

XmlElement step_to_xml(const CrossmatchStep& step) {
  XmlElement element{"crossmatch"};
  element.set("step", std::string(step_words[static_cast<std::size_t>(step.kind)]))
      .set("table", step.table)
      .set("key", step.key)
      .set_if_any("checksum", step.checksum);
  if (step.kind == CrossmatchStep::Kind::Join)
    element.set("margin", fmt::format("{}", step.margin));
  for (const CrossmatchInput& input : step.inputs) add_input(element, input);
  if (!step.pairs.empty()) element.add("pairs", step.pairs);
  for (const Tile& tile : step.tiles) {
    element.add("tile").set("cells", tile.cells).set("rows", std::to_string(tile.rows));
  }
  return element;
}

CrossmatchStep step_from_xml(const XmlElement& element) {
  const auto kind = std::ranges::find(step_words, element.get("step")) - step_words.begin();
  CrossmatchStep step{.kind = static_cast<CrossmatchStep::Kind>(kind),
                      .table = element.get("table"),
                      .key = element.get("key"),
                      .margin = element.number("margin").value_or(0),
                      .pairs = element.child_text("pairs"),
                      .checksum = element.get("checksum")};
  for (const XmlElement* input : element.all("input")) step.inputs.push_back(read_input(*input));
  for (const XmlElement* tile : element.all("tile")) {
    step.tiles.push_back({tile->get("cells"), tile->integer("rows").value_or(0)});
  }
  return step;
}

}  // namespace adql::tiles
