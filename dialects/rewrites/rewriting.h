#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "adql/compiler/compile.h"
#include "adql/dialects/dialect.h"
#include "compiler/bound/build.h"
#include "compiler/bound/sql_template.h"
#include "compiler/bound/walk.h"
#include "compiler/bound/window.h"
#include "dialects/rewrites/origins.h"

// What the rewrites share.

namespace adql::bound {

struct Rewriting {
  Program& program;
  const Dialect& dialect;
  Context& context;
  ColumnOrigins origins;
  pool::set<std::string> settings;  ///< Those of Dialect::settings that the script needs.

  /// Throws the error for something that the engine cannot do.
  [[noreturn]] void cannot_express(SourceRange range, const std::string& what,
                                   const std::string& hint = {}) const;
  /// Throws the error for something that could be done if `expr`'s columns were known.
  [[noreturn]] void needs_schema(const ExprPtr& expr, const std::string& why) const;
  /// Notes that SQL was written to suit any type.
  void note_unknown_type() const;

  bool is_wildcard(const ExprPtr& expr) const;
  void require_known_columns(const Query& query, const std::string& why) const;
};

bool is_correlated(const QueryPtr& query);
/// The same for every row, as its text shows.
bool is_constant(const ExprPtr& expr);
/// Holds RAND() outside its subqueries. How often those run is for the engine to choose.
bool draws_for_each_row(const ExprPtr& expr);
/// Whether the value has columns, and all of them come from `rows`.
bool is_of(const RelationPtr& rows, const ExprPtr& value);
/// Those that a subquery around `rows` must pass on. Nothing if one is a * that cannot be listed.
std::optional<ColumnIds> columns_in_use(const Program& program, const RelationPtr& rows,
                                        const ColumnSet& used);
/// The nodes for which `wanted` holds, outermost only and without repeats. Not into subqueries.
Exprs find_all(const Exprs& exprs, const std::function<bool(const ExprPtr&)>& wanted);
/// The items, HAVING and sort keys: what is computed after any grouping.
Exprs outputs_of(const Query& query);
/// Replaces, within those, each topmost node for which `rule` gives something.
void replace_in_outputs(Query& query, const ExprRewrite& rule);

/// An integer expression that stops the query with `message`. It mentions `value`.
ExprPtr failure(const std::string& message, const ExprPtr& value);

}  // namespace adql::bound
