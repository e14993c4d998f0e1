#include "compiler/syntax/parser/mismatch.h"

#include "base/text.h"

namespace adql::parser {

void report_mismatches(Tokens tokens, const Mismatch& first, Goal /*goal*/,
                       Diagnostics& diagnostics) {
  diagnostics.error("syntax-error"_code, tokens[first.token].range,
                    "expected " + join(first.expected, " "));
}

}  // namespace adql::parser
