#include "dialects/rewrites/origins.h"

#include <algorithm>

#include "compiler/bound/build.h"

namespace adql::bound {
namespace {

void trace_item(const ExprPtr& item, ColumnId id, bool only_source, ColumnOrigins& origins) {
  if (item->op == Op::Column) {
    if (only_source && origins.stored.contains(item->column())) origins.stored.insert(id);
    if (origins.guessed.contains(item->column())) origins.guessed.insert(id);
  }
  if (only_source && item->op == Op::Cast && item->in_domain && item->type == Type::BigInt &&
      is_floating(item->args[0]->type)) {
    origins.wide.insert(id);
  }
  if (may_end_in_blank(item, origins)) origins.blank_ended.insert(id);
  visit(item, [&](const ExprPtr& node) {
    if (node->type != Type::Number && node->type != Type::Unknown) return false;
    if (node->function() == "sum" || origins.sums.contains(node->column())) origins.sums.insert(id);
    if (node->op == Op::Divide || origins.quotients.contains(node->column())) {
      origins.quotients.insert(id);
    }
    return true;
  });
}

void trace_query(const Query& query, const Relation& leaf, bool only_source,
                 ColumnOrigins& origins) {
  for (const QueryPtr& operand : query.operands) trace_query(*operand, leaf, false, origins);
  for (std::size_t i = 0; i < std::min(query.items.size(), leaf.columns.size()); ++i) {
    trace_item(query.items[i].expr, leaf.columns[i], only_source, origins);
  }
}

}  // namespace

ColumnOrigins trace_columns(const Program& program) {
  ColumnOrigins origins;
  const auto trace_block = [&](const Query& block) {
    for (const ColumnId id : provided_columns(block.from)) {
      if (program.info(id).column.type == Type::Unknown) origins.guessed.insert(id);
    }
    for (const RelationPtr& leaf : leaves(block.from)) {
      if (leaf->table) {
        origins.stored.insert(leaf->columns.begin(), leaf->columns.end());
        if (leaf->table->columns.empty()) {
          origins.guessed.insert(leaf->columns.begin(), leaf->columns.end());
        }
      } else {
        const QueryPtr source =
            leaf->query ? leaf->query : program.definition(leaf->definition).query;
        trace_query(*source, *leaf, true, origins);
      }
    }
  };
  visit_queries(program, trace_block);
  return origins;
}

bool may_end_in_blank(const ExprPtr& text, const ColumnOrigins& origins) {
  if (text->type != Type::Text) return false;
  if (text->op == Op::Column) return origins.blank_ended.contains(text->column());
  if (text->op == Op::Literal) {
    const auto* characters = std::get_if<std::string>(&text->value());
    return characters != nullptr && characters->ends_with(' ');
  }
  if (is_call(text, "trim") || is_call(text, "rtrim")) return false;
  if (is_call(text, "substring") || is_call(text, "replace") || text->size > 100) return true;
  if (is_call(text, "concat")) return may_end_in_blank(text->args.back(), origins);
  if (text->query()) return may_end_in_blank(items_of(*text->query()).front().expr, origins);
  return std::ranges::any_of(text->args,
                             [&](const ExprPtr& arg) { return may_end_in_blank(arg, origins); });
}

}  // namespace adql::bound
