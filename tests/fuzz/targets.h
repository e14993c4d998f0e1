#pragma once

#include <random>
#include <string>
#include <string_view>

// A target may throw Error. Any other exception is a finding, and so is a broken promise.
// No target opens a path or a URL that its input names.

namespace adql::fuzz {

void try_query(std::string_view text);
void try_region(std::string_view text);
void try_tree_document(std::string_view text);
void try_plan_document(std::string_view text);
void try_table(std::string_view bytes);
void try_moc_file(std::string_view bytes);
/// A catalogue's properties, a form feed, and its list of partitions.
void try_catalogue(std::string_view text);

// These put a part of `donor` into `text`. Changing bytes alone seldom gets past a parser.
using Random = std::minstd_rand;
std::string graft_node(std::string_view text, std::string_view donor, Random& random);
std::string graft_words(std::string_view text, std::string_view donor, Random& random);
/// An indented element, or else the value of an attribute or a field.
std::string graft_element(std::string_view text, std::string_view donor, Random& random);

}  // namespace adql::fuzz
