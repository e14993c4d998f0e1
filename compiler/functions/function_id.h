#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string_view>

#include "compiler/functions/registry.h"

namespace adql {

/// The number of a function's row in the registry. Code writes the name, as in
/// `is_call(expr, "sqrt")`; it is looked up when adqlc is built, so a misspelling does not compile.
class FunctionId {
 public:
  static constexpr std::size_t count = std::size(function_registry);

  /// No function. Its row is blank.
  constexpr FunctionId() = default;
  consteval FunctionId(const char* name) {
    while (function_registry[row_].name != name) ++row_;  // An error here means an unknown name.
  }
  static constexpr FunctionId at(std::size_t row) {
    FunctionId id;
    id.row_ = static_cast<std::uint16_t>(row);
    return id;
  }
  /// For a name that is known only at run time.
  static std::optional<FunctionId> find(std::string_view name);

  constexpr std::size_t row() const { return row_; }
  constexpr const Function& info() const { return function_registry[row_]; }
  constexpr std::string_view name() const { return info().name; }
  constexpr const FunctionTraits& traits() const { return info().traits; }

  constexpr bool operator==(FunctionId other) const { return row_ == other.row_; }
  constexpr bool is_one_of(std::initializer_list<FunctionId> others) const {
    for (const FunctionId other : others) {
      if (other.row_ == row_) return true;
    }
    return false;
  }

 private:
  std::uint16_t row_ = 0;
};

}  // namespace adql
