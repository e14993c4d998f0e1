#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "schema/catalog.h"

// A bound query or script, as it passes from stage to stage. Its blocks are described in tree.h,
// which only adqlc itself includes.

namespace adql::bound {

struct Query;
using QueryPtr = std::shared_ptr<const Query>;

enum class ColumnId : std::int32_t { None = -1 };
enum class DefinitionId : std::int32_t { None = -1 };

/// A named query that later ones refer to: a WITH query, a SELECT INTO, or a rewrite's shared step.
/// It is never correlated.
struct Definition {
  DefinitionId id = DefinitionId::None;
  std::string name;  ///< A wish, with no '#'.
  QueryPtr query;
  bool temporary = false;  ///< It must be a temporary table; otherwise the dialect chooses.
  /// A temporary table whose query is `seeds UNION step`, where the step is a plain join that reads
  /// this definition once. The step is repeated until it finds no new row. No column is NULL.
  bool recursive = false;
  std::vector<std::vector<std::size_t>> indexes;  ///< Item positions to index, if it is temporary.
};

struct ColumnInfo {
  Column column;  ///< Its name, type, unit and frame.
  /// With no schema and no quotes, the name's letter case is the engine's to fold.
  bool folds_case = false;
  /// Stands for all the columns of a table that no schema describes. It is only ever an item.
  bool wildcard = false;
};

/// A whole query or script.
struct Program {
  std::vector<Definition> definitions;  ///< Each refers only to those before it.
  QueryPtr result;
  std::vector<Column> result_columns;  ///< Names, types, units and UCDs, as the user gets them.
  std::vector<ColumnInfo> columns;     ///< By ColumnId.
  std::int32_t definition_count = 0;
  std::int64_t random_count = 0;

  /// The reference lasts until the next column is added.
  const ColumnInfo& info(ColumnId id) const { return columns[static_cast<std::size_t>(id)]; }
  ColumnId add_column(ColumnInfo info);
  ColumnId add_column(std::string name, Type type);
  const Definition& definition(DefinitionId id) const;
  /// Appends a definition. rewrite_queries() then moves it before the query that uses it.
  DefinitionId define(std::string name, QueryPtr query, bool temporary = false);
};

}  // namespace adql::bound
