#pragma once

#include <string_view>

#include "runtime/tables/text/records.h"

namespace adql::text_table {

/// What VizieR and SkyServer say in comments, where a VOTable would have elements.
struct ServiceNotes {
  bool has_new_table = false;
  bool is_marked_overflow = false;

  /// Throws Error if the comment says that the query failed.
  void read(std::string_view comment, const RecordReader& reader);
};

}  // namespace adql::text_table
