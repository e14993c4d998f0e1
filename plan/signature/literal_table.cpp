#include "plan/signature/literal_table.h"

#include <fmt/core.h>

#include "base/text.h"
#include "plan/writer/adql_writer.h"

namespace adql {
namespace {

std::string constant_sql(const Value& value, Type type, const Dialect& dialect) {
  if (dialect.speaks_adql) return planning::adql_literal(value, type);
  const auto* text = std::get_if<std::string>(&value);
  std::string literal = text ? dialect.text_literal(*text) : integer_text(value).value_or("");
  if (const auto* real = std::get_if<double>(&value)) {
    literal = fmt::format("{}", *real);
    if (literal.find('e') == std::string::npos) literal += "e0";
  }
  // Where the dialect has no such type, as SQLite has no timestamps, the value serves as it is.
  const auto name = dialect.type_names.find(type);
  if (type == Type::Text || name == dialect.type_names.end()) return literal;
  return fmt::format("CAST({} AS {})", literal, name->second);
}

std::string column_type(Type type, const Dialect& dialect) {
  for (const auto* names : {&dialect.column_types, &dialect.type_names}) {
    if (const auto name = names->find(type); name != names->end()) return name->second;
  }
  return "TEXT";
}

std::vector<std::string> row_texts(const Table& table, const std::vector<Row>& rows,
                                   const Dialect& dialect) {
  std::vector<std::string> texts;
  for (const Row& row : rows) {
    std::vector<std::string> values;
    for (std::size_t i = 0; i < row.size(); ++i)
      values.push_back(constant_sql(row[i], table.columns[i].type, dialect));
    texts.push_back(join(values, ", "));
  }
  return texts;
}

}  // namespace

void add_literal_table(Translation& script, const Table& table, const std::vector<Row>& rows,
                       const Dialect& dialect) {
  const std::vector<std::string> tuples = row_texts(table, rows, dialect);
  std::vector<std::string> names;
  std::vector<std::string> declarations;
  for (const Column& column : table.columns) {
    names.push_back(column.name);
    declarations.push_back(column.name + " " + column_type(column.type, dialect));
  }
  if (dialect.speaks_adql) {
    const std::string upload =
        fmt::format("Upload as {}: {}\n{}", table.name, join(names, ", "), join(tuples, "\n"));
    script.sql.insert(0, as_comment(upload) + "\n");
    return;
  }

  const bool has_prefix = !dialect.temporary_prefix.empty();
  const std::string name =
      has_prefix ? dialect.temporary_prefix + table.name : dialect.quote(table.name);
  std::vector<std::string> setup;
  if (!dialect.create_from_values.empty()) {
    setup.push_back(fmt::format(fmt::runtime(dialect.create_from_values), name,
                                "(" + join(tuples, "),\n  (") + ")", join(names, ", ")));
  } else {
    setup.push_back(fmt::format("CREATE {}TABLE {} ({})", has_prefix ? "" : "TEMPORARY ", name,
                                join(declarations, ", ")));
    // Sybase ASE takes one row at a time.
    for (const std::string& tuple : tuples)
      setup.push_back(fmt::format("INSERT INTO {} VALUES ({})", name, tuple));
  }
  if (!dialect.analyse.empty()) setup.push_back(fmt::format(fmt::runtime(dialect.analyse), name));
  Statements& statements = script.statements;
  statements.setup.insert(statements.setup.begin(), setup.begin(), setup.end());
  statements.cleanup.push_back(fmt::format(fmt::runtime(dialect.drop_temporary), name));
  script.sql = script_text(statements, dialect);
}

}  // namespace adql
