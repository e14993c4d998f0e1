#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "runtime/tables/common/masks.h"
#include "schema/catalog.h"

namespace adql {

/// The YAML that describes an ECSV table. astropy puts the same in the FITS files that it writes.
struct EcsvHeader {
  std::vector<Column> columns;
  std::vector<std::size_t> unsigned_longs;  ///< The places of the columns of uint64.
  std::vector<Mask> masks;
  char delimiter = ' ';
};

/// Throws Error, which names `file`, if the YAML is not understood.
EcsvHeader parse_ecsv_header(const std::string& yaml, const std::string& file);
/// As comments, for rows that commas delimit.
std::string spell_ecsv_header(const Table& table);

}  // namespace adql
