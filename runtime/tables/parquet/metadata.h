#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "runtime/tables/common/format.h"
#include "runtime/tables/common/masks.h"

// Parquet has no place for units, UCDs or frames. VOParquet puts a VOTable with no rows among the
// file's keys and values, and astropy puts the YAML of an ECSV header there.

namespace adql::parquet {

using KeysAndValues = std::map<std::string, std::string>;

constexpr const char* votable_key = "IVOA.VOTable-Parquet.content";

/// Adds what these say to a table that has the names and types of the file's own columns. Gives
/// the columns that are only masks. What cannot be understood is an Error.
std::vector<Mask> apply_metadata(const KeysAndValues& metadata, const TableBytes& input,
                                 Table& table);

KeysAndValues metadata_of(const Table& table);

/// DuckDB cannot write `b` beside `B`, so the second is `B_1`. The metadata keeps its true name.
std::vector<std::string> stored_names(const Table& table);

/// pandas does not store an index of evenly spaced integers, but only says what they were.
struct RangeIndex {
  std::string name;
  std::int64_t start;
  std::int64_t step;
};

std::optional<RangeIndex> named_range_index(const KeysAndValues& metadata);

}  // namespace adql::parquet
