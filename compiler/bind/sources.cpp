// Resolves the names of tables, and lists what each offers.

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "compiler/bind/binder.h"
#include "compiler/bound/build.h"
#include "schema/lists.h"
#include "schema/overrides.h"

namespace adql::binding {
namespace {

using TablePtr = std::shared_ptr<const Table>;

/// A Table node, taken apart.
struct TableName {
  const Node* archive = nullptr;
  pool::vector<const Node*> schema;
  Node name;            ///< With no '#'.
  bool is_own = false;  ///< #name or TAP_UPLOAD.name
  std::string schema_text;

  explicit TableName(const Node& table) : archive(table.child(Kind::Archive)) {
    for (const Node& part : table.children) {
      if (part.kind == Kind::Name) schema.push_back(&part);
    }
    name = *schema.back();
    schema.pop_back();
    for (const Node* part : schema) schema_text += (schema_text.empty() ? "" : ".") + part->text;
    const bool hashed = !name.has(Flag::Quoted) && name.text.starts_with('#');
    if (hashed) name.text.erase(0, 1);
    is_own = archive == nullptr && (hashed || equal_ignoring_case(schema_text, "tap_upload"));
  }

  /// A dot inside one name is kept apart from the dot after a catalog.
  std::string schema_path() const {
    const bool has_dot = schema.size() == 1 && schema_text.find('.') != std::string::npos;
    return has_dot ? quote_if_irregular(schema_text) : schema_text;
  }

