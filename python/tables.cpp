#include "python/tables.h"

#include <pybind11/stl.h>

#include <cstring>

#include "python/request.h"
#include "runtime/rows/batches.h"
#include "runtime/tables/memory/arrow.h"

namespace py = pybind11;

namespace adql::python {
namespace {

constexpr const char* stream_name = "arrow_array_stream";

/// `cells` is a list of values; or else a numpy array in the column's own type and a bitmap or
/// None, both of which Python keeps until the call ends.
Array array_of(const py::object& cells, Type type) {
  if (py::isinstance<py::list>(cells)) {
    ArrayBuilder values(type);
    for (const py::handle cell : cells) {
      if (type == Type::Text && !cell.is_none() && values.layout() == Array::Layout::Text) {
        values.add_text(cell.cast<std::string_view>());
      } else {
        values.add(cell.cast<Value>());
      }
    }
    return values.finish();
  }
  const auto [numbers, validity] = cells.cast<std::pair<py::buffer, std::optional<py::buffer>>>();
  return {.layout = layout_of(type),
          .data = numbers.request().ptr,
          .validity = validity ? static_cast<std::uint8_t*>(validity->request().ptr) : nullptr,
          .is_borrowed = true};
}

/// `fetch(column, first, last)` gives some of a column's cells. The caller keeps it alive.
MemoryTable table_of_columns(std::vector<Column> columns, std::size_t rows, py::handle fetch) {
  MemoryTable table{std::move(columns)};
  std::vector<std::size_t> starts{0};
  while (starts.back() < rows) {
    table.batch_rows.push_back(
        std::min(rows_in_batch(table.batch_rows.size()), rows - starts.back()));
    starts.push_back(starts.back() + table.batch_rows.back());
  }
  table.cells = [fetch, starts, columns = table.columns](std::size_t batch, std::size_t column) {
    const py::gil_scoped_acquire locked;
    return array_of(fetch(column, starts[batch], starts[batch + 1]), columns[column].type);
  };
  return table;
}

/// Copies a column of plain numbers into a numpy array of its type, and its NULLs into a mask.
void fill_numbers(const Reply& reply, std::size_t column, const py::buffer& numbers,
                  const py::buffer& mask) {
  const Type type = reply.columns.at(column).type;
  const std::size_t width = number_width(layout_of(type));
  auto* next = static_cast<char*>(numbers.request(true).ptr);
  auto* is_masked = static_cast<bool*>(mask.request(true).ptr);
  for (const Batch& batch : reply.batches) {
    const Array cells = converted(batch.columns[column], batch.rows, type);
    const bool has_numbers = cells.layout == layout_of(type);
    if (has_numbers) std::memcpy(next, cells.data, batch.rows * width);
    for (std::size_t i = 0; (!has_numbers || cells.validity) && i < batch.rows; ++i) {
      is_masked[i] = cells.is_null(i);
      if (!is_masked[i] && !has_numbers) throw py::value_error("a value does not fit its column");
      if (is_masked[i]) std::memset(next + i * width, 0, width);
    }
    next += batch.rows * width;
    is_masked += batch.rows;
  }
}

py::list values_of(const Reply& reply, std::size_t column) {
  py::list values;
  Value cell;
  for (const Batch& batch : reply.batches) {
    for (std::size_t i = 0; i < batch.rows; ++i) {
      batch.columns.at(column).get(i, cell);
      values.append(py::cast(cell));
    }
  }
  return values;
}

py::capsule stream_of(const Reply& reply) {
  auto* stream = new arrow::Stream(arrow::export_stream(reply.columns, reply.batches));
  return py::capsule(stream, stream_name, [](PyObject* capsule) {
    const std::unique_ptr<arrow::Stream> held(
        static_cast<arrow::Stream*>(PyCapsule_GetPointer(capsule, stream_name)));
    if (held->release != nullptr) held->release(held.get());
  });
}

}  // namespace

void bind_tables(py::module_& module) {
  module.def("add_columns", [](Request& request, const std::string& name,
                               std::vector<Column> columns, std::size_t rows, py::handle fetch) {
    request.tables.emplace_back(name, table_of_columns(std::move(columns), rows, fetch));
  });
  module.def("add_arrow", [](Request& request, const std::string& name,
                             const py::capsule& capsule) {
    auto* stream = static_cast<arrow::Stream*>(PyCapsule_GetPointer(capsule.ptr(), stream_name));
    if (stream == nullptr) throw py::error_already_set();
    const py::gil_scoped_release unlocked;  // The stream's own threads may need it.
    return answer([&](Reply& /*reply*/) {
      request.tables.emplace_back(name, arrow::import_stream(*stream, "table " + name));
    });
  });
  module.def("fill_numbers", fill_numbers);
  module.def("values_of", values_of);
  module.def("stream_of", stream_of);
}

}  // namespace adql::python
