#pragma once

#include <map>
#include <vector>

#include "plan/placement/placed_relation.h"

// Site selection: decides where each part of a query runs. A query that one site can run stays
// whole. In any other, each table is filtered where it lies, and the tables are then joined one at
// a time, at whichever site moves the fewest rows. The coordinator takes what no other site can.

namespace adql::planning {

/// Chooses a site for a query that is not correlated. What it reads from others become inputs.
Fragment place(Workspace& space, const bound::QueryPtr& query);

/// Makes a query fit to run at `site`: whatever it reads from other sites becomes an input. `outer`
/// has the rows that it is correlated with, if they are known, and they may reduce those inputs.
bound::QueryPtr ship_inputs(Workspace& space, const bound::QueryPtr& query, Site site,
                            const PlacedRelation* outer = nullptr);
/// The same for each subquery of an expression.
bound::ExprPtr ship_inputs(Workspace& space, const bound::ExprPtr& expr, Site site,
                           const PlacedRelation* outer);

using RowsBySite = std::map<Site, double>;
/// How many rows the subqueries of these expressions read at each site.
RowsBySite rows_read_by(Workspace& space, const bound::Exprs& exprs);
bool reads_another_service(Workspace& space, const bound::Exprs& exprs, Site site);
/// True if a subquery of these placed expressions takes more of a service than a lookup or one row.
bool fetches_from_a_service(const Workspace& space, const bound::Exprs& exprs);
/// The sites at which expressions might be computed for a relation's rows, the cheapest first.
std::vector<Site> sites_to_try(Workspace& space, const PlacedRelation& placed,
                               const bound::Exprs& exprs);

}  // namespace adql::planning