  std::string written() const {
    return (archive != nullptr ? archive->text + ":" : "") +
           (schema.empty() ? "" : schema_text + ".") + name.text;
  }
};

std::string full_name(const Table& table) {
  return (table.archive.empty() ? "" : table.archive + ":") +
         (table.schema.empty() ? "" : table.schema + ".") + table.name;
}

bool is_table_named(const Table& table, const TableName& wanted) {
  if (wanted.archive != nullptr && !refers_to(*wanted.archive, table.archive)) return false;
  if (!refers_to(wanted.name, table.name)) {
    // Some services publish "schema.table" as one quoted name.
    return wanted.schema.empty() && wanted.name.text.find('.') != std::string::npos &&
           wanted.name.text == table.schema + "." + table.name;
  }
  if (wanted.is_own) {
    return table.archive.empty() && (table.schema.empty() || table.in_default_schema ||
                                     equal_ignoring_case(table.schema, "tap_upload"));
  }
  return wanted.schema.empty() || refers_to(*wanted.schema.back(), table.schema) ||
         (wanted.schema.size() > 1 && equal_ignoring_case(wanted.schema_text, table.schema));
}

TablePtr find_table(const Catalog& catalog, const TableName& wanted, SourceRange range) {
  pool::vector<TablePtr> found;
  for (const TablePtr& table : catalog.tables) {
    if (is_table_named(*table, wanted)) found.push_back(table);
  }
  const auto prefer = [&](auto is_better) {
    if (std::any_of(found.begin(), found.end(), is_better)) {
      std::erase_if(found, [&](const TablePtr& table) { return !is_better(table); });
    }
  };
  prefer([](const TablePtr& table) { return table->archive.empty(); });
  prefer([](const TablePtr& table) { return table->temporary && table->schema.empty(); });
  prefer([](const TablePtr& table) { return table->in_default_schema || table->schema.empty(); });
  prefer([&](const TablePtr& table) { return table->name == wanted.name.text; });
  if (found.size() > 1) {
    throw Error("ambiguous-table"_code, range,
                fmt::format("more than one table is called {}", wanted.written()),
                fmt::format("write {} or {}", full_name(*found[0]), full_name(*found[1])));
  }
  return found.empty() ? nullptr : found.front();
}

void report_unknown_table(Binder& binder, const TableName& wanted, SourceRange range) {
  if (wanted.archive != nullptr) require_archive(binder.catalog(), wanted.archive->text, range);
  std::vector<std::string> names;
  std::string hint;
  for (const TablePtr& table : binder.catalog().tables) {
    names.push_back(full_name(*table));
    if (wanted.schema.empty() && wanted.archive == nullptr) names.push_back(table->name);
    if (refers_to(wanted.name, table->name)) hint = "did you mean " + full_name(*table) + "?";
  }
  for (const auto& [name, id] : binder.definitions) names.push_back(name);
  if (hint.empty()) hint = did_you_mean(wanted.written(), names);
  if (hint.empty() && !names.empty()) hint = "`adqlc schema` lists the tables";
  binder.diagnostics.error("unknown-table"_code, range,
                           fmt::format("there is no table {}", wanted.written()), hint);
}

std::optional<bound::DefinitionId> find_definition(const Binder& binder, const TableName& wanted) {
  if (wanted.archive != nullptr || (!wanted.schema.empty() && !wanted.is_own)) return {};
  const auto namesakes =
      binder.definitions_named.find(to_lower((wanted.is_own ? "#" : "") + wanted.name.text));
  if (namesakes == binder.definitions_named.end()) return {};
  for (auto place = namesakes->second.rbegin(); place != namesakes->second.rend(); ++place) {
    const auto& [name, id] = binder.definitions[*place];
    if (wanted.is_own || refers_to(wanted.name, name)) return id;
  }
  return {};
}

/// A source over a subquery or a definition, with a column for each of `query`'s items.
Source& add_items_source(Binder& binder, bound::Relation relation, const QueryPtr& query) {
  Source& source = binder.add_source(Source{.name = relation.alias});
  for (const bound::Item& item : bound::items_of(*query)) {
    bound::ColumnInfo info{.column = describe(binder, *query, relation.columns.size())};
    const bool passed_along = item.expr->op == Op::Column;
    info.wildcard = passed_along && binder.program.info(item.expr->column()).wildcard;
    source.open |= info.wildcard;

    const ColumnId id = binder.program.add_column(info);
    binder.selected_by[id] = {query, relation.columns.size()};
    relation.columns.push_back(id);
    if (passed_along) binder.passed_from[id] = item.expr->column();
    if (info.wildcard ||
        (item.name == hidden_item && relation.definition != bound::DefinitionId::None))
      continue;
    source.fields.push_back({.name = item.name, .id = id});
  }
  source.relation = pool::make_shared<bound::Relation>(std::move(relation));
  return source;
}

Source& add_stored_source(Binder& binder, const TableName& wanted, const Node& node) {
  bound::Relation relation{.range = node.range,
                           .table = find_table(binder.catalog(), wanted, node.range)};
  if (!relation.table) {
    if (binder.catalog().complete) report_unknown_table(binder, wanted, node.range);
    relation.table = std::make_shared<const Table>(
        Table{.archive = wanted.archive != nullptr ? wanted.archive->text : "",
              .schema = wanted.is_own ? "" : wanted.schema_path(),
              .name = wanted.name.text,
              .temporary = wanted.is_own});
    relation.name_folds_case = !wanted.name.has(Flag::Quoted);
    relation.schema_folds_case = !wanted.schema.empty() && !wanted.schema.back()->has(Flag::Quoted);
  } else if (wanted.is_own && relation.table->columns.empty()) {
    // The catalog has only its match metadata, so the query is what says that it is uploaded.
    Table own = *relation.table;
    own.temporary = true;
    relation.table = std::make_shared<const Table>(std::move(own));
  }
  const Table& table = *relation.table;
  Source& source =
      binder.add_source(Source{.schema = wanted.schema.empty() ? table.schema : wanted.schema_text,
                               .name = table.name,
                               .open = table.columns.empty()});
  for (const Column& column : table.columns) {
    source.fields.push_back({.name = column.name, .stored = &column});
  }
  source.relation = pool::make_shared<bound::Relation>(std::move(relation));
  return source;
}

}  // namespace

Source& add_table_source(Binder& binder, const Node& table) {
  const TableName wanted(table);
  const auto definition = find_definition(binder, wanted);
  Source& source = definition ? add_items_source(binder,
                                                 {.kind = bound::Relation::Kind::Reference,
                                                  .alias = wanted.name.text,
                                                  .range = table.range,
                                                  .definition = *definition},
                                                 binder.program.definition(*definition).query)
                              : add_stored_source(binder, wanted, table);
  if (definition) source.schema = wanted.schema_text;
  if (const Node* alias = table.child(Kind::Alias)) {
    source.schema.clear();
    source.name = alias->text;
  }
  source.relation->alias = source.name;
  source.range = table.range;
  return source;
}

Source& add_query_source(Binder& binder, const QueryPtr& query, const std::string& name) {
  Source& source = add_items_source(binder,
                                    {.kind = bound::Relation::Kind::Subquery,
                                     .alias = name.empty() ? "t" : name,
                                     .range = query->range,
                                     .query = query},
                                    query);
  source.name = name;
  source.range = query->range;
  return source;
}

}  // namespace adql::binding
