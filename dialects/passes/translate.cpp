#include "adql/dialects/translate.h"

#include <algorithm>
#include <utility>

#include "adql/compiler/compile.h"
#include "base/stack.h"
#include "base/text.h"
#include "compiler/bound/dump.h"
#include "compiler/bound/table_uses.h"
#include "dialects/passes/passes.h"
#include "dialects/print/print.h"

namespace adql {
Statements emit(bound::Program program, const Dialect& dialect, Context& context) {
  if (stack_is_short())
    return on_large_stack([&] { return emit(std::move(program), dialect, context); });
  const std::vector<std::string> settings = rewrite_for_dialect(program, dialect, context);
  Statements statements = print(program, dialect);
  statements.tables = table_uses(program);
  for (const std::string& name : settings) {
    const auto& [set, reset] = dialect.settings.at(name);
    statements.setup.insert(statements.setup.begin(), set);
    if (!reset.empty()) statements.cleanup.push_back(reset);
  }
  return statements;
}

std::string script_text(const Statements& statements, const Dialect& dialect) {
  std::string script;
  script.reserve(statements.query.size() + dialect.terminator.size() + 1);
  const auto add = [&](const std::string& sql) {
    script.append(sql).append(dialect.terminator).push_back('\n');
  };
  std::ranges::for_each(statements.setup, add);
  add(statements.query);
  std::ranges::for_each(statements.cleanup, add);
  script.pop_back();
  return script;
}

Translation translate(const Node& script, const Dialect& dialect, const CompileOptions& options) {
  if (stack_is_short()) return on_large_stack([&] { return translate(script, dialect, options); });
  Context context{.options = options};
  Translation translation;
  try {
    if (std::optional<bound::Program> program = bind(script, context)) {
      optimise(*program, context);
      translation.columns = std::move(program->result_columns);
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

Translation dump_after(std::string_view pass, std::string_view query, const Dialect& dialect,
                       const CompileOptions& options) {
  if (stack_is_short())
    return on_large_stack([&] { return dump_after(pass, query, dialect, options); });
  // A later pass may refuse the query, which is just when its tree is wanted.
  struct Reached {
    std::string tree;
  };
  Parsed parsed = parse(query, options.mode);
  Context context{.options = options, .diagnostics = std::move(parsed.diagnostics)};
  context.after_pass = [&](std::string_view name, const bound::Program& program) {
    if (name == pass) throw Reached{dump(program)};
  };
  Translation translation;
  try {
    if (auto program = parsed.tree ? bind(*parsed.tree, context) : std::nullopt) {
      optimise(*program, context);
      rewrite_for_dialect(*program, dialect, context);
    }
  } catch (Reached& reached) {
    translation.sql = std::move(reached.tree);
  } catch (const Error& error) {
    context.diagnostics.add(error.diagnostic());
  }
  translation.diagnostics = std::move(context.diagnostics);
  translation.explanation = std::move(context.explanation);
  return translation;
}

}  // namespace adql
