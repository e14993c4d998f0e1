#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "adql/base/value.h"
#include "adql/compiler/compile.h"

namespace adql {

class FunctionId;
namespace bound {
class SqlTemplate;
}

/// SQL by name, with {0}, {1}... for the operands; compiler/functions/registry.h lists the
/// names. "NAME or null" serves where the operands may be out of the function's domain, and
/// "NAME with EXTENSION" where the catalog lists that extension.
///
///   - Brackets go round an operand where it needs them, so write none.
///   - An operand may stand any number of times: if it is large or random, it is computed once.
///   - `{*, }` is all the operands, with what follows the star between them.
///   - `a := ABS({0}); {a} * {a}` names a step, which must be safe to compute for any operands.
///   - In an aggregate, `{distinct}` is DISTINCT where the query asks for it. `{over}` is the OVER
///     clause; without it, the function cannot have a window.
using Templates = std::map<std::string, std::string, std::less<>>;

/// The facts about an engine. To make one of your own, copy the nearest, change it, and pass it to
/// translate(). The defaults describe an engine that lacks nothing.
struct Dialect {
  enum class Limits {
    Limit,         ///< LIMIT n OFFSET m
    TopOrFetch,    ///< TOP n, or else OFFSET m ROWS FETCH NEXT n ROWS ONLY
    TopAndOffset,  ///< TOP n ... OFFSET m
    RowCount,      ///< SET ROWCOUNT n before the statement, and SET ROWCOUNT 0 after it
  };
  /// Where NULLs go in a plain ORDER BY.
  enum class Nulls { Highest, Lowest, Last };
  /// What it takes to compare text by code point; the templates "text key" and "any key" do it.
  enum class Text {
    Exact,          ///< Nothing.
    SortsByLocale,  ///< A collation, but only for order.
    Collated,       ///< A collation.
    Keyed,          ///< A key that is not the text itself, since no collation is exact.
    Padded,  ///< Such a key, but only beside computed text: stored text has no trailing blanks.
  };
  enum class FullJoins {
    None,
    Slow,  ///< FULL and RIGHT joins try every pair of rows.
    OnEquality,
    OnKeys,  ///< They try every pair, or refuse, unless ON is nothing but equalities.
    Any,
  };
  enum class SetOperations { UnionOnly, WithoutAll, Any };

  std::string name;                ///< Also picks a declared function's template.
  std::string takes_templates_of;  ///< The dialect whose template serves where there is none.
  Target target;
  bool speaks_adql = false;  ///< It is a TAP service, which gives ADQL its meaning itself.

  // Names and literals.
  char open_quote = '"';
  char close_quote = '"';
  std::function<bool(std::string_view)> needs_no_quotes;  ///< Without it, all names get them.
  std::size_t longest_name = 128;                         ///< In bytes.
  bool folds_to_lower_case = false;
  std::vector<std::string> system_columns;  ///< Names that no table's own column may have.
  /// SQL for this text, whatever the client and the session's settings.
  std::function<std::string(std::string_view)> text_literal;
  bool empty_text = true;                    ///< '' is empty, and not one blank.
  bool doubles_need_exponent = false;        ///< 1.5 is a decimal and 1.5e0 a double.
  std::map<Type, std::string> type_names;    ///< As CAST takes them.
  std::map<Type, std::string> column_types;  ///< Where CREATE TABLE takes another name.
  std::string parameter_prefix = "@p";       ///< Followed by the parameter's number, from 1.
  /// A cast to text leaves its length and its collation alone, so a parameter can have one.
  bool casts_text_parameters = false;

  // Values. rewrites/exact_text.cpp sees to the first, and rewrites/values/ to the rest.
  Text text = Text::Exact;
  /// What to replace, in this order, to turn an ADQL pattern into one for the template "like".
  std::vector<std::pair<std::string, std::string>> pattern_escapes;
  bool concat_skips_nulls = false;
  bool narrow_integers = false;    ///< INTEGER arithmetic has 32 bits.
  bool casts_check_range = false;  ///< A cast to an integer type fails if the value does not fit.
  bool boolean_type = false;       ///< A stored boolean is no integer until it is cast to one.
  bool typed_nulls = false;  ///< A bare NULL in a subquery gets a type of the engine's choice.

