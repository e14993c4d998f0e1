#pragma once

#include <string>

#include "adql/plan/planner.h"

// A published table is one that several archives hold, whole or in part, under one name.

namespace adql::planning {

/// Adds each published table to a catalog that already has the archives' own. Throws Error.
void add_published_tables(Catalog& catalog, const Federation& federation);

/// Why a publisher's column cannot be read as the published one; empty if it can.
std::string column_conflict(const Table& table, const Column& published, const Column& own);
/// The same for what a publisher states about positions. Errors, epochs and motions matter only
/// `in_a_match`.
std::string position_conflict(const Table& published, const Table& own, bool in_a_match);

}  // namespace adql::planning
