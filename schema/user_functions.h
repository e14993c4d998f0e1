#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "schema/catalog.h"

namespace adql {

/// Reads TAPRegExt's form, "name(x REAL, y REAL) -> REAL". A type that ADQL lacks is Unknown, and
/// an array is Opaque. Throws Error.
UserFunction parse_signature(std::string_view signature);
std::string signature_of(const UserFunction& function);

/// Reads signatures, each followed by indented "dialect: SQL" lines. Throws Error.
std::vector<UserFunction> parse_function_file(std::string_view text, const std::string& file);
std::vector<UserFunction> read_function_file(const std::string& path);
std::string write_function_file(const std::vector<UserFunction>& functions);

/// Reads "name(ra, dec, angle) = SHAPE". Throws Error.
Footprint parse_footprint(std::string_view definition);
std::string definition_of(const Footprint& footprint);

}  // namespace adql
