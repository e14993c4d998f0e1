// translate_loop ROUNDS: translates the queries on standard input, each ended by a NUL. For each
// round it prints the seconds taken and the length of each query's SQL, which is 0 if refused.

#include <chrono>
#include <iostream>

#include "adql/dialects/translate.h"

int main(int count, char** words) {
  std::vector<std::string> queries;
  for (std::string query; std::getline(std::cin, query, '\0');) queries.push_back(query);
  const adql::Dialect& postgres = adql::find_dialect("postgres");
  std::vector<std::size_t> lengths(queries.size());
  for (int rounds = count > 1 ? std::stoi(words[1]) : 1; rounds > 0; --rounds) {
    const auto start = std::chrono::steady_clock::now();
    for (std::size_t i = 0; i < queries.size(); ++i) {
      lengths[i] = adql::translate(queries[i], postgres).sql.size();
    }
    std::cout << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    for (const std::size_t length : lengths) std::cout << ' ' << length;
    std::cout << '\n';
  }
}
