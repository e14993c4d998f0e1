#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "adql/compiler/compile.h"
#include "adql/compiler/syntax/parse.h"
#include "compiler/bind/scope.h"
#include "compiler/bound/tree.h"

namespace adql::binding {

using bound::ColumnId;
using bound::ExprPtr;
using bound::Exprs;
using bound::Op;
using bound::QueryPtr;

/// The name of an item that the binder adds for its own use, and that no name or `*` reaches.
constexpr std::string_view hidden_item = "adql_hidden";

/// Types by the number of a source and the name of a field, which are the same in every pass.
using FieldTypes = pool::map<std::pair<std::size_t, std::string>, Type>;

/// The state of binding one script. The work is done by the free functions below, a file for each
/// group. They throw Error; bind_expression() records it and goes on, so one run finds several.
struct Binder {
  const Context& context;
  FieldTypes known;                  ///< What an earlier pass learnt.
  pool::map<ColumnId, Type> learnt;  ///< What use shows of columns that no schema describes.
  bound::Program program;
  Diagnostics diagnostics;

  Scope* scope = nullptr;
  pool::deque<Source> sources;
  /// WITH queries and temporary tables ("#name") that are in scope, the innermost last.
  std::vector<std::pair<std::string, bound::DefinitionId>> definitions;
  /// Places in `definitions`, in rising order, by name in lower case.
  pool::map<std::string, std::vector<std::size_t>> definitions_named;
  /// How deep each definition would be with those that it reads written in place.
  pool::map<bound::DefinitionId, std::size_t> definition_depths;
  /// The column that a subquery's column passes along unchanged.
  pool::map<ColumnId, ColumnId> passed_from;
  /// For each column of a subquery or a WITH query: that query, and the position of the item.
  pool::map<ColumnId, std::pair<QueryPtr, std::size_t>> selected_by;
  pool::map<ExprPtr, std::string> stated_units;  ///< The results of IN_UNIT and other conversions.
  pool::set<std::string> moved_members;          ///< What proper motions move, for --explain.
  bool definitions_grew = false;  ///< By hidden items, after references to them were bound.

  Source& add_source(Source source);
  bool strict() const { return context.options.mode == Mode::Strict; }
  const Catalog& catalog() const { return context.options.catalog; }
  /// A fault that a schema might clear: a warning when only checking without one, else an error.
  void doubt(Code code, SourceRange range, std::string message, std::string hint = {});
};

// queries.cpp
void bind_script(Binder& binder, const Node& script);
/// A Query whose order is of no use to the query around it.
QueryPtr bind_subquery(Binder& binder, const Node& query);
/// `query` with each item converted to its type.
QueryPtr convert_items(Binder& binder, const QueryPtr& query, const std::vector<Type>& types);

// select.cpp
/// `query` is the Query node that holds the ORDER BY, LIMIT and OFFSET, if there is one.
QueryPtr bind_select(Binder& binder, const Node& select, const Node* query);
/// A SortKey node's order, for this value.
bound::SortKey sorted_as(const Node& key, ExprPtr value);
/// Applies a Query node's ORDER BY, LIMIT and OFFSET to rows that are already bound.
QueryPtr bind_outer_modifiers(Binder& binder, const QueryPtr& rows, const Node& query);

// from.cpp
/// Binds a From node, and makes its sources visible in the current scope.
bound::RelationPtr bind_from(Binder& binder, const Node& from);
/// Warns of each JOIN with no ON whose two sides `where` does not link.
void check_bare_joins(Binder& binder, const ExprPtr& where);

// sources.cpp
Source& add_table_source(Binder& binder, const Node& table);
Source& add_query_source(Binder& binder, const QueryPtr& query, const std::string& name);

// names.cpp
ExprPtr bind_column(Binder& binder, const Node& column);
ExprPtr value_of(Binder& binder, Source& source, Field& field);
/// The field of `source` that a Name refers to. Throws Error if there is none.
ExprPtr value_named(Binder& binder, Source& source, const Node& name);
/// The field of `sources` that an unqualified Name refers to, or a null pointer. With `assume`, a
/// name that none is known to have is given to those whose columns are not known.
ExprPtr find_field(Binder& binder, const Sources& sources, const Node& name, bool assume);
/// The source that the first `count` Names of a Column or Star refer to, in any scope; or null.
Source* find_source(Binder& binder, const Node& reference, std::size_t count);
/// The item that a bare Column names by its output name, or a null pointer.
ExprPtr find_item(const bound::Query& query, const Node& column);
bound::Items expand_star(Binder& binder, const Node& star);

// expressions.cpp
/// After an error this gives a NULL, which fits anywhere and so raises no more.
ExprPtr bind_expression(Binder& binder, const Node& node);
/// As above, with a condition turned into 1 or 0.
ExprPtr bind_value(Binder& binder, const Node& node);
Exprs bind_values(Binder& binder, const Node& parent);
/// A subquery that serves as a value or as the list of IN.
QueryPtr bind_one_column(Binder& binder, const Node& query);
ExprPtr located(ExprPtr expr, SourceRange range);
ExprPtr arithmetic(Binder& binder, Op op, Exprs operands);

// conditions.cpp
ExprPtr bind_condition(Binder& binder, const Node& node);
/// For the kinds of node that are conditions; a null pointer for others.
ExprPtr bind_predicate(Binder& binder, const Node& node);
ExprPtr comparison(Binder& binder, Op op, Exprs operands);

// casts.cpp
ExprPtr bind_cast(Binder& binder, const Node& cast);

// functions.cpp
ExprPtr bind_function(Binder& binder, const Node& call);
ExprPtr bind_window(Binder& binder, const Node& window);

// grouping.cpp
/// Reports each column that is used outside an aggregate and is not grouped on.
void check_grouping(Binder& binder, const bound::Query& query);

// stray_text.cpp
/// Throws Error if the program sorts or compares a column that has Column::stray_text.
void check_stray_text(const bound::Program& program);
/// Names the cell, and says how to get the column's numbers.
std::string stray_text_hint(const Column& column);

// describe.cpp
/// What can be said of an item's values: name, type, unit, UCD and frame.
Column describe(const Binder& binder, const bound::Item& item);
Column describe(const Binder& binder, const bound::Query& query, std::size_t position);
std::vector<Column> describe_result(const Binder& binder, const bound::Query& query);
/// The unit for IN_UNIT to convert from, in which a constant factor has no unit.
std::string unit_of(const Binder& binder, const ExprPtr& expr);

}  // namespace adql::binding
