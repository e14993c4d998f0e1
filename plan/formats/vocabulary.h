#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "adql/plan/exec_plan.h"
#include "schema/xml/xml.h"

// The words and elements that the formats share.

namespace adql::planning {

/// Each list is in the order of its enumeration.
template <std::size_t Count>
using Words = std::array<std::string_view, Count>;

constexpr Words<4> words_for(TransferFormat) {
  return {"binary-votable", "votable", "csv", "fits"};
}
constexpr Words<4> words_for(Spatial) {
  return {"auto", "portable", "q3c", "pgsphere"};
}
constexpr Words<3> words_for(Estimate::Basis) {
  return {"probe", "metadata", "guess"};
}
constexpr Words<3> words_for(MatchRole::Kind) {
  return {"first", "next", "dropout"};
}
constexpr Words<2> words_for(Batching::Kind) {
  return {"cones", "keys"};
}
constexpr Words<4> words_for(LogDestination::Level) {
  return {"error", "warning", "info", "debug"};
}
constexpr Words<2> words_for(ExecPlan::Order) {
  return {"parallel", "sequence"};
}

template <typename Enum>
std::string word(Enum value) {
  return std::string(words_for(value)[static_cast<std::size_t>(value)]);
}

/// Leaves `value` as it is if there is no such attribute. The schema has refused other words.
template <typename Enum>
void read_word(const XmlElement& element, std::string_view key, Enum& value) {
  const auto words = words_for(value);
  const auto found = std::ranges::find(words, element.get(key));
  if (found != words.end()) value = static_cast<Enum>(found - words.begin());
}

/// Parses a document whose root is `root`, and checks it against the schema of that name.
XmlElement read_valid_xml(std::string_view xml, const std::string& file, const std::string& root);

/// The engine's attributes, and the files. Replicas are left to the caller.
void read_node(const XmlElement& element, PlanNode& node);
std::vector<LogDestination> read_logs(const XmlElement& parent);

}  // namespace adql::planning
