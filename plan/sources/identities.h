#pragma once

#include <string>

#include "compiler/syntax/node.h"
#include "plan/federation.h"

// Two settings say which data a table is, and not how to match it: "identifier" and "release".

namespace adql {

bool is_identity(const TableSetting& setting);

/// A name for the table's contents, which changes whenever they do; empty if none is given.
std::string release_of(const Federation& federation, const Table& table);

/// `script`, with each table that is named by its IVOA identifier named as Archive:table.
Node with_table_names(Node script, const Federation& federation);

}  // namespace adql
