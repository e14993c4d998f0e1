#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "runtime/duck/database.h"
#include "runtime/duck/vectors.h"

// Functions in C++ that DuckDB's SQL can call.

namespace adql::duck {

/// One call, for up to 2,048 rows.
struct Call {
  std::size_t rows;
  std::vector<Vector> arguments;
  Vector result;

  bool has_null(std::size_t row) const {
    return std::ranges::any_of(arguments, [&](const Vector& one) { return one.is_null(row); });
  }
};

struct Function {
  struct Type {
    Type(duckdb_type type, bool is_list = false) : id(type), is_list(is_list) {}
    duckdb_type id;
    bool is_list;
  };

  std::string name;
  std::vector<Type> parameters;
  Type result;
  /// It is given NULLs too. It may throw Error, and many threads call it at once.
  std::function<void(Call&)> body;
  /// It is called just as often as the SQL says: never ahead of time, nor again for a filter.
  bool is_volatile = false;
  bool takes_more = false;  ///< Any further arguments, of any types.
};

/// Adds them to the connection's database. Those with the same name are overloads.
void add_functions(Connection& connection, const std::vector<Function>& functions);

}  // namespace adql::duck
