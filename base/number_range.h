#pragma once

#include "adql/base/value.h"

namespace adql {

/// Finds the plainest type that holds all the values of a HUGEINT or DECIMAL column exactly.
class NumberRange {
 public:
  void add(const Value& cell);
  /// HUGEINT only for unsigned integers, and DECIMAL only if no other type will do. Any type but
  /// those two stays as it is.
  Type plainest(Type declared) const;

 private:
  bool has_double_ = false;
  bool has_negative_ = false;
  bool has_huge_ = false;
  bool has_long_ = false;  ///< An integer past 2^53.
  bool fits_doubles_ = true;
};

/// A cell of a column to which NumberRange has given this type.
Value as_plainest(const Value& cell, Type type);

}  // namespace adql
