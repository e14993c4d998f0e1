#include "runtime/tables/text/service_notes.h"

#include <fmt/core.h>

#include "adql/base/diagnostic.h"
#include "base/text.h"
#include "runtime/tables/common/cells.h"

namespace adql::text_table {

void ServiceNotes::read(std::string_view comment, const RecordReader& reader) {
  has_new_table |= comment.starts_with("#Table\t") ||
                   (comment.starts_with("#Table") && parse_integer(trim(comment.substr(6))));
  if (!comment.starts_with("#INFO\t")) return;
  const std::string_view info = trim(comment.substr(6));
  is_marked_overflow |=
      info.starts_with("QUERY_STATUS=OVERFLOW") || info.starts_with("Warning=truncated");
  if (info.starts_with("Error=") || info.starts_with("QUERY_STATUS=ERROR")) {
    throw Error::in_file("error-votable"_code, reader.name(), reader.line(),
                         fmt::format("the table reports an error: {}", quote_cell(info, 500)));
  }
}

}  // namespace adql::text_table
