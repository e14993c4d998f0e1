// Converts, where it is read, each column that the engine holds as something other than its type.

#include "dialects/rewrites/rewrites.h"
#include "dialects/rewrites/values/values.h"

namespace adql::bound {
namespace {

ExprPtr converted_column(const Rewriting& rewriting, ColumnId id) {
  const Dialect& dialect = rewriting.dialect;
  const Column& stored = rewriting.program.info(id).column;
  const auto value = [&] { return column(rewriting.program, id); };
  if (stored.type == Type::Timestamp && dialect.has("read timestamp")) {
    return function("read timestamp", stored.type, {value()});
  }
  // Such engines have a boolean type, which is no integer and casts only to INTEGER.
  const bool boolean = stored.type == Type::Boolean && dialect.narrow_integers;
  if (!stored.needs_conversion && !boolean) return nullptr;
  if (stored.type == Type::SmallInt) return plain_cast(dialect, value(), Type::Integer);
  const bool plain = stored.type >= Type::Boolean && stored.type <= Type::Timestamp;
  return plain && stored.type != Type::Number ? plain_cast(dialect, value(), stored.type) : nullptr;
}

}  // namespace

QueryPtr read_columns(Rewriting& rewriting, const QueryPtr& query) {
  Substitution converted;
  for (const RelationPtr& leaf : leaves(query->from)) {
    if (!leaf->table) continue;
    for (const ColumnId id : leaf->columns) {
      if (ExprPtr value = converted_column(rewriting, id)) converted[id] = std::move(value);
    }
  }
  return substitute(query, converted);
}

}  // namespace adql::bound
