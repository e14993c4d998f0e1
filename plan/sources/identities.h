#pragma once

#include <optional>
#include <string>

#include "adql/compiler/compile.h"
#include "adql/compiler/syntax/parse.h"
#include "adql/plan/planner.h"

// Two settings say which data a table is, and not how to match it: "identifier" and "release".

namespace adql {

bool is_identity(const TableSetting& setting);

/// A name for the table's contents, which changes whenever they do; empty if none is given.
std::string release_of(const Federation& federation, const Table& table);

/// `script`, with each table that is named by its IVOA identifier named as Archive:table.
Node with_table_names(Node script, const Federation& federation);
/// Binds that, but saves the copy of the tree where no table has an identifier. Throws Error.
std::optional<bound::Program> bind_in_federation(const Node& script, const Federation& federation,
                                                 Context& context);

}  // namespace adql
