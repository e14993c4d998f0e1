#pragma once

#include <string>
#include <vector>

#include "adql/compiler/compile.h"
#include "compiler/sky/bounds.h"

// The pieces of a FROM clause while its joins are being planned.

namespace adql::sky {

struct Part;

/// With fewer rows than this on a side, any search that avoids all pairs will do.
constexpr double many_rows = 1e5;

/// One SELECT.
struct Block {
  Program& program;
  const Target& target;
  Context& context;
  const Block* outer = nullptr;

  ColumnSet provided;  ///< By its FROM clause.
  ColumnSet used;      ///< These must stay in sight when a table is put into a subquery.
  Exprs sky_calls;
  /// With no schema, it leaves the engine to find out which table has some column.
  bool finds_by_name = false;
  bool is_limited = false;
  /// It joins two tables, and has no subquery and no outer reference.
  bool is_one_join = false;
  /// The engine runs it again for each outer row, and builds no index or hash table for it.
  bool runs_per_row = false;
  /// The parts that the subquery now being planned may refer to.
  std::vector<Part*> in_scope;
};

/// Some of a block's tables, joined.
struct Part {
  Block* block = nullptr;
  RelationPtr relation;
  Exprs filters;    ///< Conditions that are yet to be applied to its rows.
  double rows = 0;  ///< A guess, with the filters applied.
  /// Its rows are looked up by the position of an outer query's row.
  bool is_tied = false;

  ColumnSet columns() const;
  /// Those that the block uses.
  ColumnIds used_columns() const;
  /// The tables' names, for an explanation.
  std::string name() const;
};

Part make_part(Block& block, RelationPtr relation, Exprs filters);
/// The bounds between the two parts, each with the driving side's place first.
std::vector<DistanceBound> bounds_onto(const Exprs& conditions, const Part& driving,
                                       const Part& found);
/// An inner join whose left side drives.
RelationPtr driven_join(RelationPtr left, RelationPtr right, ExprPtr on);

/// A subquery can pass on all the columns that are needed, and has no outer references.
bool can_enclose(const Part& part);
/// Takes the filters that can go into a subquery with the part.
Exprs take_own_filters(Part& part);
/// Puts the part into a subquery with its own filters.
void enclose_part(Part& part, const ColumnIds& more_columns = {}, bool is_barrier = false);
/// Makes the part a table or a reference, so that reading it again is cheap and gives the same
/// rows. Gives false if it cannot.
bool share(Part& part);
/// Replaces a subquery by a temporary table that has an index on `key`, unless that is empty.
RelationPtr stored_table(Program& program, const RelationPtr& subquery, const ColumnIds& key);

/// A query for `items` on each row of the part, and perhaps on more rows. It may share() some of
/// the part. Gives nothing if the rows cannot be read twice.
std::optional<Query> read_again(Part& part, const Items& items);

RelationPtr constant_table(Program& program, std::string alias,
                           const std::vector<std::string>& names, const pool::vector<Exprs>& rows);

}  // namespace adql::sky
