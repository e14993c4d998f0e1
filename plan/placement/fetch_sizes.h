#pragma once

#include "plan/placement/conditions.h"
#include "plan/placement/workspace.h"

// How many rows a query may give. Unlike the estimates in cardinality.h, these err on the high
// side, since they decide what a service is asked for and what it is sent.

namespace adql::planning {

/// It trusts only regions, keys, joins and TOP to cut a table down. Estimate::unknown if nothing
/// does, and the table's size is not known.
double rows_at_most(const Workspace& space, const bound::QueryPtr& query);
/// The share of a table's `rows` that lie in a region.
double rows_within(const Region& region, double rows);

/// True if the input is sure to be within the service's limit on one upload, and to arrive
/// unharmed.
bool fits_one_upload(const Workspace& space, const bound::Relation& input, Site service);

}  // namespace adql::planning
