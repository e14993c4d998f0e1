#pragma once

#include "runtime/duck/functions.h"

namespace adql::parquet {

/// adql_array(x) gives a list or a blob as the text that we hold an array in: numbers separated by
/// blanks, or JSON for a list of texts.
duck::Function array_text_function();

}  // namespace adql::parquet
