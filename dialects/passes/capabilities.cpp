#include "dialects/capabilities.h"

#include <algorithm>
#include <array>

#include "dialects/passes/passes.h"

namespace adql {

bool is_refusal(const Error& error) {
  // The sizes count too, since the query is larger in some dialects than in others.
  constexpr std::array refusals{"cannot-express"_code,  "stored-shape"_code,
                                "query-too-deep"_code,  "query-too-large"_code,
                                "sql-too-large"_code,   "shape-too-complex"_code,
                                "correlated-match"_code};
  return std::ranges::count(refusals, error.diagnostic().code, &Code::name) > 0;
}

bool can_express(bound::Program program, const Dialect& dialect, Context& context) {
  try {
    rewrite_for_dialect(program, dialect, context);
    return true;
  } catch (const Error& error) {
    if (!is_refusal(error)) throw;
    return false;
  }
}

}  // namespace adql
