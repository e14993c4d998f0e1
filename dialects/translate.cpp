#include "dialects/translate.h"

#include <utility>

#include "base/stack.h"
#include "base/text.h"
#include "compiler/compile.h"
#include "dialects/builtin/builtin.h"
#include "dialects/plain_adql/plain_adql.h"
#include "dialects/print/print.h"
#include "dialects/rewrites/rewrites.h"

namespace adql {
namespace {

const std::vector<Dialect>& builtin_dialects() {
  static const std::vector<Dialect> dialects = [] {
    std::vector<Dialect> made;
    made.reserve(builtin_dialect_makers.size());
    for (const auto make : builtin_dialect_makers) made.push_back(make());
    return made;
  }();
  return dialects;
}

}  // namespace

std::vector<std::string> dialect_names() {
  std::vector<std::string> names;
  for (const Dialect& dialect : builtin_dialects()) names.push_back(dialect.name);
  return names;
}

const Dialect& find_dialect(std::string_view name) {
  for (const Dialect& dialect : builtin_dialects()) {
    if (dialect.name == name) return dialect;
  }
  const std::string hint = did_you_mean(name, dialect_names());
  throw Error("unknown-dialect"_code, "there is no dialect named " + std::string(name),
              hint.empty() ? "choose from " + join(dialect_names(), ", ") : hint);
}

Statements emit(bound::Program program, const Dialect& dialect, Context& context) {
  if (stack_is_short())
    return on_large_stack([&] { return emit(std::move(program), dialect, context); });
  bound::Rewriting rewriting{program, dialect, context};
  (dialect.speaks_adql ? bound::rewrite_for_service : bound::rewrite_for_engine)(rewriting);
  Statements statements = print(program, dialect);
  statements.tables = table_uses(program);
  for (const std::string& name : rewriting.settings) {
    const auto& [set, reset] = dialect.settings.at(name);
    statements.setup.insert(statements.setup.begin(), set);
    if (!reset.empty()) statements.cleanup.push_back(reset);
  }
  return statements;
}

std::string script_text(const Statements& statements, const Dialect& dialect) {
  std::vector<std::string> all = statements.setup;
  all.push_back(statements.query);
  all.insert(all.end(), statements.cleanup.begin(), statements.cleanup.end());
  return join(all, dialect.terminator + "\n") + dialect.terminator;
}

Translation translate(const Node& script, const Dialect& dialect, const CompileOptions& options) {
  if (stack_is_short()) return on_large_stack([&] { return translate(script, dialect, options); });
  Context context{.options = options};
  Translation translation;
  try {
    if (std::optional<bound::Program> program = bind(script, context)) {
      optimise(*program, context);
      translation.columns = program->result_columns;
      translation.statements = emit(std::move(*program), dialect, context);
      translation.sql = script_text(translation.statements, dialect);
    }
  } catch (const Error& error) {
    context.diagnostics.add(error.diagnostic());
  }
  translation.diagnostics = std::move(context.diagnostics);
  translation.explanation = std::move(context.explanation);
  return translation;
}

Translation translate(std::string_view query, const Dialect& dialect,
                      const CompileOptions& options) {
  Parsed parsed = parse(query, options.mode);
  Translation translation = parsed.tree ? translate(*parsed.tree, dialect, options) : Translation{};
  parsed.diagnostics.add(translation.diagnostics);
  translation.diagnostics = std::move(parsed.diagnostics);
  return translation;
}

}  // namespace adql
