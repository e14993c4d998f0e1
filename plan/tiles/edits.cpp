#include "plan/tiles/edits.h"

#include <fmt/core.h>

#include <algorithm>

#include "adql/compiler/syntax/parse.h"
#include "adql/compiler/syntax/search.h"
#include "base/text.h"

namespace adql::tiles {

void throw_plan_fault(const Diagnostics& diagnostics) {
  Diagnostic fault = *std::ranges::find(diagnostics, Severity::Error, &Diagnostic::severity);
  if (fault.range.line > 0) {
    fault.message =
        fmt::format("in line {} of a query of the plan: {}", fault.range.line, fault.message);
  }
  if (fault.hint.empty()) fault.hint = "give the same sources as when it was planned";
  fault.range = {};
  throw Error(std::move(fault));
}

Node parse_plan_adql(const std::string& adql) {
  Parsed parsed = parse(adql);
  if (!parsed.tree) throw_plan_fault(parsed.diagnostics);
  return *std::move(parsed.tree);
}

std::uint64_t stable_hash(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return hash;
}

bool is_wanted(const CrossmatchStep& step, const std::vector<std::string>& wanted,
               const std::string& name) {
  const auto is_it = [&](const std::string& other) { return equal_ignoring_case(other, name); };
  return wanted.empty() || is_it(step.key) || std::ranges::any_of(wanted, is_it) ||
         std::ranges::any_of(step.inputs, is_it, &CrossmatchInput::stored_key);
}

void check_columns_exist(const std::vector<std::string>& wanted,
                         const std::vector<std::string>& names) {
  for (const std::string& name : wanted) {
    const auto is_it = [&](const std::string& other) { return equal_ignoring_case(other, name); };
    if (std::ranges::any_of(names, is_it)) continue;
    throw Error("unknown-column"_code, fmt::format("the joined table has no column {}", name),
                did_you_mean(name, names));
  }
}

std::string checksum_of(const ExecPlan& join) {
  const CrossmatchStep step = join.crossmatch.value_or(CrossmatchStep{});
  std::string text =
      fmt::format("{}\n{}\n{}\n{}", trim(join.adql), step.key, step.margin, step.pairs);
  for (const ExecPlan& child : join.children)
    text += fmt::format("\n{} {}", child.name, trim(child.adql));
  for (const CrossmatchInput& input : step.inputs)
    text += fmt::format("\n{} {} {}{}", input.name, input.lon, input.lat, input.fingerprint);
  for (const Tile& tile : step.tiles) text += "\n" + tile.cells;
  return fmt::format("{:016x}", stable_hash(text));
}

void keep_columns(Node& script, const CrossmatchStep& step,
                  const std::vector<std::string>& wanted) {
  std::vector<std::string> names;
  rewrite(script, [&](Node& list) {
    if (list.kind != Kind::SelectList) return;
    std::erase_if(list.children, [&](const Node& item) {
      if (item.kind != Kind::Item) return false;
      const Node& last = item.children.back();
      names.push_back(last.kind == Kind::Column ? last.children.back().text : last.text);
      return !is_wanted(step, wanted, names.back());
    });
  });
  check_columns_exist(wanted, names);
}

}  // namespace adql::tiles
