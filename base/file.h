#pragma once

#include <string>

namespace adql {

/// All the bytes of a small input file, such as a schema or a plan. Throws Error.
std::string read_file(const std::string& path);

}  // namespace adql
