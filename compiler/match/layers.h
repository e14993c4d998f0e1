#pragma once

#include <string>

#include "compiler/bound/tree.h"
#include "compiler/geometry/sphere.h"

namespace adql::match {

/// Builds a query as subqueries one around another, so that a value which is used several times is
/// written once, under a name.
class Layers {
 public:
  /// Every layer passes on the `carried` columns, under their own ids.
  Layers(bound::Program& program, bound::RelationPtr from, bound::ColumnIds carried);

  /// Adds an item to this layer, and passes it on through all later ones.
  void keep(bound::ExprPtr value, std::string name);
  /// Adds an item to this layer, and gives what the next one calls it. A constant stays as it is.
  geometry::Scalar name(const geometry::Scalar& value, const std::string& name);
  geometry::Vector name(const geometry::Vector& vector, const std::string& prefix);
  /// Makes this layer the FROM of a new one.
  void close(const bound::Label& label);

  bound::Query query;  ///< This layer, with only the items that are kept.

 private:
  bound::Program& program_;
  bound::ColumnIds carried_;
  bound::Items named_;
  bound::ColumnIds named_columns_;
};

}  // namespace adql::match
