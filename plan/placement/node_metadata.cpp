#include "plan/placement/node_metadata.h"

#include "base/text.h"
#include "plan/writer/adql_writer.h"

namespace adql::planning {

using namespace bound;

namespace {

using FramesByColumn = std::map<std::string, std::string>;

/// Units and match metadata are left out: the query's ADQL already spells out their effect, and
/// binding it must not apply them again. Frames stay, since shapes still depend on them.
std::shared_ptr<const Table> cut_table(const Table& whole, FramesByColumn kept) {
  for (const Index& index : whole.indexes) {
    for (const std::string& name : index.columns) {
      if (index.primary) kept.emplace(name, "");
    }
  }
  for (const SkyIndex& index : whole.sky_indexes) kept.insert({{index.lon, ""}, {index.lat, ""}});
  if (kept.empty() && !whole.columns.empty()) kept.emplace(whole.columns.front().name, "");

  Table table{.schema = whole.schema,
              .name = whole.name,
              .sky_indexes = whole.sky_indexes,
              .row_count = whole.row_count,
              .in_default_schema = whole.in_default_schema,
              .temporary = whole.temporary,
              .published_name = whole.published_name};
  for (Column column : whole.columns) {
    const auto found = kept.find(column.name);
    if (found == kept.end()) continue;
    column.unit = column.ucd = column.description = "";
    column.frame = found->second;
    table.columns.push_back(std::move(column));
  }
  const auto is_kept = [&](const std::string& name) { return kept.contains(name); };
  for (const Index& index : whole.indexes) {
    if (std::ranges::all_of(index.columns, is_kept)) table.indexes.push_back(index);
  }
  return std::make_shared<const Table>(std::move(table));
}

std::set<std::string> functions_called(const QueryPtr& query) {
  std::set<std::string> names;
  rewrite_expressions(query, [&](const ExprPtr& node) {
    if (node->op == Op::UserFunction) names.insert(to_lower(node->user_function()));
    return node;
  });
  return names;
}

std::vector<UserFunction> overloads_in(const Catalog& catalog, const std::string& name) {
  std::vector<UserFunction> found = catalog.functions;
  std::erase_if(found, [&](const UserFunction& one) { return to_lower(one.name) != name; });
  return found;
}

}  // namespace

CompileOptions options_for(const Workspace& space, const Program& program, Site site) {
  const CompileOptions& asked = space.options.compile;
  const bool is_own_database = site->node.archive.empty() && !site->node.replicas.empty();
  CompileOptions options{.catalog = {.complete = true, .extensions = site->catalog.extensions},
                         .spatial = is_own_database && asked.spatial != Spatial::Auto
                                        ? asked.spatial
                                        : site->node.spatial,
                         .optimise = asked.optimise,
                         .dropouts = asked.dropouts};
  if (space.context.options.catalog.functions.empty()) return options;
  std::set<std::string> called = functions_called(program.result);
  for (const Definition& each : program.definitions) called.merge(functions_called(each.query));
  std::vector<UserFunction>& functions = options.catalog.functions;
  for (const std::string& name : called) {
    std::vector<UserFunction> overloads = overloads_in(site->catalog, name);
    if (overloads.empty()) overloads = overloads_in(space.context.options.catalog, name);
    functions.insert(functions.end(), overloads.begin(), overloads.end());
  }
  return options;
}

Catalog metadata_for(const BoundQuery& query) {
  const Program& program = query.program;
  std::vector<std::pair<const Table*, FramesByColumn>> tables;
  visit_queries(program, [&](const Query& block) {
    for (const RelationPtr& leaf : leaves(block.from)) {
      if (!leaf->table || is_input(*leaf)) continue;
      auto entry =
          std::ranges::find(tables, leaf->table.get(), [](auto& one) { return one.first; });
      if (entry == tables.end()) entry = tables.insert(entry, {leaf->table.get(), {}});
      for (const ColumnId id : leaf->columns) {
        const Column& column = program.info(id).column;
        entry->second[column.name] = column.frame;
      }
    }
  });

  Catalog catalog = query.options.catalog;
  for (const auto& [table, kept] : tables) catalog.tables.push_back(cut_table(*table, kept));
  return catalog;
}

bool has_functions_for(const Workspace& space, const QueryPtr& query, Site site) {
  // With one database, whatever function the query calls is taken to be there.
  if (space.federation.is_own_archive_alone() && site == &space.federation.archives[0]) return true;
  const Catalog& known = space.context.options.catalog;
  if (known.complete && known.functions.empty()) return true;
  return std::ranges::all_of(functions_called(query), [&](const std::string& name) {
    if (!overloads_in(site->catalog, name).empty()) return true;
    // What the user declares with no SQL is taken to be in any real database.
    return std::ranges::any_of(
        overloads_in(space.options.compile.catalog, name), [&](const UserFunction& function) {
          return function.templates.empty()
                     ? !site->node.replicas.empty()
                     : dialect_of(site->node).template_of(function) != nullptr;
        });
  });
}

}  // namespace adql::planning
