#pragma once

#include <string>
#include <vector>

#include "runtime/tables/common/cells.h"
#include "runtime/tables/common/masks.h"
#include "runtime/tables/fits/file.h"

namespace adql::fits {

/// A column, and how its cells are stored.
struct Field {
  Column column;
  int number = 0;  ///< Counted from 1.
  int code = 0;    ///< CFITSIO's type, once scaled.
  Type element = Type::Text;
  std::size_t repeat = 1;  ///< Elements in a cell, or its width in an ASCII table.
  bool varies = false;
  bool has_nans = false;  ///< NULL is NaN, rather than the value of TNULL.
  bool is_huge = false;   ///< It holds integers above any BIGINT.
  bool has_several_axes = false;
  std::vector<std::size_t> text_axes;  ///< For an array of strings: their width, then its axes.
  Notation notation = Notation::Plain;

  // Only for an ASCII table.
  std::size_t start = 0;  ///< Counted from 1.
  std::size_t decimals = 0;
  std::string null;
  double scale = 1;
  double zero = 0;

  bool is_ascii() const { return start > 0; }
  std::size_t numbers_per_element() const {
    return code == TCOMPLEX || code == TDBLCOMPLEX ? 2 : 1;
  }
  bool is_scalar() const { return !varies && repeat * numbers_per_element() == 1; }
};

/// What a table's header says.
struct Header {
  std::vector<Field> fields;
  std::vector<Mask> masks;
  std::string name;
  std::string frame;
  std::size_t row_count = 0;
  std::size_t row_bytes = 0;
};

Header read_header(const File& file);

}  // namespace adql::fits
