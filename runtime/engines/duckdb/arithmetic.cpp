#include "runtime/engines/duckdb/arithmetic.h"

#include <cmath>
#include <functional>

namespace adql {
namespace {

template <typename Operator>
void compute_checked(duck::Call& call) {
  const double* const a = call.arguments[0].cells<double>();
  const double* const b = call.arguments[1].cells<double>();
  auto* const result = call.result.cells<double>();
  bool needs_a_look = call.arguments[0].may_have_nulls() || call.arguments[1].may_have_nulls();
  for (std::size_t i = 0; i < call.rows; ++i) {
    result[i] = Operator()(a[i], b[i]);
    needs_a_look |= std::isinf(result[i]);
  }
  for (std::size_t i = 0; needs_a_look && i < call.rows; ++i) {
    if (call.has_null(i)) {
      call.result.set_null(i);
    } else if (std::isinf(result[i]) && std::isfinite(a[i]) && std::isfinite(b[i])) {
      throw Error("overflow"_code, "a number is too large for a double");
    }
  }
}

/// The formulas for the sky square many numbers, and pow() is slow to do that.
void power(duck::Call& call) {
  const double* const x = call.arguments[0].cells<double>();
  const double* const y = call.arguments[1].cells<double>();
  for (std::size_t i = 0; i < call.rows; ++i)
    call.result.cells<double>()[i] = y[i] == 2 ? x[i] * x[i] : std::pow(x[i], y[i]);
  if (!call.arguments[0].may_have_nulls() && !call.arguments[1].may_have_nulls()) return;
  for (std::size_t i = 0; i < call.rows; ++i) {
    if (call.has_null(i)) call.result.set_null(i);
  }
}

template <typename Number>
void nan_to_null(duck::Call& call) {
  const duck::Vector& given = call.arguments[0];
  for (std::size_t i = 0; i < call.rows; ++i) {
    const Number number = call.result.cells<Number>()[i] = given.cells<Number>()[i];
    if (std::isnan(number) || given.is_null(i)) call.result.set_null(i);
  }
}

}  // namespace

std::vector<duck::Function> checked_arithmetic() {
  const auto of_doubles = [](const char* name, void (*body)(duck::Call&)) {
    return duck::Function{name, {DUCKDB_TYPE_DOUBLE, DUCKDB_TYPE_DOUBLE}, DUCKDB_TYPE_DOUBLE, body};
  };
  return {of_doubles("adql_add", compute_checked<std::plus<>>),
          of_doubles("adql_subtract", compute_checked<std::minus<>>),
          of_doubles("adql_multiply", compute_checked<std::multiplies<>>),
          of_doubles("adql_divide", compute_checked<std::divides<>>),
          of_doubles("adql_power", power),
          {"adql_number", {DUCKDB_TYPE_DOUBLE}, DUCKDB_TYPE_DOUBLE, nan_to_null<double>},
          {"adql_number", {DUCKDB_TYPE_FLOAT}, DUCKDB_TYPE_FLOAT, nan_to_null<float>}};
}

}  // namespace adql
