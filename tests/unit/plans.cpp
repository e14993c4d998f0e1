#include <catch2/catch.hpp>

#include "adql/plan/exec_plan.h"
#include "adql/plan/planner.h"
#include "schema/tableset.h"

using namespace adql;

namespace {

Federation one_database(Catalog catalog) {
  Federation federation;
  add_replica(federation, "", "postgresql://sky.invalid/sky").catalog = std::move(catalog);
  return federation;
}

}  // namespace

TEST_CASE("A plan for one database needs no schema until it is saved") {
  const char* query = "SELECT t.*, f(x) FROM t WHERE DISTANCE(ra, dec, 1, 2) < 3";
  const Planning planning = plan(query, one_database({}));
  REQUIRE(planning.ok());
  CHECK(planning.plan.sql.query == translate(query, find_dialect("postgres")).statements.query);
  CHECK_THROWS_WITH(plan_to_xml(planning.plan), Catch::Contains("the columns of t"));
}

TEST_CASE("A fresh plan runs the SQL that was emitted, and a loaded one only its ADQL") {
  const Federation federation = one_database(read_tableset_file("examples/tables.xml"));
  ExecPlan fresh = plan("SELECT id FROM optical", federation).plan;
  const std::string emitted = fresh.sql.query;
  CHECK(fresh.adql.empty());
  CHECK(with_adql(fresh).adql == "SELECT optical.id\nFROM optical");

  fresh.sql.query = "SELECT 1";
  CHECK(statements_to_run(fresh).query == "SELECT 1");
  CHECK(statements_to_run(parse_plan(plan_to_xml(fresh), "plan")).query == emitted);
  fresh.adql = "SELECT TOP 2 id FROM optical";
  CHECK(statements_to_run(fresh).query == emitted + "\nLIMIT 2");
}
