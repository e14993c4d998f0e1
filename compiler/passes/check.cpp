#include "adql/compiler/compile.h"
#include "base/stack.h"

namespace adql {

Diagnostics check(const Node& script, const CompileOptions& options) {
  if (stack_is_short()) return on_large_stack([&] { return check(script, options); });
  Context context{.options = options, .only_checking = true};
  std::optional<bound::Program> program = bind(script, context);
  if (!program) return context.diagnostics;
  try {
    optimise(*program, context);
    // What even the ablest engine cannot do is a fault of the query.
    lower(*program, {.lateral = true, .expression_indexes = true, .postgres_extensions = true},
          context);
  } catch (const Error& error) {
    const bool schema_could_help = error.diagnostic().code == "needs-schema";
    if (!schema_could_help) context.diagnostics.add(error.diagnostic());
  }
  return context.diagnostics;
}

Diagnostics check(std::string_view query, const CompileOptions& options) {
  Parsed parsed = parse(query, options.mode);
  if (parsed.tree) parsed.diagnostics.add(check(*parsed.tree, options));
  return parsed.diagnostics;
}

}  // namespace adql
