#pragma once

#include "runtime/tables/common/format.h"

namespace adql::text_table {

/// These tables give a position in parts: RAh, RAm, RAs, DE-, DEd, DEm and DEs. This adds their
/// sums, as the columns RAdeg and DEdeg, to a table that has the parts and no such columns.
std::unique_ptr<TableReader> add_position_in_degrees(std::unique_ptr<TableReader> reader);

}  // namespace adql::text_table
