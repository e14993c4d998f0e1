#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/bound/tree.h"
#include "compiler/match/match.h"
#include "dialects/names.h"

namespace adql::planning {

/// ADQL has no parameters, so the first is written as the call `adql_parameter_1()`.
constexpr std::string_view parameter_prefix = "adql_parameter_";

/// The Table::archive of a table that holds a child plan's rows. Its relation has one column for
/// each of the table's, in order.
constexpr std::string_view input_archive = "#";

bool is_input(const bound::Relation& relation);

/// Throws `needs-schema` if the program reads a table whose columns are not known.
void require_columns(const bound::Program& program);

/// In quotes, unless it is sure to be read back as this very name without.
std::string adql_name(std::string_view name);
/// With its archive, if it has one.
std::string adql_name(const Table& table);
std::string adql_literal(const Value& value, Type type);
/// What follows a sort key.
std::string adql_direction(const bound::SortKey& key);

/// Writes bound trees as extended ADQL that binds to the same meaning, with no archive's name and
/// no need of match metadata. The types of all tables must be known. Throws Error.
class AdqlWriter {
 public:
  /// A node knows its tables by their own names, and the planner by their archives' too.
  enum class Tables { Bare, WithArchives };

  explicit AdqlWriter(const bound::Program& program, Tables tables = Tables::Bare)
      : program_(program), tables_(tables) {}

  std::string script(const std::vector<bound::Definition>& definitions,
                     const bound::QueryPtr& result);
  /// Columns are named as in the last script's outermost block; others as the user named them.
  std::string value(const bound::ExprPtr& expr) { return at_least(Level::Or, expr); }

 private:
  enum class Level { Or, And, Not, Test, Sum, Product, Sign, Atom };
  struct Text {
    std::string text;
    Level level = Level::Atom;
  };
  /// A match that is written with INTO, so that its columns are short to write.
  struct NamedMatch {
    bound::ExprPtr match;
    std::string name;
    bool is_written = false;
  };
  struct Scope {
    std::map<bound::ColumnId, std::string> columns;
    std::vector<NamedMatch> matches;
    bool in_results = false;  ///< Items, HAVING and ORDER BY, where a match's name can be used.
  };

  // queries.cpp
  std::string query(const bound::Query& query);
  std::string nested(const bound::QueryPtr& query);
  std::string block(const bound::Query& query);
  std::string select_list(const bound::Query& query);
  std::string key(const bound::Query& query, const bound::ExprPtr& expr);
  std::string ordering(const bound::Query& query);
  std::string from(const bound::RelationPtr& relation, bool outermost);
  std::string leaf(const bound::Relation& relation);
  std::string condition_lines(const bound::ExprPtr& condition);
  std::string new_line(std::size_t extra = 0) const;

  // expressions.cpp
  Text expression(const bound::ExprPtr& expr);
  std::string at_least(Level level, const bound::ExprPtr& expr);
  std::string list(const bound::Exprs& exprs, std::size_t first = 0);
  Text chain(const bound::Expr& expr, std::string_view between, Level level);
  Text test(const bound::Expr& expr, bool negated);
  Text choice(const bound::Expr& expr);
  Text conversion(const bound::Expr& expr);
  Text window(const bound::Expr& expr);
  Text call(const bound::ExprPtr& expr);
  std::string column(bound::ColumnId id) const;

  // matches.cpp
  void name_matches(const bound::Query& query);
  std::optional<Text> match_form(const bound::ExprPtr& expr);
  std::string match_call(const bound::ExprPtr& match, const std::string& into = {});
  std::string into_clause(const bound::ExprPtr& match);
  std::string member(const match::Member& member, const std::string& frame);

  const bound::Program& program_;
  Tables tables_;
  std::vector<Scope> scopes_;
  Scope outermost_;
  UniqueNames aliases_;
  std::map<bound::DefinitionId, std::string> definition_names_;
  std::map<bound::DefinitionId, bound::QueryPtr> definition_queries_;
  std::set<std::int64_t> draws_;
  std::size_t indent_ = 0;
};

}  // namespace adql::planning
