// The validator is what the other tests trust, so it must be seen to fail.

#include <catch2/catch.hpp>

#include "adql/compiler/compile.h"
#include "compiler/bound/build.h"
#include "compiler/bound/validate.h"

namespace {

namespace bound = adql::bound;

std::string fault_after(const std::function<void(bound::Program&, bound::Query&)>& damage) {
  const adql::CompileOptions options;
  adql::Context context{options};
  bound::Program program = *bind(*adql::parse("SELECT a FROM t WHERE b > 1").tree, context);
  bound::Query query = *program.result;
  damage(program, query);
  program.result = make(std::move(query));
  return find_fault(program);
}

}  // namespace

TEST_CASE("the validator passes a sound tree") {
  CHECK(fault_after([](auto& /*program*/, auto& /*query*/) {}).empty());
}

TEST_CASE("the validator finds a column that no table gives") {
  CHECK(fault_after([](bound::Program& program, bound::Query& query) {
          query.items[0].expr = column(program, program.add_column("lost", adql::Type::Double));
        }) == "the column lost is out of scope");
}

TEST_CASE("the validator finds a value of the wrong type") {
  CHECK(fault_after([](auto& /*program*/, bound::Query& query) {
          query.where = bound::integer(1);
        }) == "a value stands where a condition belongs");
  CHECK(fault_after([](auto& /*program*/, bound::Query& query) {
          query.items[0].expr =
              operation(bound::Op::Negate, adql::Type::Double, {bound::text("a")});
        }) == "arithmetic is done on what is no number");
}

TEST_CASE("the validator finds an operator that lacks an operand") {
  CHECK(fault_after([](auto& /*program*/, bound::Query& query) {
          query.where = operation(bound::Op::Less, adql::Type::Condition, {bound::integer(1)});
        }) == "an expression has the wrong number of operands");
}
