#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "adql/schema/catalog.h"
#include "runtime/tables/common/masks.h"

namespace adql {

/// The array_type of a text column whose cells are JSON, as an array of strings is.
constexpr const char* json_text = "json";

/// The YAML that describes an ECSV table. astropy puts the same in the FITS files that it writes.
struct EcsvHeader {
  std::vector<Column> columns;
  std::vector<std::size_t> unsigned_longs;  ///< The places of the columns of uint64.
  std::vector<Mask> masks;
  char delimiter = ' ';
  /// Gaia's files have `null` for a missing value, even among text. astropy's and ours never do.
  bool may_have_null_word = false;
};

/// Throws Error, which names `file`, if the YAML is not understood.
EcsvHeader parse_ecsv_header(const std::string& yaml, const std::string& file);
/// The axes of a column's arrays, slowest first; one of length 0 if their length varies. None if
/// the cells are not arrays of numbers.
std::vector<std::size_t> ecsv_axes(const Column& column);
/// For rows that commas delimit.
std::string spell_ecsv_yaml(const Table& table);

}  // namespace adql
