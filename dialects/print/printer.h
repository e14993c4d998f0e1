#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/bound/sql_template.h"
#include "compiler/bound/tree.h"
#include "dialects/names.h"
#include "dialects/print/print.h"
#include "dialects/print/writer.h"

namespace adql::bound {

/// The one printer. Its parts are in script.cpp, queries.cpp, expressions.cpp and literals.cpp.
class Printer {
 public:
  Printer(const Program& program, const Dialect& dialect);
  Statements script();

 private:
  using Names = std::vector<std::string>;

  /// How the query around a SELECT uses it.
  struct Use {
    const Names* names = nullptr;  ///< Of its columns, if they matter.
    std::string_view into;
    bool nested = true;
    bool is_listed = false;  ///< It stands in WITH, so no outer query's names are in view.
  };

  /// The names that one FROM clause brings into view, and those that they hide.
  struct Scope {
    bool qualifies = true;  ///< Columns are written with their table's alias.
    pool::map<const Relation*, std::string> aliases;
    pool::vector<std::pair<ColumnId, std::string>> hidden;
  };

  // script.cpp
  void create_table(const Definition& definition);
  std::string statement(const QueryPtr& query, const Use& use, std::string_view prefix);
  std::string new_temporary_table(std::string_view wish);
  std::string open_temporary_table(const std::string& table);
  std::string claim_table_name(std::string_view wish);
  void name_definitions();
  void with_queries(const QueryPtr& query, bool& started);
  void with_query(const std::string& name, const Query& query, bool& started);
  void list_derived_tables(const Query& root, bool& started, std::size_t own_depth = 0,
                           bool lists_steps = true);

  // recursion.cpp
  std::string recursive_statement(const Definition& definition, const Names& names,
                                  std::string_view create);
  /// To follow the statements that make the table of the seeds.
  void add_loop(const Definition& definition, const Names& names);

  // queries.cpp
  Names column_names(const Query& query, bool for_result = false) const;
  std::string table_name(const Relation& table) const;
  Scope enter(const RelationPtr& from, bool qualifies = true);
  void leave(Scope& scope);
  void declare(const Relation& relation, Scope& scope);
  void query(const Query& query, const Use& use);
  void bracketed(const Query& query, const Use& use, bool may_list_tables = false);
  void set_operation(const Query& query, const Use& use);
  void select(const Query& query, const Use& use);
  void items(const Query& query, const Use& use);
  void relation(const Relation& relation, const Scope& scope);
  void values(const Query& rows);
  void join(const Relation& join, const Scope& scope);
  void condition(std::string_view keyword, const ExprPtr& condition);
  void order_by(const Query& query, const Use& use);
  void top(const Query& query, const Use& use);
  void limit(const Query& query, const Use& use);

  // expressions.cpp
  void expression(const Expr& expr, Precedence needed = Precedence::Any);
  void unbracketed(const Expr& expr);
  void list(const Exprs& exprs, std::size_t first = 0);
  void connective(const Expr& expr);
  void predicate(const Expr& expr, bool negated);
  void case_expression(const Expr& expr);
  void fill(const SqlText& text, const Exprs& operands);

  // literals.cpp
  void literal(const Expr& expr);

  const Program& program_;
  const Dialect& dialect_;
  SqlWriter out_;
  Statements statements_;
  Names columns_;  ///< By ColumnId: the SQL for each column that is in view.
  UniqueNames aliases_;
  std::optional<UniqueNames> tables_;  ///< Made when the first is wanted.
  pool::map<DefinitionId, std::string> definitions_;
  pool::unordered_map<const Relation*, std::string> listed_;  ///< Derived tables printed in WITH.
  std::size_t listed_steps_ = 0;                ///< Those that are there only to be easier to read.
  pool::map<std::string, std::size_t> opened_;  ///< Uses of each temporary table in this statement.
  pool::map<std::string, Names> copies_;
  pool::set<std::size_t> parameters_;  ///< Those printed so far.
  /// While a recursive definition's step is printed, what it reads in place of that definition.
  std::optional<std::pair<DefinitionId, std::string>> recursion_;
};

}  // namespace adql::bound
