#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "adql/compiler/syntax/parse.h"

// Building and changing syntax trees. Everything here throws Error on bad input.

namespace adql {

/// A name, quoted only if it has to be.
Node make_name(std::string_view name);

/// What a `?` stands for: a number, text (which stays text), a node, or a list of these.
class Argument {
 public:
  template <std::integral Integer>
  Argument(Integer value) : adql_(std::to_string(+value)) {}
  Argument(double value);
  Argument(std::string_view text);
  Argument(const char* text) : Argument(std::string_view(text)) {}
  Argument(const std::string& text) : Argument(std::string_view(text)) {}
  Argument(const Node& node);
  template <typename Item>
  Argument(const std::vector<Item>& list) {
    for (const Item& item : list) adql_ += (adql_.empty() ? "" : ", ") + Argument(item).adql();
  }

  const std::string& adql() const { return adql_; }

 private:
  std::string adql_;
};

/// make_query("SELECT * FROM ? WHERE name = ?", {make_name(table), name}) gives a Kind::Script.
Node make_query(std::string_view pattern, const std::vector<Argument>& arguments = {});
Node make_expression(std::string_view pattern, const std::vector<Argument>& arguments = {});

/// Caps the rows of a Select, a Query, or a Script's result. A lower TOP or LIMIT stays.
void limit_rows(Node& query, std::uint64_t rows);

/// Adds a condition to the WHERE of a Select, to hold whatever ORs are there already.
void add_condition(Node& select, Node condition);

/// Hides the rows that fail `condition` wherever a table of this name is read, in any schema and
/// letter case, under any alias and on either side of an outer join. The condition names the
/// table's columns with no qualifier. Throws Error if the script gives a WITH query or a
/// temporary table the name of a table that the condition reads.
void restrict_table(Node& script, std::string_view table, const Node& condition);

}  // namespace adql
