#pragma once

#include <string_view>
#include <vector>

#include "adql/compiler/compile.h"
#include "compiler/bound/contents.h"

namespace adql {

/// A named step from one bound tree to the next. `translate --dump-after` shows the tree after any.
template <typename Run>
struct Pass {
  std::string_view name;
  Run* run = nullptr;
  /// It is skipped unless the program holds one of these.
  bound::Contents needs = bound::holds::anything;
  /// Its postcondition: the program holds none of these afterwards.
  bound::Contents removes = 0;
};

bound::Contents contents_of(const bound::Program& program);

/// Throws std::logic_error if the environment has ADQLC_VALIDATE, as the tests' does, and the pass
/// has left the tree unsound or has not removed what it should.
void validate_after(std::string_view pass, const bound::Program& program, bound::Contents removed);

/// Runs each pass that has something to do, by calling `run` with it.
void run_passes(const auto& passes, bound::Program& program, Context& context, auto run) {
  bound::Contents contents = contents_of(program);
  for (const auto& pass : passes) {
    if ((contents & pass.needs) != 0) {
      run(pass);
      contents = contents_of(program);
      validate_after(pass.name, program, pass.removes);
    }
    if (context.after_pass) context.after_pass(pass.name, program);
  }
}

void append_names(const auto& passes, std::vector<std::string_view>& names) {
  for (const auto& pass : passes) names.push_back(pass.name);
}

/// The passes of optimise() and of lower(), in order.
std::vector<std::string_view> optimiser_pass_names();
std::vector<std::string_view> lowering_pass_names();

}  // namespace adql
