#pragma once

#include <functional>
#include <string>
#include <vector>

#include "compiler/bound/tree.h"

// The two tables of a crossmatch: their names, columns and keys.

namespace adql::tiles {

/// Runs a query across the archives, and gives its rows. Throws Error.
using RunQuery = std::function<std::vector<Row>(const std::string& adql)>;

/// The query in ADQL, naming each table with its archive so that it can be planned.
std::string federated_adql(const bound::Program& program, bound::Query query);

/// A column of a table in FROM. If the query did not use it, `table` becomes a copy that has it.
bound::ExprPtr column_of(bound::Program& program, bound::RelationPtr& table, const Column& column);

/// The column that identifies a table's rows: `given`, or else the one that metadata suggests.
/// Throws Error if there is none.
const Column& find_key(const bound::Relation& table, const std::string& given);
/// Throws Error if that column has a NULL or a repeat.
void check_key(const bound::Relation& table, const Column& key, const RunQuery& run_query);
/// The same for a table as ADQL names it. Gives what is wrong, if anything.
std::string find_key_fault(const std::string& table, const std::string& key,
                           const RunQuery& run_query);

/// The table's name in ADQL, with its archive.
std::string federated_name(const Table& table);

}  // namespace adql::tiles
