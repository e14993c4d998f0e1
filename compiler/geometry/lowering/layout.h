#pragma once

#include <functional>
#include <string>
#include <vector>

#include "compiler/geometry/shape.h"

namespace adql::geometry {

/// The value of an expression of geometry type. CASE and UNION can make its kind differ from row to
/// row; `tag` then says which of `shapes` it is. With no shapes it is NULL.
struct Choice {
  Choice() = default;
  Choice(Shape shape) : shapes{std::move(shape)} {}

  pool::vector<Shape> shapes;
  Scalar tag;  ///< Used only with several shapes. NULL if the value is.

  Truth is(std::size_t index) const;
};

Truth is_missing(const Choice& value);
/// Applies `measure`, which gives values of `type`, to whichever shape `value` is.
bound::ExprPtr for_shape(const Choice& value, Type type,
                         const std::function<bound::ExprPtr(const Shape&)>& measure);
Choice map_shapes(const Choice& value, const std::function<Shape(const Shape&)>& change);
/// CASE over shapes. A last value with no condition is the ELSE.
Choice first_of(const pool::vector<Truth>& conditions, pool::vector<Choice> values);

/// Plain columns that can hold any of some values: one for each number that is not the same
/// constant in all of them, and a tag where the numbers cannot tell the kind or a NULL.
class Layout {
 public:
  /// Brings `values` into one frame.
  explicit Layout(pool::vector<Choice>& values);

  /// A suffix for each column's name.
  std::vector<std::string> names() const;
  /// `value` must be one of those given. With `canonical`, equal values have equal columns, as
  /// grouping needs: (1, NULL) and (2, NULL) are both the NULL point.
  bound::Exprs pack(const Choice& value, bool canonical) const;
  Choice unpack(const bound::Exprs& columns) const;

 private:
  /// The columns of one kind of shape.
  struct Slot {
    Shape model;
    bound::Exprs components;
    std::vector<bool> varies;
  };

  std::size_t slot_of(const Shape& shape) const;
  void add(const Shape& shape);
  bound::ExprPtr packed_tag(const Choice& value, bool canonical) const;

  std::vector<Slot> slots_;
  bool tagged_ = false;
};

}  // namespace adql::geometry
