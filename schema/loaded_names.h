#pragma once

#include <string>

#include "adql/schema/catalog.h"

namespace adql {

/// What the engine calls a table's column. In a temporary table it has another name if some engine
/// would refuse its own, or take it for an earlier one, as most take `B` for `b`.
std::string loaded_column_name(const Table& table, const std::string& name);

/// A temporary table has no schema in the engine, so the one that it was given joins its name.
std::string loaded_table_name(const Table& table);

/// The table with those names.
Table as_loaded(const Table& table);

}  // namespace adql
