#include "plan/tiles/input_tables.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "compiler/bound/build.h"
#include "plan/writer/adql_writer.h"

namespace adql::tiles {
namespace {

using planning::adql_name;

const Column* suggested_key(const Table& table, const std::string& given) {
  const auto named = [&](std::string_view name) -> const Column* {
    const auto exact = std::ranges::find(table.columns, name, &Column::name);
    if (exact != table.columns.end()) return &*exact;
    const auto alike = std::ranges::find_if(table.columns, [&](const Column& column) {
      return equal_ignoring_case(column.name, name);
    });
    return alike == table.columns.end() ? nullptr : &*alike;
  };
  if (!given.empty()) return named(given);
  for (const Index& index : table.indexes) {
    if (index.primary && index.columns.size() == 1) return named(index.columns[0]);
  }
  for (const Column& column : table.columns) {
    if (equal_ignoring_case(column.ucd, "meta.id;meta.main")) return &column;
  }
  for (const Index& index : table.indexes) {
    if (index.unique && index.columns.size() == 1) return named(index.columns[0]);
  }
  for (const char* name : {"id", "source_id", "objid"}) {
    if (const Column* column = named(name)) return column;
  }
  return nullptr;
}

[[noreturn]] void refuse_key(const bound::Relation& relation, const std::string& fault) {
  throw Error("no-key"_code, relation.range, fault,
              fmt::format("name a column that identifies each row with --key {}=COLUMN",
                          relation.table->name));
}

}  // namespace

std::string federated_adql(const bound::Program& program, bound::Query query) {
  return planning::AdqlWriter(program, planning::AdqlWriter::Tables::WithArchives)
      .script({}, bound::make(std::move(query)));
}

std::string federated_name(const Table& table) {
  return (table.archive.empty() ? "" : adql_name(table.archive) + ":") +
         (table.schema.empty() ? "" : adql_name(table.schema) + ".") + adql_name(table.name);
}

bound::ExprPtr column_of(bound::Program& program, bound::RelationPtr& table, const Column& column) {
  const auto known = std::ranges::find(table->columns, column.name, [&](bound::ColumnId id) {
    return program.info(id).column.name;
  });
  if (known != table->columns.end()) return bound::column(program, *known);
  bound::Relation wider = *table;
  wider.columns.push_back(program.add_column({column}));
  table = bound::make(std::move(wider));
  return bound::column(program, table->columns.back());
}

const Column& find_key(const bound::Relation& relation, const std::string& given) {
  const Table& table = *relation.table;
  if (const Column* key = suggested_key(table, given)) return *key;
  refuse_key(relation, given.empty() ? fmt::format("{} has no key that is known", table.name)
                                     : fmt::format("{} has no column {}", table.name, given));
}

void check_key(const bound::Relation& relation, const Column& key, const RunQuery& run_query) {
  const auto guarantees = [&](const Index& index) {
    return index.columns == std::vector{key.name} && (index.primary || index.unique) &&
           !key.nullable;
  };
  if (std::ranges::any_of(relation.table->indexes, guarantees)) return;
  const std::string fault = find_key_fault(federated_name(*relation.table), key.name, run_query);
  if (!fault.empty()) refuse_key(relation, fault);
}

std::string find_key_fault(const std::string& table, const std::string& key,
                           const RunQuery& run_query) {
  const Row counts =
      run_query(fmt::format("SELECT COUNT(*) AS n, COUNT(DISTINCT {}) AS kinds FROM {}",
                            adql_name(key), table))
          .at(0);
  if (counts[0] == counts[1]) return {};
  return fmt::format("{} is no key of {}: it has {} different values in {} rows", key, table,
                     nearest_double(counts[1]).value_or(0), nearest_double(counts[0]).value_or(0));
}

}  // namespace adql::tiles
