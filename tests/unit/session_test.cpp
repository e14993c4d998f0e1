#include <catch2/catch.hpp>
#include <cstdint>
#include <string>
#include <vector>

#include "adql/runtime/run.h"

namespace adql {

TEST_CASE("a session runs translations and plans over an input that it opens once") {
  int openings = 0;
  const auto open = [&] {
    ++openings;
    return open_table(string_source("id,n\n1,10\n2,20\n"), "stars");
  };
  Session session({.files = {{"stars", open}}});
  const Cancellation never;
  Report report;

  const Translation translation =
      translate("SELECT SUM(id) FROM stars", session.dialect(), {.catalog = session.catalog()});
  CHECK(all_rows(*session.run(translation, never, report)).at(0) == Row{std::int64_t{3}});
  const Planning planning = session.plan("SELECT SUM(n) FROM stars");
  CHECK(all_rows(*session.run(planning.plan, never, report)).at(0) == Row{std::int64_t{30}});
  CHECK(openings == 1);
}

}  // namespace adql