  // Clauses.
  Limits limits = Limits::Limit;
  bool sets_rowcount = false;  ///< Limits::RowCount may be chosen in place of its usual limits.
  std::string no_limit;  ///< The count of a LIMIT that is there only because OFFSET needs one.
  /// An optimisation barrier: a limit that cuts nothing, but keeps the engine from merging a
  /// subquery into the query around it.
  std::string barrier;
  Nulls nulls = Nulls::Highest;
  bool nulls_clause = true;               ///< NULLS FIRST and NULLS LAST.
  std::string cross_join = "CROSS JOIN";  ///< If empty, JOIN ... ON 1 = 1.
  bool names_counter_first = false;       ///< It takes the "row counter" only as `name = counter`.
  std::string ordered_join;               ///< An inner join whose left side drives.
  bool values_in_from = false;            ///< (VALUES (1, 2), (3, 4)) AS t (a, b)

  // Capabilities, each under the file in rewrites/ that makes up for its lack.

  // distinct_order.cpp
  bool skips_distinct_rows = true;  ///< OFFSET always applies to a SELECT DISTINCT.
  // full_joins.cpp
  FullJoins full_joins = FullJoins::Any;
  // group_keys.cpp
  bool subqueries_in_aggregates = true;
  bool outer_columns_in_groups = true;  ///< In a subquery's aggregates and GROUP BY.
  bool matches_group_keys = true;       ///< After GROUP BY a + b, it takes (a + b) * 2.
  bool merges_subquery_keys = true;     ///< A key that is a subquery survives merging its view.
  bool filters_distinct_groups = true;  ///< HAVING always applies before DISTINCT.
  // join_keys.cpp
  bool hashes_correlated_expressions = true;  ///< As it does b.k = a.k in a subquery.
  // join_subqueries.cpp
  bool subqueries_in_outer_joins = true;  ///< In their ON.
  // lateral_joins.cpp
  bool hashes_any_outer_join = true;  ///< An equality is enough, whatever else ON says.
  // nested_queries.cpp
  bool sorts_grouped_operands = true;  ///< Groups with ORDER BY or DISTINCT, under UNION.
  bool nested_limits = true;
  bool bracketed_operands = true;  ///< (SELECT ... LIMIT 1) UNION (SELECT ... UNION ...)
  bool correlated_derived_tables = true;
  bool barrier_holds_random = true;  ///< Random numbers behind it are drawn once.
  // offsets.cpp
  bool offset = true;
  // optional_constants.cpp
  /// Where an outer join has no row, the constants of a subquery that it merged are NULL.
  bool nulls_merged_constants = true;
  bool merges_optional_subqueries = true;  ///< Its scalar subqueries stay right for other rows.
  bool filters_grouped_constants = true;  ///< It can test a constant that a grouped subquery gives.
  // aggregates.cpp
  bool sound_extremes = true;  ///< `MIN` and `MAX` of a join with no rows are always NULL.
  // place_definitions.cpp
  bool while_loops = false;  ///< Transact-SQL's, which stand in for recursion.
  bool with = true;
  bool with_holds_rows = true;           ///< All references to a WITH query see the same rows.
  bool reopens_temporary_tables = true;  ///< One statement may name such a table twice.
  // random_outer_joins.cpp
  bool draws_once_in_outer_joins = true;  ///< It tests a pair of rows only once.
  // set_operations.cpp
  SetOperations set_operations = SetOperations::Any;
  // windows.cpp
  bool exact_sliding_sums = true;  ///< It does not subtract the rows that leave a frame.
  // common_subexpressions.cpp
  bool random_in_any_clause = true;
  bool conditions_are_values = false;  ///< A condition can be selected, and then tested.
  bool nests_chains = false;  ///< Each operand of AND, OR and || adds a level to an expression.
  // block_semi_joins.cpp
  bool sound_semi_joins = true;  ///< Its joins for IN and EXISTS give the right rows.
  // signed_zeros.cpp
  bool groups_zeros = true;  ///< -0 and 0 are one group.
  // sort_keys.cpp
  bool subqueries_in_order_by = true;
  // store_outer_joins.cpp
  bool outer_joins_in_correlated = true;
  // subqueries.cpp
  bool natural_joins = true;
  bool shared_columns_first = true;  ///< In SELECT * of a NATURAL or USING join.
  bool limit_under_in = true;
  bool union_in_subquery = true;
  bool checks_scalar_subqueries = true;

