#pragma once

#include <cstddef>

/// What a query may not exceed. Together these keep every stage within 512 KB of stack.
namespace adql::limits {

constexpr std::size_t query_bytes = std::size_t{16} << 20U;
constexpr std::size_t query_tokens = 500'000;
constexpr std::size_t bracket_depth = 100;
/// Chains of AND, OR or one set operator, and IN lists, are one level however long they are.
constexpr std::size_t tree_depth = 220;
/// In an XML or JSON query: all of the characters < = { [ and the commas.
constexpr std::size_t document_marks = 600'000;

}  // namespace adql::limits
