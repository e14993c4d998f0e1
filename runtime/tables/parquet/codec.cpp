#include "runtime/tables/parquet/codec.h"

#include "runtime/tables/parquet/array_text.h"

namespace adql::parquet {

Codec& Codec::instance() {
  // It is never destroyed: closing a DuckDB uses thread-local data, which is gone by then.
  static auto* const codec = new Codec;
  return *codec;
}

Codec::Codec()
    : database_("", {{"threads", "1"}, {"temp_directory", ""}}),
      first_connection_(database_),
      batch_tables_(first_connection_) {
  duck::add_functions(first_connection_, {array_text_function()});
}

}  // namespace adql::parquet
