#pragma once

#include <set>
#include <string>

#include "adql/schema/catalog.h"

namespace adql {

using UcdWords = std::set<std::string>;

/// The words of a column's UCD, in lower case. Those of UCD1 that concern positions are given as
/// UCD1+ has them.
UcdWords ucd_words_of(const Column& column);

}  // namespace adql
