// SQL to prepare once, and run with each query's constants.

#include "adql/plan/signature.h"
#include "base/stack.h"
#include "plan/signature/signature.h"

namespace adql {
namespace {

/// Gives nothing if the SQL needs the constants themselves.
std::optional<Statements> emit_with_parameters(bound::Program program, std::size_t count,
                                               const Dialect& dialect,
                                               const CompileOptions& options) {
  Context context{options};
  try {
    optimise(program, context);
    Statements statements = emit(std::move(program), dialect, context);
    if (statements.parameters == count) return statements;
  } catch (const Error&) {
    // The query has been translated with its constants, so a parameter is what was refused.
  }
  return std::nullopt;
}

}  // namespace

ParameterisedQuery translate_parameterised(std::string_view query, const Dialect& dialect,
                                           const CompileOptions& options) {
  if (stack_is_short())
    return on_large_stack([&] { return translate_parameterised(query, dialect, options); });
  ParameterisedQuery result{translate(query, dialect, options)};
  if (!result.translation.ok() || dialect.speaks_adql) return result;
  try {
    bound::Program program = bind_or_throw(query, options);
    Signature signature = lift_constants(program);
    if (auto statements =
            emit_with_parameters(std::move(program), signature.types.size(), dialect, options)) {
      result.translation.sql = script_text(*statements, dialect);
      result.translation.statements = *std::move(statements);
      result.signature = std::move(signature);
    }
  } catch (const Error& error) {
    result.translation.diagnostics.add(error.diagnostic());
  }
  return result;
}

}  // namespace adql
