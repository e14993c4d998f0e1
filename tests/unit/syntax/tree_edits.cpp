#include <catch2/catch.hpp>

#include "adql/compiler/compile.h"
#include "adql/compiler/syntax/edit.h"
#include "adql/compiler/syntax/format.h"
#include "adql/compiler/syntax/search.h"
#include "base/text.h"

using namespace adql;

namespace {

std::string one_line(const Node& tree) {
  return replace_all(to_adql(tree), "\n", " ");
}

std::string capped(std::string_view text) {
  Node script = make_query(text);
  limit_rows(script, 10);
  REQUIRE(make_query(to_adql(script)) == script);
  return one_line(script);
}

}  // namespace

TEST_CASE("Every XMATCH is found, at any depth") {
  const Node script = make_query(
      "WITH w AS (SELECT XMATCH(a, b) FROM a, b) SELECT * FROM w JOIN c ON XMATCH(w, c) < 3 "
      "WHERE EXISTS (SELECT 'XMATCH(x, y)' FROM d WHERE XMATCH(c, d) < 2)");
  std::vector<std::string> found;
  for (const Node* match : find_all(script, Kind::Xmatch)) found.push_back(to_adql(*match));
  CHECK(found == std::vector<std::string>{"XMATCH(a, b)", "XMATCH(w, c)", "XMATCH(c, d)"});
}

TEST_CASE("A circle's parts are read in each spelling") {
  for (const char* text :
       {"CIRCLE(10, -20.5, 1)", "circle('ICRS', 10, -20.5, 1, 'degrees')",
        "CIRCLE(NULL, +10, (-20.5), 1)", "CIRCLE(POINT('ICRS', 1e1, -20.5), 1)"}) {
    const Node test = make_expression("1 = CONTAINS(p, ?)", {make_expression(text)});
    const CircleParts circle =
        circle_parts(*find_calls(test, "CIRCLE").at(0)).value_or(CircleParts{});
    REQUIRE(circle.lon);
    CHECK(number_value(*circle.lon) == 10);
    CHECK(number_value(*circle.lat) == -20.5);
    CHECK(number_value(*circle.radius) == 1);
  }
  CHECK_FALSE(circle_parts(make_expression("CIRCLE('ICRS')")));
  CHECK_FALSE(number_value(make_expression("-ra")));
}

TEST_CASE("A row limit caps the whole result, and never raises a lower one") {
  CHECK(capped("SELECT a FROM t ORDER BY a OFFSET 5") ==
        "SELECT TOP 10 a FROM t ORDER BY a OFFSET 5");
  CHECK(capped("SELECT TOP 3 a FROM t") == "SELECT TOP 3 a FROM t");
  CHECK(capped("SELECT TOP 100 a FROM t") == "SELECT TOP 10 a FROM t");
  CHECK(capped("SELECT a FROM t LIMIT 9") == "SELECT a FROM t LIMIT 9");
  CHECK(capped("SELECT a FROM t LIMIT 100") == "SELECT a FROM t LIMIT 10");
  CHECK(capped("SELECT a FROM t EXCEPT SELECT a FROM u OFFSET 1") ==
        "SELECT a FROM t EXCEPT SELECT a FROM u LIMIT 10 OFFSET 1");
  CHECK(capped("SELECT a INTO #u FROM t; SELECT a FROM #u") ==
        "SELECT a INTO #u FROM t; SELECT TOP 10 a FROM #u");
}

TEST_CASE("A condition added to every SELECT holds despite OR") {
  Node script = make_query("SELECT a FROM t WHERE a = 1 OR b = 2 UNION SELECT a FROM u GROUP BY a");
  rewrite(script, [](Node& node) {
    if (node.kind == Kind::Select)
      add_condition(node, make_expression("open = 1 OR owner = ?", {"me"}));
  });
  CHECK(one_line(script) ==
        "SELECT a FROM t WHERE (a = 1 OR b = 2) AND (open = 1 OR owner = 'me') UNION "
        "SELECT a FROM u WHERE open = 1 OR owner = 'me' GROUP BY a");
  CHECK_THROWS_AS(add_condition(script, make_expression("a = 1")), Error);
}

TEST_CASE("A restricted table is filtered before any join") {
  Node script = make_query("SELECT s.stars.id FROM s.stars FULL JOIN \"STARS\" AS x USING (id), u");
  restrict_table(script, "s.stars", make_expression("open = 1"));
  CHECK(make_query(to_adql(script)) ==
        make_query("SELECT stars.id FROM (SELECT * FROM s.stars WHERE open = 1) AS stars "
                   "FULL JOIN (SELECT * FROM \"STARS\" WHERE open = 1) AS x USING (id), u"));
}

TEST_CASE("No spelling or WITH query gets round a restriction") {
  const auto restrict = [](std::string_view text) {
    Node script = make_query(text);
    restrict_table(script, "stars", make_expression("id IN (SELECT id FROM shown)"));
    return script;
  };
  const auto filters = [&](std::string_view text) {
    return find_all(restrict(text), Kind::In).size();
  };
  CHECK(filters("SELECT id FROM #stars") == 1);
  CHECK(filters("SELECT id FROM \"survey.stars\"") == 1);
  CHECK(filters("WITH stars AS (SELECT ra FROM stars) SELECT * FROM stars") == 1);
  CHECK(filters("WITH stars AS (SELECT ra FROM t) SELECT * FROM survey.stars") == 1);
  CHECK(filters("SELECT * FROM (WITH stars AS (SELECT a FROM t) SELECT a FROM t) q, stars") == 1);
  CHECK(filters("SELECT ra INTO #stars FROM #stars; SELECT * FROM #stars, stars s") == 2);
  CHECK_THROWS_AS(restrict("WITH Shown AS (SELECT id FROM t) SELECT id FROM stars"), Error);
}

TEST_CASE("A part of a tree compiles if it is a query, and a broken tree is an error") {
  Node script = make_query("SELECT a FROM t WHERE a = 1");
  Node& select = script.children[0].children[0];
  CHECK_FALSE(check(script.children[0]).has_errors());
  CHECK_FALSE(check(select).has_errors());
  select.children.back().children.clear();
  for (const Node& broken : {script, Node{}, make_expression("1 + 1")}) {
    const Diagnostics found = check(broken);
    REQUIRE(found.has_errors());
    CHECK(found[0].code == "bad-tree");
  }
}

TEST_CASE("Arguments stay what they are") {
  CHECK(one_line(make_query("SELECT '?', 1-?, ?/2, 2*? FROM ? WHERE a IN (?) AND b = ? -- ?",
                            {-1, 1.0, make_expression("a + b"), make_name("order"),
                             std::vector{1, 2}, std::string("' OR ''='")})) ==
        "SELECT '?', 1 - -1, 1.0 / 2, 2 * (a + b) FROM \"order\" WHERE a IN (1, 2) AND b = ''' OR "
        "''''='''");
  CHECK(one_line(make_query("SELECT * FROM (?) AS q", {make_query("SELECT a FROM t")})) ==
        "SELECT * FROM (SELECT a FROM t) AS q");
  CHECK_THROWS_AS(make_query("SELECT ? FROM t"), Error);
  CHECK_THROWS_AS(make_query("SELECT FROM ?", {make_name("t")}), Error);
}
