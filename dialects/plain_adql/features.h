#pragma once

#include <string>
#include <string_view>
#include <vector>

// What a TAP service can do is a list of words in Catalog::extensions. A word such as "union" names
// something optional that it has. One such as "no-distance" names something usual that it lacks.
// docs/archives.md lists them.

namespace adql {

using Features = std::vector<std::string>;

/// The word is in the list.
bool declares(const Features& features, std::string_view word);
/// They are the same word; or `general` is "geometry" or "subquery", and `word` is a kind of that.
bool includes_word(std::string_view general, std::string_view word);
/// The list has "no-" before a word that covers this one, and does not have this one.
bool lacks(const Features& features, std::string_view word);
/// For an optional feature. A service that names no version of ADQL is taken to have all of 2.1.
bool offers(const Features& features, std::string_view word);
/// It takes CONTAINS of a POINT in a CIRCLE.
bool has_cones(const Features& features);
/// In degrees. Many services use Q3C, which loses rows of cones much wider than 10.
double widest_cone(const Features& features);

/// The standard's functions of geometry, in lower case.
const std::vector<std::string>& geometry_words();

}  // namespace adql
