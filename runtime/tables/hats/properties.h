#pragma once

#include <map>
#include <optional>
#include <string>

// The files of Java properties in which a catalogue or a collection describes itself.

namespace adql::hats {

using Properties = std::map<std::string, std::string>;

/// Nothing if there is no such file. Throws Error.
std::optional<Properties> read_properties(const std::string& location);
std::string spell_properties(const Properties& properties);

}  // namespace adql::hats
