#pragma once

#include <string>

#include "adql/schema/catalog.h"
#include "runtime/engines/odbc/handles.h"

// SQL Server and Sybase keep their catalogues in different tables, but ODBC asks both alike.

namespace adql::odbc {

/// The tables and views of the current database, with only their names.
Catalog list_tsql_tables(const NewStatement& new_statement, const std::string& default_schema);
/// Adds its columns, its indexes and its size.
void describe_tsql_table(const NewStatement& new_statement, Table& table);

}  // namespace adql::odbc
