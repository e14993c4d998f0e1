#include <pthread.h>

#include <catch2/catch.hpp>
#include <functional>

#include "adql/compiler/compile.h"
#include "adql/compiler/syntax/documents.h"
#include "adql/compiler/syntax/edit.h"
#include "adql/compiler/syntax/format.h"
#include "adql/compiler/syntax/search.h"
#include "adql/plan/exec_plan.h"
#include "adql/plan/planner.h"
#include "base/text.h"
#include "plan/limits.h"
#include "schema/tableset.h"

using namespace adql;

namespace {

struct Nesting {
  std::string before, open, middle, close, after;  ///< In `open`, # is the level.
  int least = 0;                                   ///< So many levels must parse.

  std::string text(int depth) const {
    std::string text = before;
    for (int i = 0; i < depth; ++i) text += replace_all(open, "#", std::to_string(i));
    text += middle;
    for (int i = 0; i < depth; ++i) text += close;
    return text + after;
  }

  Node deepest() const {
    int depth = least;
    for (int step = 128; step > 0; step /= 2) {
      if (parse(text(depth + step)).tree) depth += step;
    }
    return parse(text(depth)).tree.value_or(Node{});
  }
};

const Nesting& any_nesting() {
  static const std::vector<Nesting> nestings{
      {"SELECT ", "(", "n", ")", " FROM a", 100},
      {"SELECT ", "SQRT(", "mag", ")", " FROM a", 100},
      {"SELECT ", "- ", "n", "", " FROM a", 200},
      {"SELECT ", "", "n", " + n", " FROM a", 1100},
      {"SELECT ", "CASE WHEN n > 1 THEN ", "n", " END", " FROM a", 50},
      {"SELECT n FROM ", "(SELECT DISTINCT n FROM ", "a", ") AS a", "", 50},
      {"SELECT n FROM a WHERE ", "n IN (SELECT n FROM a WHERE ", "n > 1", ")", "", 50},
      {"SELECT n FROM a WHERE ", "NOT (n = 1 OR ", "n = 2", ")", "", 50},
      {"SELECT 1 FROM b", " JOIN a AS t#", "", " ON 1 = 1", "", 200},
      {"SELECT n FROM a", "", "", " UNION SELECT 1 FROM a EXCEPT SELECT 2 FROM a", "", 100}};
  return nestings[GENERATE(range(std::size_t{0}, nestings.size()))];
}

#ifdef ADQL_SANITIZE
constexpr std::size_t frame_growth = 4;  // ASan pads each frame.
#else
constexpr std::size_t frame_growth = 1;
#endif

/// The caller waits, so the work may make Catch's assertions.
void on_512_kb(std::function<void()> work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, std::size_t{512} * 1024 * frame_growth);
  const auto run = [](void* given) -> void* {
    CHECK_NOTHROW((*static_cast<std::function<void()>*>(given))());
    return nullptr;
  };
  pthread_t thread{};
  REQUIRE(pthread_create(&thread, &attributes, run, &work) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

Catalog small_catalog() {
  return read_tableset_file("tests/fuzz/seeds/tables.xml");
}

}  // namespace

TEST_CASE("The deepest trees are read, written, searched and changed on a stack of 512 KB") {
  const Nesting& nesting = any_nesting();
  INFO(nesting.text(2));
  on_512_kb([&] {
    const Node tree = nesting.deepest();
    for (const std::string& text : {to_adql(tree), to_xml(tree), to_json(tree)}) {
      CHECK((parse(text).tree == tree));
    }
    CHECK(find_xpath(tree, "//table").size() == find_all(tree, Kind::Table).size());
    Node copy = parse(to_adql(tree)).tree.value_or(Node{});
    rewrite(copy, [](Node& node) { node.range = {}; });
    restrict_table(copy, "a", make_expression("n > 0"));
    CHECK((copy != tree));
  });
}

TEST_CASE("The deepest trees are compiled and planned on a stack of 512 KB") {
  const Nesting& nesting = any_nesting();
  INFO(nesting.text(2));
  on_512_kb([&] {
    const Node tree = nesting.deepest();
    const CompileOptions options{.catalog = small_catalog()};
    CHECK(translate(tree, find_dialect("sqlite"), options).ok());

    Context context{options};
    bound::Program program = bind(tree, context).value_or(bound::Program{});
    if (!program.result) throw Error(context.diagnostics[0]);
    optimise(program, context);
    CHECK(emit(program, find_dialect("sybase"), context).query.starts_with("SELECT"));

    Federation federation;
    add_replica(federation, "", "postgresql://sky.invalid/sky").catalog = options.catalog;
    const Planning planning = plan(tree, federation);
    CHECK(planning.ok());
    CHECK(plan_to_text(planning.plan).starts_with("result at local"));
  });
}

TEST_CASE("The deepest plan is read and written on a stack of 512 KB") {
  on_512_kb([] {
    ExecPlan deepest{.name = "p", .adql = "SELECT n FROM a", .metadata = small_catalog()};
    deepest.columns = {{.name = "n"}};
    for (std::size_t level = 1; level < limits::plan_depth; ++level) {
      ExecPlan parent{.name = "p", .adql = "SELECT n FROM #p", .columns = deepest.columns};
      parent.children.push_back(std::move(deepest));
      deepest = std::move(parent);
    }
    const ExecPlan read = parse_plan(plan_to_xml(deepest), "plan");
    for (const auto write : {plan_to_json, plan_to_text, plan_to_svg}) {
      CHECK((write(read) == write(deepest)));
    }
  });
}
