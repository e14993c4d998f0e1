// Resolves the names of columns.

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "base/text.h"
#include "compiler/bind/binder.h"
#include "compiler/bound/build.h"
#include "schema/match_metadata.h"

namespace adql::binding {
namespace {

struct Hit {
  Source* source;
  Field* field;
};

std::string dotted(const Node& reference, std::size_t count) {
  std::string path;
  for (std::size_t i = 0; i < count; ++i)
    path.append(i > 0 ? "." : "").append(reference.children[i].text);
  return path;
}

ColumnId add_column_to(Binder& binder, const Source& source, bound::ColumnInfo info) {
  const ColumnId id = binder.program.add_column(std::move(info));
  source.relation->columns.push_back(id);
  return id;
}

Field& assume_field(Binder& binder, Source& source, const Node& name) {
  const ColumnId id = add_column_to(
      binder, source, {.column = {.name = name.text}, .folds_case = !name.has(Flag::Quoted)});
  return source.fields.emplace_back(Field{.name = name.text, .id = id});
}

/// The one open table, or else the outermost join, which leaves the choice of table to the engine.
Source* source_for_unknown_name(const Sources& sources) {
  Source* table = nullptr;
  Source* outermost_join = nullptr;
  std::size_t tables = 0;
  for (Source* source : sources) {
    if (source->qualified_only && source->relation) tables += 2;
    if (!source->open) continue;
    (source->is_join() ? outermost_join : table) = source;
    if (!source->is_join()) ++tables;
  }
  return tables == 1 ? table : outermost_join;
}

pool::vector<Hit> known_fields(const Sources& sources, const Node& name) {
  pool::vector<Hit> hits;
  for (Source* source : sources) {
    Field* field = source->qualified_only ? nullptr : source->find(name);
    if (field != nullptr && !field->merged) hits.push_back({source, field});
  }
  const auto is_unplaced = [](const Hit& hit) { return hit.source->is_join(); };
  if (!std::all_of(hits.begin(), hits.end(), is_unplaced)) {
    std::erase_if(hits, is_unplaced);
  } else if (!hits.empty()) {
    hits.resize(1);
  }
  return hits;
}

[[noreturn]] void throw_unknown_column(const Node& name, const Sources& sources,
                                       const std::string& where) {
  std::vector<std::string> names;
  for (const Source* source : sources) {
    for (const Field& field : source->fields) names.push_back(field.name);
  }
  std::string hint = did_you_mean(name.text, names);
  if (hint.empty() && name.has(Flag::Quoted)) hint = "if this is text, use 'single quotes'";
  throw Error("unknown-column"_code, name.range,
              fmt::format("there is no column {}{}", name.text, where), hint);
}

bool is_alias_in_select_list(const Scope& scope, const Node& name) {
  if (scope.select == nullptr) return false;
  const auto& items = scope.select->child(Kind::SelectList)->children;
  return std::any_of(items.begin(), items.end(), [&](const Node& item) {
    const Node* alias = item.child(Kind::Alias);
    return alias != nullptr && refers_to(name, alias->text);
  });
}

ExprPtr bind_unqualified(Binder& binder, const Node& column) {
  const Node& name = column.children.front();
  Sources searched;
  for (Scope* scope = binder.scope; scope != nullptr; scope = scope->outer) {
    if (ExprPtr value = find_field(binder, scope->visible, name, false)) return value;
    if (scope == binder.scope && scope->clause > Clause::Items) {
      if (ExprPtr item = find_item(*scope->query, column)) return item;
    }
    if (ExprPtr value = find_field(binder, scope->visible, name, true)) return value;
    searched.insert(searched.end(), scope->visible.begin(), scope->visible.end());
  }
  if (binder.scope != nullptr && is_alias_in_select_list(*binder.scope, name)) {
    throw Error(
        "unknown-column"_code, name.range,
        fmt::format("{} is an alias in the select list, which is not known here", name.text),
        "repeat its expression, or select from a subquery");
  }
  throw_unknown_column(name, searched, "");
}

void report_unknown_qualifier(Binder& binder, const Node& reference, std::size_t count) {
  const Node& name = reference.children[count - 1];
  std::vector<std::string> names;
  std::string hint;
  for (const Scope* scope = binder.scope; scope != nullptr; scope = scope->outer) {
    for (const Source* source : scope->visible) {
      names.push_back(source->name);
      const Table* table = source->relation ? source->relation->table.get() : nullptr;
      if (table != nullptr && refers_to(name, table->name) && table->name != source->name) {
        hint = fmt::format("its alias hides that name: write {}", source->name);
      }
    }
  }
  binder.doubt("unknown-qualifier"_code, reference.range,
               fmt::format("there is no table {} in scope here", dotted(reference, count)),
               hint.empty() ? did_you_mean(name.text, names) : hint);
}

bound::Item wildcard_of(Binder& binder, Source& source) {
  for (const ColumnId id : source.relation->columns) {
    if (binder.program.info(id).wildcard) return {bound::column(binder.program, id), "*"};
  }
  const ColumnId id = add_column_to(binder, source, {.column = {.name = "*"}, .wildcard = true});
  return {bound::column(binder.program, id), "*"};
}

void add_fields(Binder& binder, Source& source, bool with_merged, const Node& star,
                bound::Items& items) {
  if (source.open) {
    items.push_back(wildcard_of(binder, source));
    items.back().expr = located(items.back().expr, star.range);
    return;
  }
  for (Field& field : source.fields) {
    if ((field.merged && !with_merged) || field.name == hidden_item) continue;
    items.push_back({located(value_of(binder, source, field), star.range), field.name});
  }
}

bool is_left_to_engine(const Source* source) {
  return source->is_join() && (source->relation->natural || !source->relation->using_names.empty());
}

}  // namespace

bool refers_to(const Node& written, std::string_view name) {
  return written.has(Flag::Quoted) ? written.text == name : equal_ignoring_case(written.text, name);
}

Field* Source::find(const Node& written) {
  pool::vector<Field*> found;
  for (Field& field : fields) {
    if (refers_to(written, field.name)) found.push_back(&field);
  }
  // Catalogues do have columns B and b, so the exact spelling settles a tie.
  if (found.size() > 1) {
    std::erase_if(found, [&](const Field* field) { return field->name != written.text; });
    if (found.size() != 1) {
      throw Error("ambiguous-column"_code, written.range,
                  fmt::format("{} has more than one column {}", name, written.text),
                  "spell it exactly, or give the columns different aliases");
    }
  }
  return found.empty() ? nullptr : found.front();
}

ExprPtr value_of(Binder& binder, Source& source, Field& field) {
  if (field.value) return field.value;
  if (field.id == ColumnId::None) {
    bound::ColumnInfo info{.column = *field.stored};
    const MatchMetadata& match = source.relation->table->match;
    if (info.column.frame.empty() && (field.name == match.lon || field.name == match.lat)) {
      info.column.frame = match.frame;
    }
    if (info.column.frame.empty()) {
      info.column.frame = implied_frame(*source.relation->table, info.column);
    }
    field.id = add_column_to(binder, source, std::move(info));
  }
  Type& type = binder.program.columns[static_cast<std::size_t>(field.id)].column.type;
  if (type == Type::Unknown && !binder.known.empty()) {
    const auto known = binder.known.find({source.number, field.name});
    if (known != binder.known.end()) type = known->second;
  }
  return bound::column(binder.program, field.id);
}

ExprPtr find_field(Binder& binder, const Sources& sources, const Node& name, bool assume) {
  const pool::vector<Hit> hits = known_fields(sources, name);
  if (hits.size() > 1) {
    std::vector<std::string> choices;
    for (const Hit& hit : hits) {
      if (!hit.source->name.empty()) choices.push_back(hit.source->name + "." + name.text);
    }
    throw Error("ambiguous-column"_code, name.range,
                fmt::format("more than one table has a column {}", name.text),
                choices.empty() ? "" : "write " + join(choices, " or "));
  }
  if (!hits.empty()) return value_of(binder, *hits.front().source, *hits.front().field);
  Source* open = assume ? source_for_unknown_name(sources) : nullptr;
  return open == nullptr ? nullptr : value_of(binder, *open, assume_field(binder, *open, name));
}

Source* find_source(Binder& binder, const Node& reference, std::size_t count) {
  const Node& name = reference.children[count - 1];
  const std::string schema = dotted(reference, count - 1);
  const auto is_named = [&](const Source* source) {
    // Rows of one's own are #name in FROM, and may be name or TAP_UPLOAD.name elsewhere.
    const bool schema_fits = schema.empty() || equal_ignoring_case(schema, source->schema);
    return schema_fits && !source->name.empty() &&
           (refers_to(name, source->name) || equal_ignoring_case(name.text, "#" + source->name));
  };
  for (Scope* scope = binder.scope; scope != nullptr; scope = scope->outer) {
    const auto found = std::find_if(scope->visible.begin(), scope->visible.end(), is_named);
    if (found == scope->visible.end()) continue;
    if (std::any_of(found + 1, scope->visible.end(), is_named)) {
      throw Error("ambiguous-table"_code, name.range,
                  fmt::format("more than one table in FROM is called {}", name.text),
                  "give them aliases");
    }
    return *found;
  }
  return nullptr;
}

ExprPtr find_item(const bound::Query& query, const Node& column) {
  if (column.kind != Kind::Column || column.children.size() != 1) return nullptr;
  ExprPtr found;
  for (const bound::Item& item : query.items) {
    if (!refers_to(column.children.front(), item.name)) continue;
    if (found && !bound::equal(found, item.expr)) {
      throw Error("ambiguous-column"_code, column.range,
                  fmt::format("the select list has more than one {}", item.name),
                  "qualify it, or give the columns different aliases");
    }
    found = item.expr;
  }
  return found;
}

ExprPtr bind_column(Binder& binder, const Node& column) {
  const std::size_t qualifiers = column.children.size() - 1;
  if (qualifiers == 0) return bind_unqualified(binder, column);

  const Node& name = column.children.back();
  Source* source = find_source(binder, column, qualifiers);
  if (source == nullptr) {
    report_unknown_qualifier(binder, column, qualifiers);
    return bound::null(Type::Null);
  }
  return value_named(binder, *source, name);
}

ExprPtr value_named(Binder& binder, Source& source, const Node& name) {
  if (Field* field = source.find(name)) return value_of(binder, source, *field);
  if (const auto why = source.absent.find(to_lower(name.text)); why != source.absent.end()) {
    throw Error("unknown-column"_code, name.range,
                fmt::format("{} has no {}", source.name, name.text), why->second);
  }
  if (!source.open) throw_unknown_column(name, {&source}, " in " + source.name);
  return value_of(binder, source, assume_field(binder, source, name));
}

bound::Items expand_star(Binder& binder, const Node& star) {
  bound::Items items;
  if (const std::size_t count = star.children.size(); count > 0) {
    Source* source = find_source(binder, star, count);
    if (source == nullptr) {
      report_unknown_qualifier(binder, star, count);
      return {{bound::null(Type::Null), "*"}};
    }
    add_fields(binder, *source, true, star, items);
    return items;
  }
  const Sources& sources = binder.scope->visible;
  if (std::any_of(sources.begin(), sources.end(), is_left_to_engine)) {
    const auto root = std::find_if(sources.rbegin(), sources.rend(), std::mem_fn(&Source::is_join));
    add_fields(binder, **root, false, star, items);
    return items;
  }
  for (Source* source : sources) {
    if (source->in_star) add_fields(binder, *source, false, star, items);
  }
  return items;
}

}  // namespace adql::binding
