#include "schema/merge.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "schema/match_metadata.h"

namespace adql {
namespace {

/// How surely a published table is this stored one; 0 if it is not.
int likeness(const Table& published, const Table& stored) {
  if (!equal_ignoring_case(published.name, stored.name)) return 0;
  const int same_case = published.name == stored.name ? 1 : 0;
  if (equal_ignoring_case(published.schema, stored.schema)) return 3 + same_case;
  const auto is_bare = [](const Table& table) {
    return table.schema.empty() || table.in_default_schema;
  };
  return stored.schema.empty() || (is_bare(published) && is_bare(stored)) ? 1 + same_case : 0;
}

const Table* published_as(const Catalog& published, const Table& stored) {
  const Table* best = nullptr;
  int best_likeness = 0;
  for (const auto& table : published.tables) {
    if (const int found = likeness(*table, stored); found > best_likeness) {
      best = table.get();
      best_likeness = found;
    }
  }
  return best;
}

Column* stored_column(Table& table, const std::string& name) {
  auto found = std::ranges::find(table.columns, name, &Column::name);
  if (found == table.columns.end()) {
    found = std::ranges::find_if(table.columns, [&](const Column& column) {
      return equal_ignoring_case(column.name, name);
    });
  }
  return found == table.columns.end() ? nullptr : &*found;
}

void prefer(std::string& value, const std::string& better) {
  if (!better.empty()) value = better;
}

void describe_column(Column& column, const Column& published) {
  prefer(column.unit, published.unit);
  prefer(column.ucd, published.ucd);
  prefer(column.utype, published.utype);
  prefer(column.description, published.description);
  prefer(column.frame, published.frame);
  column.may_hold_nan = column.may_hold_nan && published.may_hold_nan;
  if (published.type == Type::Unknown || published.type == column.type) return;

  // Within one family the stored width stands, since a narrower one could lose digits.
  const auto is_counting = [](Type type) { return is_integer(type) && type != Type::Boolean; };
  if ((is_counting(column.type) && is_counting(published.type)) ||
      (is_floating(column.type) && is_floating(published.type)) ||
      // VOTable has no type for these, so a tableset can only come near.
      (may_be_huge(column.type) &&
       published.type == (column.type == Type::Decimal ? Type::Double : Type::Text)) ||
      (is_geometry(column.type) && is_geometry(published.type))) {
    return;
  }
  column.is_text_shape =
      column.type == Type::Text && !column.needs_conversion && is_geometry(published.type);
  column.needs_conversion = column.needs_conversion || column.type != Type::Unknown;
  column.type = published.type;
  column.array_type = published.array_type;
  column.array_size = published.array_size;
}

Table describe_table(Table table, const Table& published, Diagnostics& diagnostics) {
  prefer(table.description, published.description);
  if (table.schema.empty() && !table.temporary && !published.schema.empty()) {
    table.schema = published.schema;
    table.in_default_schema = true;
  }
  if (!table.row_count) table.row_count = published.row_count;
  for (const Column& column : published.columns) {
    if (Column* stored = stored_column(table, column.name)) {
      const Type stored_type = stored->type;
      describe_column(*stored, column);
      // An index neither finds nor keeps unique the values of another type.
      std::erase_if(table.indexes, [&](const Index& index) {
        return stored->type != stored_type && std::ranges::count(index.columns, stored->name) > 0;
      });
    } else {
      diagnostics.warning("column-not-stored"_code, {},
                          fmt::format("the schema gives {} a column {} that the table lacks",
                                      table.name, column.name));
    }
  }
  for (const MatchFact& fact : describe_match_metadata(published)) {
    if (fact.key != "rows" && !is_discovered(fact.origin)) {
      set_match_metadata(table, fact.key, fact.value, fact.origin);
    }
  }
  discover_match_metadata(table);
  return table;
}

}  // namespace

Catalog merge_catalogs(const Catalog& published, const Catalog& stored, Diagnostics& diagnostics) {
  Catalog merged = stored;
  for (auto& table : merged.tables) {
    if (const Table* description = published_as(published, *table)) {
      table = std::make_shared<Table>(describe_table(*table, *description, diagnostics));
    }
  }
  append_catalog(merged, {.functions = published.functions, .footprints = published.footprints});
  return merged;
}

bool says_nothing(const Catalog& catalog) {
  return !catalog.complete && catalog.tables.empty() && catalog.functions.empty() &&
         catalog.footprints.empty() && catalog.extensions.empty();
}

void append_catalog(Catalog& catalog, const Catalog& more) {
  const auto append = [](auto& list, const auto& others) {
    list.insert(list.end(), others.begin(), others.end());
  };
  append(catalog.tables, more.tables);
  append(catalog.functions, more.functions);
  append(catalog.footprints, more.footprints);
  append(catalog.extensions, more.extensions);
  catalog.complete = catalog.complete || more.complete;
}

}  // namespace adql
