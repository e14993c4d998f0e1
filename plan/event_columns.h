#pragma once

#include <string_view>

namespace adql {

/// True for the columns that `watch` adds to a table of events, beside those of its query.
inline bool is_event_column(std::string_view name) {
  return name == "watch_row" || name == "watch_sequence" || name == "watch_source" ||
         name == "watch_name";
}

}  // namespace adql
