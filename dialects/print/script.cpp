#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "compiler/bound/walk.h"
#include "dialects/parser_budget.h"
#include "dialects/print/printer.h"

namespace adql::bound {
namespace {

template <typename Visitor>
void visit_leaves(const QueryPtr& query, Visitor visitor) {
  visit_queries(query, [&](const Query& block) {
    for (const RelationPtr& leaf : leaves(block.from)) visitor(*leaf);
  });
}

/// Adds the derived tables of a query, innermost first, and gives how deeply they nest.
std::size_t find_derived_tables(const Query& query, std::vector<const Relation*>& found) {
  std::size_t depth = 0;
  for (const QueryPtr& operand : query.operands) {
    depth = std::max(depth, find_derived_tables(*operand, found));
  }
  for (const RelationPtr& leaf : leaves(query.from)) {
    if (!leaf->query || leaf->lateral) continue;
    depth = std::max(depth, find_derived_tables(*leaf->query, found) + 1);
    found.push_back(leaf.get());
  }
  return depth;
}

}  // namespace

Printer::Printer(const Program& program, const Dialect& dialect)
    : program_(program),
      dialect_(dialect),
      columns_(program.columns.size()),
      aliases_(dialect.longest_name) {}

Statements Printer::script() {
  name_definitions();
  for (const Definition& definition : program_.definitions) {
    if (definition.temporary) create_table(definition);
  }
  const Names names = column_names(*program_.result, true);
  const pool::set<std::size_t> in_setup = std::exchange(parameters_, {});
  statements_.query = statement(program_.result, {.names = &names, .nested = false}, "");
  for (const std::size_t index : in_setup) parameters_.erase(index);
  statements_.parameters = parameters_.size();
  if (const auto limit = program_.result->limit;
      dialect_.limits == Dialect::Limits::RowCount && limit > 0) {
    statements_.setup.push_back(fmt::format("SET ROWCOUNT {}", limit.value_or(0)));
    statements_.cleanup.insert(statements_.cleanup.begin(), "SET ROWCOUNT 0");
  }
  return std::move(statements_);
}

std::string Printer::claim_table_name(std::string_view wish) {
  if (tables_) return tables_->claim(wish);
  UniqueNames& names = tables_.emplace(dialect_.longest_name - 12);
  // A name of ours must not hide a table that the query reads.
  const auto reserve = [&](const Relation& leaf) {
    if (leaf.table) names.reserve(leaf.table->name);
  };
  visit_leaves(program_.result, reserve);
  for (const Definition& definition : program_.definitions) visit_leaves(definition.query, reserve);
  return names.claim(wish);
}

void Printer::name_definitions() {
  for (const Definition& definition : program_.definitions) {
    const std::string wish = definition.name.empty() ? "step" : plain_name(definition.name);
    definitions_[definition.id] =
        definition.temporary ? new_temporary_table(wish) : dialect_.quote(claim_table_name(wish));
  }
}

std::string Printer::new_temporary_table(std::string_view wish) {
  std::string name = dialect_.temporary_name(claim_table_name("tmp_" + std::string(wish)));
  statements_.cleanup.push_back(fmt::format(fmt::runtime(dialect_.drop_temporary), name));
  return name;
}

std::string Printer::open_temporary_table(const std::string& table) {
  const std::size_t use = dialect_.reopens_temporary_tables ? 0 : opened_[table]++;
  if (use == 0) return table;
  Names& copies = copies_[table];
  if (copies.size() < use) {
    copies.push_back(new_temporary_table("copy"));
    statements_.setup.push_back("CREATE TEMPORARY TABLE " + copies.back() + " LIKE " + table);
    statements_.setup.push_back("INSERT INTO " + copies.back() + " SELECT * FROM " + table);
  }
  return copies[use - 1];
}

void Printer::create_table(const Definition& definition) {
  const std::string& table = definitions_.at(definition.id);
  const Names names = column_names(*definition.query);
  const std::string create = fmt::format(fmt::runtime(dialect_.create_temporary), table);
  const Use use{
      .names = &names, .into = create.empty() ? table : std::string_view(), .nested = false};
  const bool loops = definition.recursive && !dialect_.target.recursion;
  std::string sql =
      definition.recursive && !loops
          ? recursive_statement(definition, names, create)
          : statement(loops ? definition.query->operands.front() : definition.query, use, create);
  statements_.setup.push_back(std::move(sql));

  for (const std::vector<std::size_t>& index : definition.indexes) {
    if (dialect_.create_index.empty()) break;
    Names columns;
    for (const std::size_t position : index) columns.push_back(dialect_.quote(names[position]));
    const std::string name = claim_table_name("tmp_" + plain_name(definition.name) + "_index");
    statements_.setup.push_back(fmt::format(fmt::runtime(dialect_.create_index), table,
                                            adql::join(columns, ", "), dialect_.quote(name)));
  }
  if (loops) add_loop(definition, names);
  if (!dialect_.analyse.empty()) {
    statements_.setup.push_back(fmt::format(fmt::runtime(dialect_.analyse), table));
  }
}

std::string Printer::statement(const QueryPtr& root, const Use& use, std::string_view prefix) {
  opened_.clear();
  listed_.clear();
  listed_steps_ = 0;
  if (!prefix.empty()) {
    out_ << prefix;
    out_.new_line();
  }
  bool started = false;
  with_queries(root, started);
  list_derived_tables(*root, started);
  if (started) out_.new_line();
  query(*root, use);
  return out_.take();
}

void Printer::with_queries(const QueryPtr& root, bool& started) {
  const std::vector<Definition>& definitions = program_.definitions;
  if (definitions.empty()) return;
  pool::set<DefinitionId> used;
  const auto note = [&](const Relation& leaf) { used.insert(leaf.definition); };
  const auto is_listed = [&](const Definition& d) { return !d.temporary && used.contains(d.id); };
  visit_leaves(root, note);
  std::for_each(definitions.rbegin(), definitions.rend(), [&](const Definition& definition) {
    if (is_listed(definition)) visit_leaves(definition.query, note);
  });
  for (const Definition& definition : definitions) {
    if (!is_listed(definition)) continue;
    list_derived_tables(*definition.query, started, 1);
    with_query(definitions_.at(definition.id), *definition.query, started);
  }
}

void Printer::with_query(const std::string& name, const Query& inner, bool& started) {
  const Names names = column_names(inner);
  out_ << (started ? ", " : "WITH ") << name << " AS ";
  started = true;
  bracketed(inner, {.names = &names, .is_listed = true});
}

void Printer::list_derived_tables(const Query& root, bool& started, std::size_t own_depth,
                                  bool lists_steps) {
  std::vector<const Relation*> tables;
  const std::size_t depth = own_depth + find_derived_tables(root, tables);
  const bool is_too_deep =
      ParserBudget(dialect_).is_limited() && depth > ParserBudget::nested_derived_tables;
  for (const Relation* table : tables) {
    const bool is_step = table->query->label != nullptr;
    if (!is_too_deep) {
      const bool has_room = dialect_.longest_with == 0 ||
                            program_.definitions.size() + listed_steps_ < dialect_.longest_with;
      // An engine may store a WITH query that is read twice, or refuse its temporary tables.
      if (!is_step || !lists_steps || !dialect_.with || !has_room ||
          std::ranges::count(tables, table) > 1) {
        continue;
      }
      ++listed_steps_;
    }
    const std::string name =
        dialect_.quote(claim_table_name(is_step ? plain_name(step_name(*table)) : "step"));
    with_query(name, *table->query, started);
    listed_[table] = name;
  }
}

}  // namespace adql::bound

namespace adql {

Statements print(const bound::Program& program, const Dialect& dialect) {
  return bound::Printer(program, dialect).script();
}

}  // namespace adql
