#include <algorithm>
#include <vector>

#include "adql/compiler/syntax/parse.h"
#include "adql/compiler/syntax/search.h"
#include "tests/fuzz/targets.h"

namespace adql::fuzz {
namespace {

/// Views into one text.
using Parts = std::vector<std::string_view>;

std::string graft(std::string_view text, const Parts& places, const Parts& shoots, Random& random) {
  if (places.empty() || shoots.empty()) return {};
  const std::string_view place = places[random() % places.size()];
  const std::string_view shoot = shoots[random() % shoots.size()];
  return std::string(text).replace(static_cast<std::size_t>(place.data() - text.data()),
                                   place.size(), shoot);
}

Parts split_at(std::string_view text, std::string_view separators) {
  Parts parts;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find_first_of(separators, start), text.size());
    if (end > start) parts.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

/// Nodes of one family can stand in each other's place.
Kind family_of(Kind kind) {
  if (kind >= Kind::Comparison && kind <= Kind::Exists) return Kind::Comparison;
  if (kind == Kind::Table || kind == Kind::DerivedTable) return Kind::Join;
  if (kind == Kind::SetOperation) return Kind::Select;
  const bool is_clause = kind == Kind::When || kind == Kind::Else || kind == Kind::Member;
  return kind >= Kind::Column && !is_clause ? Kind::Column : kind;
}

Parts parts_of_family(std::string_view text, const Node& tree, Kind family) {
  Parts parts;
  walk(tree, [&](const Node& node) {
    if (family_of(node.kind) != family) return;
    parts.push_back(text.substr(node.range.begin, node.range.end - node.range.begin));
  });
  return parts;
}

/// Each line, with those below it that are indented further and the one that closes them.
Parts indented_blocks(std::string_view text) {
  const Parts lines = split_at(text, "\n");
  const auto indent = [&](std::size_t i) { return lines[i].find_first_not_of(' '); };
  Parts blocks;
  for (std::size_t first = 0; first < lines.size(); ++first) {
    std::size_t last = first + 1;
    while (last + 1 < lines.size() && indent(last) > indent(first)) ++last;
    if (last == first + 1) last = first;
    blocks.emplace_back(lines[first].begin(), lines[last].end());
  }
  return blocks;
}

Parts values_in(std::string_view text) {
  Parts values = split_at(text, "\"<>,\n");
  std::erase_if(values, [&](std::string_view value) {
    const bool is_tag = value.data() != text.data() && *(value.data() - 1) == '<';
    return is_tag || value.ends_with('=') || value.find_first_not_of(" /:") == std::string::npos;
  });
  return values;
}

}  // namespace

std::string graft_words(std::string_view text, std::string_view donor, Random& random) {
  const std::string_view separators = random() % 4 == 0 ? "()" : " (),";
  return graft(text, split_at(text, separators), split_at(donor, separators), random);
}

std::string graft_node(std::string_view text, std::string_view donor, Random& random) {
  const std::optional<Node> stock = parse(text).tree;
  const std::optional<Node> other = stock ? parse(donor).tree : std::nullopt;
  if (!other) return graft_words(text, donor, random);
  std::vector<Kind> kinds;
  walk(*other, [&](const Node& node) {
    if (node.kind != Kind::Name) kinds.push_back(node.kind);
  });
  const Kind family = family_of(kinds[random() % kinds.size()]);
  return graft(text, parts_of_family(text, *stock, family), parts_of_family(donor, *other, family),
               random);
}

std::string graft_element(std::string_view text, std::string_view donor, Random& random) {
  const auto parts = random() % 2 == 0 ? indented_blocks : values_in;
  return graft(text, parts(text), parts(donor), random);
}

}  // namespace adql::fuzz
