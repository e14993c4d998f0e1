#include "compiler/bound/walk.h"
#include "compiler/optimise/rules.h"

namespace adql {

bool has_unplaced_columns(const bound::RelationPtr& from) {
  if (!from || from->kind != bound::Relation::Kind::Join) return false;
  return !from->columns.empty() || from->natural || !from->using_names.empty() ||
         has_unplaced_columns(from->left) || has_unplaced_columns(from->right);
}

pool::map<bound::DefinitionId, int> count_references(const bound::Program& program) {
  pool::map<bound::DefinitionId, int> counts;
  const auto count = [&](const bound::Query& block) {
    for (const bound::RelationPtr& leaf : bound::leaves(block.from)) {
      if (leaf->kind == bound::Relation::Kind::Reference) ++counts[leaf->definition];
    }
  };
  for (const bound::Definition& definition : program.definitions) {
    bound::visit_queries(definition.query, count);
  }
  bound::visit_queries(program.result, count);
  return counts;
}

}  // namespace adql
