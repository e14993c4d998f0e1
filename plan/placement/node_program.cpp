#include "plan/placement/node_program.h"

#include <map>
#include <unordered_map>
#include <utility>

#include "compiler/bound/build.h"
#include "compiler/bound/walk.h"
#include "plan/writer/adql_writer.h"

namespace adql::planning {

using namespace bound;

namespace {

/// Copies queries from one program to another, with new ids for their columns.
class ColumnRenumberer {
 public:
  ColumnRenumberer(const Program& source, Program& target) : source_(source), target_(target) {}

  QueryPtr copy(const QueryPtr& original) {
    Query query = *original;
    for (QueryPtr& operand : query.operands) operand = copy(operand);
    // A subquery in FROM cannot see its neighbours, so none is in scope until all are copied.
    Renamings own;
    query.from = rewrite(query.from, [&](const RelationPtr& part) { return copy(part, own); });
    for (auto& [id, value] : own) std::swap(in_scope_[id], value);

    // Two subqueries are equal() only if they are one node, as a GROUP BY key and its item must be.
    std::map<QueryPtr, QueryPtr> copies;
    QueryPtr result = rewrite_block(make(std::move(query)), [&](const ExprPtr& node) {
      if (node->op == Op::Column) return in_scope_.at(node->column());
      if (!node->query()) return node;
      QueryPtr& known = copies[node->query()];
      if (!known) known = copy(node->query());
      return with_query(node, known);
    });
    for (; !own.empty(); own.pop_back()) in_scope_[own.back().first] = own.back().second;
    return result;
  }

 private:
  using Renamings = std::vector<std::pair<ColumnId, ExprPtr>>;

  RelationPtr copy(const RelationPtr& part, Renamings& renamings) {
    if (part->kind == Relation::Kind::Join) return part;
    Relation leaf = *part;
    if (leaf.table) {
      for (std::size_t i = 0; i < leaf.columns.size(); ++i) {
        leaf.columns[i] = target_.add_column(is_input(leaf) ? ColumnInfo{leaf.table->columns[i]}
                                                            : source_.info(leaf.columns[i]));
      }
    } else if (leaf.query) {
      leaf.query = copy(leaf.query);
      leaf.columns = subquery(target_, leaf.query, {})->columns;
    } else {
      leaf.columns = reference(target_, leaf.definition, {})->columns;
    }
    for (std::size_t i = 0; i < part->columns.size(); ++i) {
      const ColumnId id = leaf.columns.at(i);
      // Only the binder can tell the frame of a computed column.
      target_.columns[static_cast<std::size_t>(id)].column.frame =
          source_.info(part->columns[i]).column.frame;
      renamings.emplace_back(part->columns[i], column(target_, id));
    }
    return make(std::move(leaf));
  }

  const Program& source_;
  Program& target_;
  std::unordered_map<ColumnId, ExprPtr> in_scope_;
};

}  // namespace

Program node_program(const Program& whole, std::vector<Definition> definitions,
                     const QueryPtr& result) {
  Program program;
  program.definition_count = whole.definition_count;
  program.random_count = whole.random_count;
  ColumnRenumberer renumberer(whole, program);
  for (Definition& definition : definitions) {
    definition.query = renumberer.copy(definition.query);
    program.definitions.push_back(std::move(definition));
  }
  program.result = renumberer.copy(result);
  return program;
}

}  // namespace adql::planning
