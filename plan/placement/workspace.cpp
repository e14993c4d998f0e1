#include "plan/placement/workspace.h"

#include <cctype>
#include <cmath>

#include "base/text.h"
#include "compiler/bound/build.h"
#include "plan/writer/adql_writer.h"
#include "schema/overrides.h"

namespace adql::planning {

using namespace bound;

namespace {

/// A name that every engine, and every format of upload, takes as it is.
std::string portable_name(const std::string& alias, const std::string& column) {
  constexpr std::size_t longest = 26;
  std::string name = to_lower(alias.substr(0, longest / 2) + "_" + column).substr(0, longest);
  std::ranges::replace_if(
      name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return std::isalpha(static_cast<unsigned char>(name[0])) != 0 ? name : "c" + name;
}

}  // namespace

Site Workspace::site_of(const Table& table) const {
  const Site site = federation.find(table.archive);
  if (site == nullptr) return coordinator;
  // A service stores nothing, so the user's files stay here even when it is the user's database.
  const auto is_this = [&](const TableFile& file) { return has_full_name(table, file.table); };
  const bool is_own_file = table.temporary && table.archive.empty() && is_service(site) &&
                           std::ranges::any_of(site->node.files, is_this);
  return is_own_file ? coordinator : site;
}

std::set<Site> Workspace::sites_of(const QueryPtr& query) const {
  std::set<Site> sites;
  for (const RelationPtr& leaf : all_leaves(query)) {
    if (leaf->kind == Relation::Kind::Reference) sites.insert(coordinator);
    if (leaf->table && !is_input(*leaf)) sites.insert(site_of(*leaf->table));
  }
  return sites;
}

RelationPtr Workspace::input(Fragment fragment, const ColumnIds& columns) {
  auto table = std::make_shared<Table>(Table{.archive = std::string(input_archive),
                                             .row_count = std::llround(fragment.size.rows),
                                             .temporary = true});
  UniqueNames names;
  for (const ColumnId id : columns) {
    const Column& column = program.info(id).column;
    const auto alias = aliases.find(id);
    table->columns.push_back({.name = names.claim(portable_name(
                                  alias == aliases.end() ? "t" : alias->second, column.name)),
                              .type = column.type == Type::Null ? Type::Integer : column.type,
                              .frame = column.frame,
                              .array_type = column.array_type,
                              .array_size = column.array_size});
  }
  fragment.plan_steps = count_steps(*this, fragment.query) +
                        (fragment.reducer ? count_steps(*this, fragment.reducer->query) : 0);
  fragment.is_repeatable = is_repeatable(*this, fragment.query);
  inputs.emplace(table, std::move(fragment));
  return make(Relation{.alias = "s", .columns = columns, .table = std::move(table)});
}

QueryPtr Workspace::read(const Fragment& fragment) {
  const ColumnIds columns = subquery(program, fragment.query, "")->columns;
  return make(select_columns(program, input(fragment, columns), columns));
}

Relations all_leaves(const QueryPtr& query) {
  Relations found;
  visit_queries(query, [&](const Query& block) {
    for (RelationPtr& leaf : leaves(block.from)) found.push_back(std::move(leaf));
  });
  return found;
}

QueryPtr rewrite_leaves(const QueryPtr& query, const LeafRewrite& rule) {
  return rewrite_queries(query, [&](const QueryPtr& block) {
    RelationPtr from = rewrite(block->from, [&](const RelationPtr& part) {
      return part->kind == Relation::Kind::Join ? part : rule(*block, part);
    });
    if (from == block->from) return block;
    Query changed = *block;
    changed.from = std::move(from);
    return make(std::move(changed));
  });
}

void rewrite_leaves(Program& program, const LeafRewrite& rule) {
  map_statements(program, [&](const QueryPtr& query) { return rewrite_leaves(query, rule); });
}

std::vector<Definition> definitions_for(const Program& program, const QueryPtr& query) {
  std::vector<Definition> found;
  if (program.definitions.empty()) return found;
  std::set<DefinitionId> needed;
  const auto note_references = [&](const QueryPtr& statement) {
    for (const RelationPtr& leaf : all_leaves(statement)) needed.insert(leaf->definition);
  };
  note_references(query);
  for (auto each = program.definitions.rbegin(); each != program.definitions.rend(); ++each) {
    if (!needed.contains(each->id)) continue;
    note_references(each->query);
    found.push_back(*each);
  }
  std::ranges::reverse(found);
  return found;
}

bool is_repeatable(const Workspace& space, const QueryPtr& query) {
  bool repeatable = !query->is_random;
  visit_queries(query, [&](const Query& block) {
    repeatable = repeatable && !ranks_rows(block);
    for (const RelationPtr& leaf : leaves(block.from)) {
      if (leaf->kind == Relation::Kind::Reference) repeatable = false;
      if (is_input(*leaf)) repeatable &= space.inputs.at(leaf->table).is_repeatable;
    }
  });
  return repeatable;
}

std::size_t count_steps(const Workspace& space, const QueryPtr& query) {
  std::size_t count = 1;
  for (const RelationPtr& leaf : all_leaves(query)) {
    if (is_input(*leaf)) count += space.inputs.at(leaf->table).plan_steps;
  }
  return count;
}

}  // namespace adql::planning
