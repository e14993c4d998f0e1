#include "plan/placement/fetch_sizes.h"

#include "base/text.h"
#include "compiler/bound/build.h"
#include "compiler/sky/bounds.h"
#include "plan/covers.h"
#include "plan/limits.h"
#include "plan/placement/cardinality.h"
#include "plan/writer/adql_writer.h"

namespace adql::planning {

using namespace bound;

namespace {

constexpr auto unknown_rows = static_cast<double>(Estimate::unknown);
/// What a region is taken to be cut from, where a table's size is not known.
constexpr double largest_survey = 1e10;
/// Groups and distinct values are taken for a summary, unless there is one for each source.
constexpr double groups_in_a_summary = 1e5;

bool is_identifier(const Program& program, const RelationPtr& from, const ExprPtr& value) {
  const ColumnId id = sky::without_casts(value)->column();
  return std::ranges::any_of(leaves(from), [&](const RelationPtr& leaf) {
    if (!leaf->table || std::ranges::count(leaf->columns, id) == 0) return false;
    const Column& column = program.info(id).column;
    return is_key(program, *leaf->table, sky::without_casts(value)) ||
           to_lower(column.ucd) == "meta.id;meta.main";
  });
}

double rows_passing(const Workspace& space, const RelationPtr& leaf, const Exprs& conditions) {
  const std::optional<std::int64_t> stated = leaf->table->row_count;
  const double all = stated ? static_cast<double>(*stated) : unknown_rows;
  double rows = all;
  for (const ExprPtr& condition : conditions) {
    if (const auto region = region_in(space.program, condition, columns_in(leaf)))
      rows = std::min(rows, rows_within(*region, all));
    const bool lists = condition->op == Op::Equal || condition->op == Op::InList;
    if (lists && is_identifier(space.program, leaf, condition->args[0]) &&
        free_columns(condition).size() == 1) {
      rows = std::min(rows, static_cast<double>(condition->args.size() - 1));
    }
  }
  return rows;
}

double rows_at_most(const Workspace& space, const RelationPtr& from, Exprs conditions);

double rows_of_part(const Workspace& space, const RelationPtr& part, const Exprs& conditions) {
  if (part->query) return rows_at_most(space, part->query);
  if (part->kind == Relation::Kind::Reference)
    return std::min(estimate(space, part).rows, unknown_rows);
  // An input from a service is checked when it is fetched.
  if (is_input(*part)) return space.inputs.at(part->table).size.rows;
  if (part->table) return rows_passing(space, part, conditions);
  const ColumnSet left = columns_in(part->left);
  const ColumnSet right = columns_in(part->right);
  const bool linked = std::ranges::any_of(
      conjuncts(part->on), [&](const ExprPtr& on) { return links(on, left, right); });
  return estimate_join({rows_at_most(space, part->left, conditions)},
                       {rows_at_most(space, part->right, conditions)}, part->join, linked)
      .rows;
}

double rows_at_most(const Workspace& space, const RelationPtr& from, Exprs conditions) {
  JoinParts parts;
  for (const RelationPtr& part : inner_join_parts(from, conditions))
    parts.emplace_back(Cardinality{rows_of_part(space, part, conditions)}, columns_in(part));
  double rows = estimate_joins(std::move(parts), conditions).rows;
  for (const ExprPtr& condition : conditions) {
    const bool needs_partner = condition->op == Op::InQuery ||
                               (condition->op == Op::Exists && !free_columns(condition).empty());
    if (needs_partner) rows = std::min(rows, rows_at_most(space, condition->query()));
  }
  return rows;
}

/// A number that the rows cannot exceed, which no estimate is.
std::optional<double> sure_limit(const Workspace& space, const Query& query) {
  if (query.limit) return *query.limit;
  if (query.set_op != SetOp::None) return std::nullopt;
  if (!query.from || (is_grouped(query) && query.group_by.empty())) return 1;
  const Relation& from = *query.from;
  if (from.query) return sure_limit(space, *from.query);
  if (!from.table) return std::nullopt;
  if (is_input(from)) return sure_limit(space, *space.inputs.at(from.table).query);
  if (const auto count = space.counts.find(query.from); count != space.counts.end())
    return count->second;
  return from.table->row_count;
}

}  // namespace

double rows_at_most(const Workspace& space, const QueryPtr& query) {
  double rows = query->set_op == SetOp::None ? 1 : 0;
  for (const QueryPtr& operand : query->operands) {
    if (query->set_op == SetOp::Union || rows == 0) rows += rows_at_most(space, operand);
  }
  if (query->from) rows = rows_at_most(space, query->from, conjuncts(query->where));
  Exprs keys = query->group_by;
  if (query->distinct && !is_grouped(*query)) {
    for (const Item& item : query->items) keys.push_back(item.expr);
  }
  const auto tells_rows_apart = [&](const ExprPtr& key) {
    return is_identifier(space.program, query->from, key) ||
           (key->op == Op::Column && is_floating(key->type));
  };
  if (keys.empty() && is_grouped(*query)) rows = 1;
  if (!keys.empty() && std::ranges::none_of(keys, tells_rows_apart))
    rows = std::min(rows, groups_in_a_summary);
  return std::min(rows, static_cast<double>(query->limit.value_or(Estimate::unknown)));
}

double rows_within(const Region& region, double rows) {
  double share = 0;
  for (const Disc& disc : region.discs) share += share_of_sky(disc.radius);
  return std::min(share, 1.0) * (rows < unknown_rows ? rows : largest_survey);
}

bool fits_one_upload(const Workspace& space, const Relation& input, Site service) {
  constexpr double numbers_in_a_text = 8;
  double width = 0;
  for (const Column& column : input.table->columns) {
    if (column.type == Type::Text && lacks(service->catalog.extensions, "text-upload"))
      return false;
    width += is_numeric(column.type) ? 1 : numbers_in_a_text;
  }
  const auto limit = static_cast<double>(service->node.upload_limit.value_or(limits::upload_rows));
  const std::optional<double> rows = sure_limit(space, *space.inputs.at(input.table).query);
  return limit > 0 && rows &&
         *rows * std::max(width / limits::numbers_in_an_uploaded_row, 1.0) <= limit;
}

}  // namespace adql::planning
