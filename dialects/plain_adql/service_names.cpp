// A service's own names go back to it as it published them. Ours need no quotes, which some
// services take for part of a name, and others for a string.

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "compiler/syntax/parser/reserved.h"
#include "dialects/names.h"
#include "dialects/plain_adql/plain_adql.h"
#include "schema/lists.h"

namespace adql::bound {
namespace {

std::string regular_name(std::string_view wish) {
  std::string name = to_lower(plain_name(wish));
  if (name.empty() || std::isalpha(static_cast<unsigned char>(name[0])) == 0) name.insert(0, "t");
  return parser::is_reserved(name) ? name + "_" : name;
}

QueryPtr with_regular_aliases(const QueryPtr& query) {
  Query result = *query;
  for (Item& item : result.items) item.name = regular_name(item.name);
  result.from = rewrite(result.from, [](const RelationPtr& part) {
    if (part->kind == Relation::Kind::Join) return part;
    Relation leaf = *part;
    leaf.alias = regular_name(leaf.alias.empty() && leaf.table ? leaf.table->name : leaf.alias);
    return make(std::move(leaf));
  });
  return make(std::move(result));
}

RelationPtr with_reserved_words_quoted(const RelationPtr& part) {
  if (!part->table) return part;
  std::vector<std::string> names = split_list(part->table->published_name, '.');
  if (std::ranges::none_of(names, parser::is_reserved)) return part;
  for (std::string& name : names) {
    if (parser::is_reserved(name)) name = in_double_quotes(name);
  }
  auto table = std::make_shared<Table>(*part->table);
  table->published_name = adql::join(names, ".");
  Relation leaf = *part;
  leaf.table = std::move(table);
  return make(std::move(leaf));
}

void quote_reserved_words(Program& program) {
  for (ColumnInfo& info : program.columns) {
    Column& column = info.column;
    if (column.published == Column::Published::Bare && parser::is_reserved(column.name))
      column.published = Column::Published::Quoted;
  }
  rewrite_queries(program, [](const QueryPtr& block) {
    return with_from(block, rewrite(block->from, with_reserved_words_quoted));
  });
}

}  // namespace

void service_names(Rewriting& rewriting) {
  Program& program = rewriting.program;
  if (!lacks(features_of(rewriting), "quotes")) quote_reserved_words(program);
  if (!declares(features_of(rewriting), "plain-names")) return;
  for (Definition& definition : program.definitions)
    definition.name = regular_name(definition.name);
  rewrite_queries(program, with_regular_aliases);
}

}  // namespace adql::bound
