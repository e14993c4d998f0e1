// The entry points of libFuzzer, which leaves --target=NAME to us.

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <span>

#include "adql/base/diagnostic.h"
#include "tests/fuzz/targets.h"

namespace {

using namespace adql::fuzz;

struct Target {
  std::string_view option;
  decltype(&try_query) run;
  decltype(&graft_node) graft;
};

constexpr Target targets[] = {{"--target=adql", try_query, graft_node},
                              {"--target=region", try_region, graft_words},
                              {"--target=tree", try_tree_document, graft_element},
                              {"--target=plan", try_plan_document, graft_element},
                              {"--target=table", try_table, graft_element},
                              {"--target=moc", try_moc_file, graft_words},
                              {"--target=hats", try_catalogue, graft_words}};
const Target* chosen = nullptr;

std::string_view as_text(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  for (const char* argument : std::span(*arguments, static_cast<std::size_t>(*count))) {
    for (const Target& target : targets) {
      if (target.option == argument) chosen = &target;
    }
  }
  if (chosen != nullptr) return 0;
  std::fputs("give --target=adql, region, tree, plan, table, moc or hats\n", stderr);
  std::_Exit(2);
}

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    chosen->run(as_text(data, size));
  } catch (const adql::Error&) {
    // A refusal is a right answer.
  }
  return 0;
}

// Beside a mutator of our own, even one that adds nothing, libFuzzer grafts half of the time.
std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room,
                                    unsigned /*seed*/) {
  return LLVMFuzzerMutate(data, size, room);
}

std::size_t LLVMFuzzerCustomCrossOver(const std::uint8_t* data, std::size_t size,
                                      const std::uint8_t* donor, std::size_t donor_size,
                                      std::uint8_t* out, std::size_t room, unsigned seed) {
  Random random(seed);
  return chosen->graft(as_text(data, size), as_text(donor, donor_size), random)
      .copy(reinterpret_cast<char*>(out), room);
}
}
// NOLINTEND(readability-identifier-naming)
