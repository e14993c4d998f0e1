#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "adql/base/diagnostic.h"
#include "adql/schema/metadata.h"

// What a user says about a table, by its name, over what its metadata says.

namespace adql {

/// The table that an option names as `table` or `schema.table`. A dot inside double quotes is part
/// of the name. Throws Error.
Table table_named(const std::string& text);
/// Whether `text`, read in that way, is this table's whole name.
bool has_full_name(const Table& table, const std::string& text);

/// The error for a name such as `Gaya:source`, where `archives` are the names that would do.
Error unknown_archive(const std::string& name, std::vector<std::string> archives,
                      SourceRange range = {});
/// Throws that unless a table of the catalog is in the archive.
void require_archive(const Catalog& catalog, const std::string& name, SourceRange range = {});

/// `name` may have a schema or an archive before it.
bool is_called(const Table& table, std::string_view name);
/// Throws Error if there is none.
std::vector<std::shared_ptr<const Table>> tables_called(const Catalog& catalog,
                                                        const std::string& name);

}  // namespace adql
