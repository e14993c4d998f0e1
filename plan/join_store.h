#pragma once

#include <string>
#include <string_view>

namespace adql {

/// The archive by which the ADQL of a crossmatch's step names the store's tables.
constexpr std::string_view store_archive = "join_store";

/// The table that holds the join index of a joined table.
inline std::string index_name(const std::string& table) {
  return table + "_index";
}

}  // namespace adql
