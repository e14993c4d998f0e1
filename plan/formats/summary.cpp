#include "plan/formats/summary.h"

#include <fmt/core.h>

#include "base/text.h"
#include "plan/formats/vocabulary.h"
#include "plan/passwords.h"

namespace adql::planning {

std::string with_commas(std::int64_t count) {
  std::string digits = std::to_string(count);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

std::string amount_of(const Estimate& estimate) {
  constexpr Words<7> units{"bytes", "kB", "MB", "GB", "TB", "PB", "EB"};
  auto size = static_cast<double>(estimate.bytes);
  std::size_t unit = 0;
  for (; size >= 999.5; ++unit) size /= 1000;
  return fmt::format("{} {} row{}, {:.3g} {}",
                     estimate.basis == Estimate::Basis::Guess ? "perhaps" : "about",
                     with_commas(estimate.rows), estimate.rows == 1 ? "" : "s", size, units[unit]);
}

std::vector<std::string> remarks_on(const ExecPlan& plan) {
  std::vector<std::string> lines;
  if (!plan.skipped.empty()) lines.push_back("skipped: " + plan.skipped);
  for (const std::string& reason : plan.partial) lines.push_back("partial: " + reason);
  for (const MatchRole& role : plan.match) {
    lines.push_back(
        fmt::format("match: {} is {}, sigma {}, limit {}", role.table,
                    role.kind == MatchRole::Kind::Dropout ? "a drop-out" : word(role.kind),
                    role.sigma, role.limit));
  }
  if (const auto& batching = plan.batching) {
    lines.push_back(fmt::format("asked for {} {}{} at a time, on {}", batching->size,
                                batching->uploads ? "uploaded " : "", word(batching->kind),
                                join(batching->targets, ", ")));
    for (const Disc& cone : batching->cones)
      lines.push_back(fmt::format("cone: {}, {}, {}", cone.lon, cone.lat, cone.radius));
  }
  if (plan.shared) lines.push_back(fmt::format("shared rows {}, made only once", *plan.shared));
  if (plan.children.size() > 1) lines.push_back("inputs in " + word(plan.child_order));
  if (const auto& destination = plan.destination) {
    lines.emplace_back(
        trim("into " + without_password(destination->url) + " " + destination->table));
  }
  return lines;
}

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t end = std::min(text.find('\n', at), text.size());
    lines.push_back(text.substr(at, end - at));
    at = end + 1;
  }
  return lines;
}

}  // namespace adql::planning
