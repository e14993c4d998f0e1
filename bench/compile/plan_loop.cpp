// plan_loop FEDERATION ROUNDS: plans the queries on standard input, each ended by a NUL. For each
// round it prints the seconds taken and the steps in each query's plan, which is 0 if refused.

#include <chrono>
#include <iostream>

#include "adql/plan/planner.h"

namespace {

std::size_t count_steps(const adql::ExecPlan& plan) {
  std::size_t steps = 1;
  for (const adql::ExecPlan& child : plan.children) steps += count_steps(child);
  return steps;
}

}  // namespace

int main(int count, char** words) {
  if (count != 3) return 2;
  std::vector<std::string> queries;
  for (std::string query; std::getline(std::cin, query, '\0');) queries.push_back(query);
  const adql::Federation federation = adql::read_federation_file(words[1]);
  std::vector<std::size_t> steps(queries.size());
  for (int rounds = std::stoi(words[2]); rounds > 0; --rounds) {
    const auto start = std::chrono::steady_clock::now();
    for (std::size_t i = 0; i < queries.size(); ++i) {
      const adql::Planning planning = adql::plan(queries[i], federation);
      steps[i] = planning.ok() ? count_steps(planning.plan) : 0;
    }
    std::cout << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    for (const std::size_t each : steps) std::cout << ' ' << each;
    std::cout << '\n';
  }
}
