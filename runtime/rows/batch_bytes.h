#pragma once

#include <memory>
#include <string>

#include "adql/runtime/rows/rows.h"

// A batch as bytes, for this process to read back. It is no format to store.

namespace adql {

std::string batch_to_bytes(const Batch& batch);
/// The batch points into the bytes.
Batch batch_from_bytes(const std::shared_ptr<const std::string>& bytes);

}  // namespace adql