  // Sizes past which the engine refuses a statement; 0 is no limit.
  std::size_t longest_chain = 0;  ///< Operands of one AND, OR or set operation: long_chains.cpp.
  std::size_t longest_with = 0;   ///< Queries in one WITH: place_definitions.cpp.
  std::size_t parser_stack = 0;   ///< Tokens that its parser can hold pending: parser_budget.h.
  std::size_t case_depth = 0;     ///< CASE within CASE: subexpression_plan.cpp.
  /// Levels of one expression: subexpression_plan.cpp. MariaDB's stack holds twice as many.
  std::size_t tallest_expression = 300;
  std::size_t most_joined_tables = 0;  ///< With those of merged subqueries: add_barriers.cpp.

  // Scripts. In these, {0} is a table's name.
  std::string upload_schema;     ///< Where temporary tables are, if they are in a schema.
  std::string temporary_prefix;  ///< Such a name is never quoted.
  /// Followed by the query. If empty, SELECT ... INTO makes the table.
  std::string create_temporary = "CREATE TEMPORARY TABLE {0} AS";
  std::string create_index = "CREATE INDEX {2} ON {0} ({1})";  ///< Columns {1}, name {2}.
  /// Makes a table of the rows {1}, with the column names {2}. If empty, INSERT fills a new table.
  std::string create_from_values;
  std::string analyse;
  std::string drop_temporary;  ///< It never drops a permanent table of the same name.
  std::string terminator = ";";
  /// By aggregate, or "recursion": statements to run before and after a script that uses it.
  std::map<std::string, std::pair<std::string, std::string>> settings;

  /// SQL for the permanent tables of `crossmatch` and `watch`, on the engines that can store them.
  /// In these {0} is a table's name. An empty one is not needed, or not possible.
  struct Storage {
    /// A query for the table's column names, with no rows if there is no such table. Here {0} is
    /// a literal of the bare name, and {1} one of the name as SQL writes it.
    std::string column_names;
    /// Makes a table with the columns of the empty temporary table {1}, which {2} also declares.
    std::string create = "CREATE TABLE {0} AS SELECT * FROM {1}";
    std::string rename = "ALTER TABLE {0} RENAME TO {1}";
    std::string analyse = "ANALYZE {0}";
    /// Makes a table whose key {1} counts its rows as they arrive. Its other columns are those of
    /// the temporary table {2}, which are also declared in {3}, and it has the constraint {4}.
    std::string create_numbered;
    /// Ends an INSERT, so that it skips a row whose key another session is inserting.
    std::string skip_conflicts;
    /// A query for a name for each open transaction of other sessions.
    std::string open_transactions;
    bool enforces_types = true;  ///< A value is converted to its column's type, or refused.
    /// A timestamp with a zone compares as one without does, if the session's zone is UTC.
    bool compares_zoned_times = false;
  } storage;

  /// The templates of one function. Any may be null.
  struct Spellings {
    std::shared_ptr<const bound::SqlTemplate> plain;
    std::shared_ptr<const bound::SqlTemplate> or_null;
    std::map<std::string, std::shared_ptr<const bound::SqlTemplate>> by_extension;
  };
  std::vector<Spellings> templates;  ///< By row of the registry. Change them with define().

  const Spellings& spellings(FunctionId function) const;
  bool has(FunctionId function) const;
  /// Null if the function is to be called by its name.
  const std::string* template_of(const UserFunction& function) const;
  bool sorts_nulls_first(bool descending) const {
    return nulls != Nulls::Last && descending == (nulls == Nulls::Highest);
  }
  /// What follows a sort key.
  std::string sort_direction(bool descending, bool nulls_first) const {
    const bool is_said = nulls_clause && nulls_first != sorts_nulls_first(descending);
    return std::string(descending ? " DESC" : "") + (!is_said      ? ""
                                                     : nulls_first ? " NULLS FIRST"
                                                                   : " NULLS LAST");
  }
  /// Adds or replaces templates. An empty one is removed. Throws Error if one is malformed.
  void define(const Templates& changes);
  std::string quote(std::string_view identifier) const;
  /// What SQL calls the temporary table of this name.
  std::string temporary_name(std::string_view table) const;
};

/// Standard SQL, on which the built-in dialects build.
Dialect standard_dialect();

}  // namespace adql
