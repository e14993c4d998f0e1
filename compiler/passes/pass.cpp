#include "compiler/passes/pass.h"

#include <fmt/core.h>

#include <cstdlib>
#include <stdexcept>

#include "compiler/bound/tree.h"
#include "compiler/bound/validate.h"

namespace adql {

bound::Contents contents_of(const bound::Program& program) {
  bound::Contents contents = program.result->contents;
  for (const bound::Definition& definition : program.definitions) {
    contents |= definition.query->contents | bound::holds::derived_tables;
  }
  return contents;
}

void validate_after(std::string_view pass, const bound::Program& program, bound::Contents removed) {
  static const bool wanted = std::getenv("ADQLC_VALIDATE") != nullptr;
  if (!wanted) return;
  const std::string fault = (contents_of(program) & removed) != 0
                                ? "some of what it removes is still there"
                                : bound::find_fault(program);
  if (!fault.empty()) throw std::logic_error(fmt::format("after the pass {}, {}", pass, fault));
}

}  // namespace adql
