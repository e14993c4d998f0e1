// limited_postgres DIALECT TABLESET < queries > scripts
//
// Translates for PostgreSQL as if it lacked all that DIALECT lacks, so that the rewrites for an
// engine that we cannot run are tried on one that we can. Each query and each script ends with a
// zero byte. In place of a script that cannot be written stands "error: CODE".

#include <algorithm>
#include <iostream>
#include <string>

#include "adql/dialects/translate.h"
#include "compiler/functions/function_id.h"
#include "schema/tableset.h"

namespace {

adql::Dialect postgres_limited_as(const adql::Dialect& other) {
  adql::Dialect d = adql::find_dialect("postgres");
  d.target = other.target;
  d.nulls_clause = other.nulls_clause;
  d.cross_join = other.cross_join;
  d.full_joins = std::min(d.full_joins, other.full_joins);
  d.set_operations = other.set_operations;
  d.case_depth = other.case_depth;
  d.while_loops = other.while_loops;
  using adql::Dialect;
  for (const auto capability :
       {&Dialect::natural_joins, &Dialect::with, &Dialect::offset, &Dialect::nested_limits,
        &Dialect::bracketed_operands, &Dialect::union_in_subquery,
        &Dialect::correlated_derived_tables, &Dialect::subqueries_in_order_by,
        &Dialect::subqueries_in_aggregates, &Dialect::outer_columns_in_groups,
        &Dialect::random_in_any_clause, &Dialect::barrier_holds_random, &Dialect::with_holds_rows,
        &Dialect::concat_skips_nulls, &Dialect::exact_sliding_sums}) {
    d.*capability = other.*capability;
  }
  if (other.barrier.empty()) d.barrier = "";
  // Like an identity column, a sequence numbers the rows after they are sorted.
  d.create_temporary =
      "DROP SEQUENCE IF EXISTS counter; CREATE TEMPORARY SEQUENCE counter; " + d.create_temporary;
  d.define({{"row counter", "NEXTVAL('counter')"},
            {"greatest", ""},
            {"least", ""},
            {"condition to integer", ""}});
  if (!other.has("stddev")) d.define({{"stddev", ""}, {"variance", ""}});
  return d;
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 3) return 2;
  const adql::Dialect dialect = postgres_limited_as(adql::find_dialect(arguments[1]));
  const adql::CompileOptions options{.catalog = adql::read_tableset_file(arguments[2])};
  for (std::string query; std::getline(std::cin, query, '\0');) {
    const adql::Translation translation = adql::translate(query, dialect, options);
    const adql::Diagnostics& problems = translation.diagnostics;
    if (translation.ok()) {
      const adql::Statements& statements = translation.statements;
      for (const std::string& statement : statements.setup) std::cout << statement << ";\n";
      std::cout << statements.query << '\0';
    } else {
      std::cout << "error: " << problems[problems.size() - 1].code << '\0';
    }
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
