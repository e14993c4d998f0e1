#include "compiler/sky/memory_join.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "compiler/sky/reach.h"

namespace adql::sky {
namespace {

std::optional<std::string> row_number_name(const Program& program, const Relation& table) {
  std::vector<std::string> taken;
  if (table.table) {
    for (const Column& column : table.table->columns) taken.push_back(to_lower(column.name));
  } else {
    for (const Item& item : items_of(*program.definition(table.definition).query))
      taken.push_back(to_lower(item.name));
  }
  for (const std::string_view name : row_number_names) {
    if (std::ranges::find(taken, name) == taken.end()) return std::string(name);
  }
  return std::nullopt;
}

ExprPtr add_row_number(Program& program, RelationPtr& table) {
  const std::optional<std::string> name = row_number_name(program, *table);
  if (!name) return nullptr;
  Relation numbered = *table;
  numbered.columns.push_back(program.add_column(*name, Type::BigInt));
  table = make(std::move(numbered));
  return column(program, table->columns.back());
}

}  // namespace

bool has_row_numbers(const Part& part) {
  const Relation& relation = *part.relation;
  return relation.table || (relation.kind == Relation::Kind::Reference &&
                            part.block->program.definition(relation.definition).temporary);
}

ExprPtr join_in_memory(Part& driving, Part& found, const DistanceBound& bound) {
  Block& block = *found.block;
  if (!has_row_numbers(found)) {
    if (!can_enclose(found)) return nullptr;
    enclose_part(found);
    found.relation = stored_table(block.program, found.relation, {});
  }
  const std::optional<Reaches> reaches = split_radius(bound.radius, driving, found);
  const ExprPtr row = reaches ? add_row_number(block.program, found.relation) : nullptr;
  if (!reaches || !row) return nullptr;

  const auto or_zero = [](const ExprPtr& reach) { return reach ? reach : number(0); };
  const ExprPtr index =
      aggregate("sky_index", Type::BigInt,
                {row, bound.second.lon, bound.second.lat, or_zero(reaches->second)});
  const Query indexing{.items = {{index, "sky_index"}},
                       .from = found.relation,
                       .where = all_of(take_own_filters(found))};
  block.context.explain("index-join", fmt::format("{} finds {} through an index in memory",
                                                  driving.name(), found.name()));
  return function(
      "sky_near", Type::Condition,
      {row, scalar(make(indexing)), bound.first.lon, bound.first.lat, or_zero(reaches->first)});
}

}  // namespace adql::sky
