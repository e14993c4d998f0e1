#include <algorithm>

#include "base/text.h"
#include "compiler/bound/build.h"
#include "compiler/bound/walk.h"
#include "dialects/print/printer.h"
#include "schema/lists.h"
#include "schema/loaded_names.h"

namespace adql::bound {
namespace {

/// Some engines refuse these in a name, or change them.
bool is_awkward_name(std::string_view name) {
  return trim(name) != name || std::ranges::any_of(name, [](unsigned char c) {
           return c < ' ' || c >= 0xf0 || c == '.';
         });
}

bool is_wildcard(const Program& program, const Item& item) {
  return item.expr->op == Op::Column && program.info(item.expr->column()).wildcard;
}

/// Whether `sql` is `name`, perhaps after a qualifier.
bool is_named(std::string_view sql, std::string_view name) {
  return sql == name ||
         (sql.ends_with(name) && sql.substr(0, sql.size() - name.size()).ends_with('.'));
}

/// In one of our own steps over one table, a column's bare name can mean nothing else.
bool has_plain_names(const Query& query) {
  return query.label != nullptr && query.from && !query.from->left && query.order_by.empty() &&
         std::ranges::none_of(expressions_of(query), &Expr::has_subquery);
}

/// It is a UNION ALL of rows of numbers.
bool lists_numbers(const Query& query) {
  const auto is_number = [](const Item& item) {
    const ExprPtr& value = item.expr;
    return constant_number(value->function() == "double literal" ? value->args[0] : value)
        .has_value();
  };
  return query.set_op == SetOp::Union && !query.distinct &&
         std::ranges::all_of(query.operands, [&](const QueryPtr& row) {
           return row->set_op == SetOp::None && !row->from && !row->where && !row->having &&
                  !is_limited(*row) && !row->is_barrier &&
                  std::ranges::all_of(row->items, is_number);
         });
}

std::string published_name(const Column& column) {
  return column.published == Column::Published::Bare ? column.name : in_double_quotes(column.name);
}

std::string_view keyword_of(SetOp op) {
  return op == SetOp::Union ? "UNION" : op == SetOp::Except ? "EXCEPT" : "INTERSECT";
}

std::string_view keyword_of(const Relation& join, const Dialect& dialect) {
  switch (join.join) {
    case JoinKind::Left: return "LEFT JOIN";
    case JoinKind::Right: return "RIGHT JOIN";
    case JoinKind::Full: return "FULL JOIN";
    case JoinKind::Inner: break;
  }
  if (join.natural || !join.using_names.empty()) return "JOIN";
  if (join.keep_order && !dialect.ordered_join.empty()) return dialect.ordered_join;
  if (!join.on && !dialect.cross_join.empty()) return dialect.cross_join;
  return "JOIN";
}

}  // namespace

Printer::Names Printer::column_names(const Query& query, bool for_result) const {
  UniqueNames unique(dialect_.longest_name, dialect_.system_columns);
  pool::set<std::string_view> spellings;
  Names names;
  names.reserve(items_of(query).size());
  for (const Item& item : items_of(query)) {
    std::string wish = item.name.empty() ? "col" : item.name;
    if (!for_result && is_awkward_name(wish)) wish = plain_name(wish);
    names.push_back(is_wildcard(program_, item) ? "" : unique.claim(wish));
    // Nothing refers to the result's columns, so `b` and `B` may both keep their names.
    if (for_result && wish.size() <= dialect_.longest_name && !spellings.contains(wish)) {
      names.back() = wish;
    }
    if (for_result) spellings.insert(names.back());
  }
  return names;
}

std::string Printer::table_name(const Relation& relation) const {
  const Table& table = *relation.table;
  const auto spelled = [&](const std::string& name, bool folds) {
    return folds && dialect_.folds_to_lower_case ? to_lower(name) : name;
  };
  const std::string name = spelled(table.name, relation.name_folds_case);
  if (table.temporary)
    return dialect_.temporary_name(table.schema.empty() ? name : loaded_table_name(table));
  if (dialect_.speaks_adql && !table.published_name.empty()) return table.published_name;
  // A replica may keep the same table in a database of another name.
  if (table.schema.empty() || table.in_default_schema) return dialect_.quote(name);
  const std::string schema = spelled(table.schema, relation.schema_folds_case);
  if (!table.columns.empty() || schema.find('.') == std::string::npos) {
    return dialect_.quote(schema) + "." + dialect_.quote(name);
  }
  // As the query wrote it, with a catalog before the schema.
  std::string path;
  for (const std::string& part : split_list(schema, '.')) {
    path += dialect_.quote(unquote_name(part)) + ".";
  }
  return path + dialect_.quote(name);
}

void Printer::declare(const Relation& relation, Scope& scope) {
  std::string qualifier;
  Names names;
  if (relation.kind == Relation::Kind::Join) {
    declare(*relation.left, scope);
    declare(*relation.right, scope);
  } else {
    const std::string& wish = !relation.alias.empty() ? relation.alias
                              : relation.table        ? relation.table->name
                                                      : std::string("t");
    const std::string alias = aliases_.claim(is_awkward_name(wish) ? plain_name(wish) : wish);
    if (scope.qualifies) qualifier = dialect_.quote(alias) + ".";
    scope.aliases[&relation] = alias;
    if (relation.query) names = column_names(*relation.query);
    if (relation.kind == Relation::Kind::Reference) {
      names = column_names(*program_.definition(relation.definition).query);
    }
  }
  for (std::size_t i = 0; i < relation.columns.size(); ++i) {
    const ColumnId id = relation.columns[i];
    const ColumnInfo& info = program_.info(id);
    std::string name = i < names.size() ? names[i] : "";
    if (name.empty()) {
      const bool folds = info.folds_case && dialect_.folds_to_lower_case;
      name = folds ? to_lower(info.column.name) : info.column.name;
    }
    if (relation.table) name = loaded_column_name(*relation.table, name);
    std::string& slot = columns_[static_cast<std::size_t>(id)];
    scope.hidden.emplace_back(id, std::move(slot));
    const bool as_published = dialect_.speaks_adql && relation.table &&
                              !relation.table->temporary &&
                              info.column.published != Column::Published::Unknown;
    slot = qualifier + (info.wildcard  ? "*"
                        : as_published ? published_name(info.column)
                                       : dialect_.quote(name));
  }
}

Printer::Scope Printer::enter(const RelationPtr& from, bool qualifies) {
  Scope scope{.qualifies = qualifies};
  if (from) declare(*from, scope);
  return scope;
}

void Printer::leave(Scope& scope) {
  for (const auto& [relation, alias] : scope.aliases) aliases_.release(alias);
  for (; !scope.hidden.empty(); scope.hidden.pop_back()) {
    auto& [id, name] = scope.hidden.back();
    columns_[static_cast<std::size_t>(id)] = std::move(name);
  }
}

void Printer::query(const Query& query, const Use& use) {
  if (query.label != nullptr) {
    out_ << "-- " << query.label->comment;
    out_.new_line();
  }
  return query.set_op == SetOp::None ? select(query, use) : set_operation(query, use);
}

void Printer::bracketed(const Query& inner, const Use& use, bool may_list_tables) {
  out_ << "(";
  {
    const SqlWriter::Indent indent(out_);
    out_.new_line();
    bool started = false;
    if (may_list_tables) list_derived_tables(inner, started, 0, false);
    if (started) out_.new_line();
    query(inner, use);
  }
  out_.new_line();
  out_ << ")";
}

void Printer::set_operation(const Query& whole, const Use& use) {
  for (std::size_t i = 0; i < whole.operands.size(); ++i) {
    if (i > 0) {
      out_.new_line();
      out_ << keyword_of(whole.set_op) << (whole.distinct ? "" : " ALL");
      if (whole.operands[i]->from) {
        out_.new_line();
      } else {
        out_ << " ";
      }
    }
    const Query& operand = *whole.operands[i];
    Use part = i == 0 ? Use{.names = use.names, .into = use.into} : Use{};
    // MariaDB makes a table of a set operation in brackets, so its columns need distinct names.
    const Names names = operand.set_op == SetOp::None ? Names{} : column_names(operand);
    if (part.names == nullptr && names.size() > 1) part.names = &names;
    if (operand.set_op != SetOp::None || is_limited(operand) || operand.is_barrier) {
      bracketed(operand, part);
    } else {
      select(operand, part);
    }
  }
}

void Printer::select(const Query& query, const Use& use) {
  Scope scope = enter(query.from, (use.nested && !use.is_listed) || !has_plain_names(query));
  out_ << (query.distinct ? "SELECT DISTINCT" : "SELECT");
  top(query, use);
  items(query, use);
  if (!use.into.empty()) {
    out_.new_line();
    out_ << "INTO " << use.into;
  }
  if (query.from) {
    out_.new_line();
    out_ << "FROM ";
    relation(*query.from, scope);
  }
  condition("WHERE ", query.where);
  if (!query.group_by.empty()) {
    out_.new_line();
    out_ << "GROUP BY ";
    list(query.group_by);
  }
  condition("HAVING ", query.having);
  order_by(query, use);
  limit(query, use);
  leave(scope);
}

void Printer::items(const Query& query, const Use& use) {
  if (query.items.empty()) out_ << " 1";
  const bool stacked =
      std::ranges::any_of(query.items, [](const Item& item) { return item.expr->size > 4; }) &&
      query.items.size() > 1;
  const auto is_column = [&](std::size_t i) { return query.items[i].expr->op == Op::Column; };
  for (std::size_t i = 0; i < query.items.size(); ++i) {
    std::optional<SqlWriter::Indent> indent;
    if (stacked) indent.emplace(out_);
    // Columns that are only passed on share a line.
    if (stacked && !(i > 0 && is_column(i - 1) && is_column(i))) {
      out_ << (i > 0 ? "," : "");
      out_.new_line();
    } else {
      out_.flow(i > 0 ? ", " : " ");
    }
    const Expr& expr = *query.items[i].expr;
    const bool named = use.names != nullptr && !is_wildcard(program_, query.items[i]);
    const std::string name = named ? dialect_.quote((*use.names)[i]) : "";
    const bool counter = dialect_.names_counter_first && expr.function() == "row counter";
    if (counter) out_ << name << " = ";
    expression(expr);
    const bool has_name = named && expr.op == Op::Column &&
                          is_named(columns_[static_cast<std::size_t>(expr.column())], name);
    if (named && !has_name && !counter) out_ << " AS " << name;
  }
}

void Printer::relation(const Relation& relation, const Scope& scope) {
  if (relation.kind == Relation::Kind::Join) return join(relation, scope);
  std::string name;
  Names listed_columns;
  if (relation.table) {
    name = table_name(relation);
    if (relation.table->temporary) name = open_temporary_table(name);
  } else if (recursion_ && relation.definition == recursion_->first) {
    name = recursion_->second;
  } else if (relation.kind == Relation::Kind::Reference) {
    name = definitions_.at(relation.definition);
    if (program_.definition(relation.definition).temporary) name = open_temporary_table(name);
  } else if (const auto listed = listed_.find(&relation); listed != listed_.end()) {
    name = listed->second;
  } else if (dialect_.values_in_from && lists_numbers(*relation.query)) {
    values(*relation.query);
    listed_columns = column_names(*relation.query);
  } else {
    const Names names = column_names(*relation.query);
    if (relation.lateral) out_ << "LATERAL ";
    bracketed(*relation.query, {.names = &names});
  }
  const std::string alias = dialect_.quote(scope.aliases.at(&relation));
  out_ << name;
  if (alias != name && (scope.qualifies || name.empty())) out_ << " AS " << alias;
  for (std::string& column : listed_columns) column = dialect_.quote(column);
  if (!listed_columns.empty()) out_ << " (" << adql::join(listed_columns, ", ") << ")";
}

void Printer::values(const Query& rows) {
  out_ << "(VALUES";
  for (std::size_t i = 0; i < rows.operands.size(); ++i) {
    out_.flow(i > 0 ? ", (" : " (");
    for (const Item& item : rows.operands[i]->items) {
      if (&item != rows.operands[i]->items.data()) out_ << ", ";
      expression(*item.expr);
    }
    out_ << ")";
  }
  out_ << ")";
}

void Printer::join(const Relation& join, const Scope& scope) {
  relation(*join.left, scope);
  out_.new_line();
  out_ << (join.natural ? "NATURAL " : "") << keyword_of(join, dialect_) << " ";
  if (join.right->kind == Relation::Kind::Join) {
    const SqlWriter::Indent indent(out_);
    out_ << "(";
    relation(*join.right, scope);
    out_ << ")";
  } else {
    relation(*join.right, scope);
  }
  if (join.on) {
    out_ << " ON ";
    expression(*join.on);
  } else if (!join.using_names.empty()) {
    std::vector<std::string> names;
    for (const std::string& name : join.using_names) names.push_back(dialect_.quote(name));
    out_ << " USING (" << adql::join(names, ", ") << ")";
  } else if (!join.natural && (join.join != JoinKind::Inner || dialect_.cross_join.empty())) {
    out_ << " ON 1 = 1";
  }
}

void Printer::condition(std::string_view keyword, const ExprPtr& condition) {
  if (!condition) return;
  out_.new_line();
  out_ << keyword;
  expression(*condition);
}

void Printer::order_by(const Query& query, const Use& use) {
  for (std::size_t i = 0; i < query.order_by.size(); ++i) {
    const SortKey& key = query.order_by[i];
    if (i == 0) out_.new_line();
    out_.flow(i == 0 ? "ORDER BY " : ", ");
    // A key that is also an item must be the item's own value, not a second draw.
    // Under DISTINCT, MySQL can fail to see that a merged subquery's column is an item.
    const bool may_be_item =
        key.expr->op != Op::Column ||
        (query.distinct && query.has_nested_query && !has_wildcard(program_, query));
    const auto item = std::ranges::find_if(query.items, [&](const Item& candidate) {
      return may_be_item && equal(candidate.expr, key.expr);
    });
    const auto position = static_cast<std::size_t>(item - query.items.begin());
    const auto same_name = [&](const std::string& name) {
      return equal_ignoring_case(name, (*use.names)[position]);
    };
    if (item == query.items.end()) {
      expression(*key.expr);
    } else if (key.expr->op != Op::Column && use.names != nullptr &&
               std::ranges::count_if(*use.names, same_name) == 1) {
      out_ << dialect_.quote((*use.names)[position]);
    } else {
      out_ << std::to_string(position + 1);
    }
    out_ << dialect_.sort_direction(key.descending, key.nulls_first);
  }
}

void Printer::top(const Query& query, const Use& use) {
  using enum Dialect::Limits;
  if (dialect_.limits == Limit) return;
  // SET ROWCOUNT 0 would mean no limit, and FETCH refuses 0. ASE's manual, under "top n", says that
  // SELECT INTO ignores ROWCOUNT.
  const bool elsewhere = (dialect_.limits == RowCount && use.into.empty()) ||
                         (dialect_.limits == TopOrFetch && query.offset > 0);
  if (query.limit && (!elsewhere || query.limit == 0)) {
    out_ << " TOP " << std::to_string(*query.limit);
  } else if (query.is_barrier && use.nested && !is_limited(query) && !dialect_.barrier.empty()) {
    out_ << " " << dialect_.barrier;
  }
}

void Printer::limit(const Query& query, const Use& use) {
  if (!is_limited(query) && !query.is_barrier) return;
  std::vector<std::string> parts;
  const std::string count = query.limit ? std::to_string(*query.limit) : dialect_.no_limit;
  const std::string offset = "OFFSET " + std::to_string(query.offset);
  if (dialect_.limits == Dialect::Limits::Limit) {
    if (is_limited(query) && !count.empty()) parts.push_back("LIMIT " + count);
    if (query.offset > 0) parts.push_back(offset);
    if (query.is_barrier && use.nested && parts.empty() && !dialect_.barrier.empty()) {
      parts.push_back(dialect_.barrier);
    }
  } else if (query.offset > 0 && dialect_.limits == Dialect::Limits::TopAndOffset) {
    parts.push_back(offset);
  } else if (query.offset > 0 && query.limit != 0) {
    if (query.order_by.empty()) {
      parts.push_back("ORDER BY " +
                      (query.distinct ? "1" : dialect_.spellings("any order").plain->source()));
    }
    parts.push_back(offset + " ROWS");
    if (query.limit) parts.push_back("FETCH NEXT " + count + " ROWS ONLY");
  }
  if (parts.empty()) return;
  out_.new_line();
  out_ << adql::join(parts, " ");
}

}  // namespace adql::bound
