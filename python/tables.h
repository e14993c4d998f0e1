#pragma once

#include <pybind11/pybind11.h>

namespace adql::python {

/// Adds the calls by which tables enter and leave. Request and Reply must be bound already.
void bind_tables(pybind11::module_& module);

}  // namespace adql::python
