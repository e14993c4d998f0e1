#include "runtime/duck/functions.h"

#include <map>

namespace adql::duck {
namespace {

using Body = std::function<void(Call&)>;
using Overloads = Handle<duckdb_scalar_function_set, duckdb_destroy_scalar_function_set>;

LogicalType logical_type(Function::Type type) {
  LogicalType plain(duckdb_create_logical_type(type.id));
  if (type.is_list) return LogicalType(duckdb_create_list_type(plain.get()));
  return plain;
}

void call_body(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output) {
  try {
    Call call{duckdb_data_chunk_get_size(input), {}, Vector(output)};
    for (std::size_t i = 0; i < duckdb_data_chunk_get_column_count(input); ++i)
      call.arguments.emplace_back(duckdb_data_chunk_get_vector(input, i));
    (*static_cast<Body*>(duckdb_scalar_function_get_extra_info(info)))(call);
  } catch (...) {
    duckdb_scalar_function_set_error(info, current_failure().c_str());
  }
}

void add_overload(const Overloads& overloads, const Function& function) {
  const Handle<duckdb_scalar_function, duckdb_destroy_scalar_function> handle(
      duckdb_create_scalar_function());
  duckdb_scalar_function made = handle.get();
  duckdb_scalar_function_set_name(made, function.name.c_str());
  for (const Function::Type type : function.parameters)
    duckdb_scalar_function_add_parameter(made, logical_type(type).get());
  if (function.takes_more)
    duckdb_scalar_function_set_varargs(made, logical_type(DUCKDB_TYPE_ANY).get());
  duckdb_scalar_function_set_return_type(made, logical_type(function.result).get());
  duckdb_scalar_function_set_special_handling(made);
  if (function.is_volatile) duckdb_scalar_function_set_volatile(made);
  duckdb_scalar_function_set_extra_info(made, new Body(function.body),
                                        [](void* body) { delete static_cast<Body*>(body); });
  duckdb_scalar_function_set_function(made, call_body);
  duckdb_add_scalar_function_to_set(overloads.get(), made);
}

}  // namespace

void add_functions(Connection& connection, const std::vector<Function>& functions) {
  std::map<std::string, Overloads> by_name;
  for (const Function& function : functions) {
    if (!by_name.contains(function.name))
      by_name.emplace(function.name, duckdb_create_scalar_function_set(function.name.c_str()));
    add_overload(by_name.at(function.name), function);
  }
  for (const auto& [name, overloads] : by_name) {
    if (duckdb_register_scalar_function_set(connection.get(), overloads.get()) != DuckDBSuccess)
      throw EngineError("engine-failed"_code, "DuckDB refuses our function " + name);
  }
}

}  // namespace adql::duck
