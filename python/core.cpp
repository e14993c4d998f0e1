// adqlc._core: the library's calls, with plain values. The Python files beside it do the rest.

#include <adql/runtime.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <chrono>
#include <future>

#include "compiler/syntax/documents/vocabulary.h"
#include "python/request.h"
#include "python/tables.h"
#include "runtime/match/query.h"

namespace py = pybind11;

namespace adql::python {
namespace {

/// Does the work on another thread, so that Python's other threads and Ctrl-C go on working.
Reply interruptible(Cancellation& cancellation, const std::function<Reply()>& work) {
  auto reply = std::async(std::launch::async, work);
  const auto is_done = [&] {
    const py::gil_scoped_release unlocked;
    return reply.wait_for(std::chrono::milliseconds(50)) == std::future_status::ready;
  };
  while (!is_done()) {
    if (PyErr_CheckSignals() == 0) continue;
    cancellation.cancel();
    const py::error_already_set interruption;
    while (!is_done()) continue;  // The work may need the GIL in order to end.
    throw py::error_already_set(interruption);
  }
  return reply.get();
}

std::vector<std::string_view> flags_of(const Node& node) {
  std::vector<std::string_view> names;
  for (const auto& [flag, name] : documents::flag_names) {
    if (node.has(flag)) names.push_back(name);
  }
  return names;
}

/// A message may quote bytes that are not UTF-8, and must still be shown.
py::str readable(const std::string& text) {
  return py::bytes(text).attr("decode")("utf-8", "backslashreplace");
}

void bind_tree(py::module_& module) {
  py::class_<Node>(module, "Node", "A node of the syntax tree.")
      .def_property_readonly("kind", [](const Node& node) { return to_string(node.kind); })
      .def_readonly("text", &Node::text)
      .def_readonly("children", &Node::children)
      .def_property_readonly("flags", flags_of)
      .def_property_readonly("line", [](const Node& node) { return node.range.line; })
      .def_property_readonly("column", [](const Node& node) { return node.range.column; })
      .def("__eq__", std::equal_to<Node>(), py::is_operator())
      .def("__str__", [](const Node& node) { return to_adql(node); })
      .def("__repr__", [](const Node& node) {
        return "<" + std::string(to_string(node.kind)) + " " + to_adql(node) + ">";
      });
  py::class_<Diagnostic>(module, "Diagnostic", "An error, a warning or a note.")
      .def_property_readonly("severity", [](const Diagnostic& d) { return to_string(d.severity); })
      .def_readonly("code", &Diagnostic::code)
      .def_property_readonly("message", [](const Diagnostic& d) { return readable(d.message); })
      .def_property_readonly("hint", [](const Diagnostic& d) { return readable(d.hint); })
      .def_property_readonly("line", [](const Diagnostic& d) { return d.range.line; })
      .def_property_readonly("column", [](const Diagnostic& d) { return d.range.column; })
      .def("render",
           [](const Diagnostic& d, std::string_view query) { return readable(render(d, query)); });
}

void bind_values(py::module_& module) {
  py::enum_<Type> types(module, "Type");
  for (int i = 0; i <= static_cast<int>(Type::Opaque); ++i) {
    const std::string_view name = to_string(static_cast<Type>(i));
    types.value(std::string(name.substr(0, name.find(' '))).c_str(), static_cast<Type>(i));
  }
  py::class_<Column>(module, "Column")
      .def(py::init<>())
      .def_readwrite("name", &Column::name)
      .def_readwrite("type", &Column::type)
      .def_readwrite("unit", &Column::unit)
      .def_readwrite("ucd", &Column::ucd)
      .def_readwrite("description", &Column::description)
      .def_readwrite("array_type", &Column::array_type)
      .def_readwrite("array_size", &Column::array_size);
  py::class_<Request>(module, "Request")
      .def(py::init<>())
      .def_readwrite("query", &Request::query)
      .def_readwrite("tree", &Request::tree)
      .def_readwrite("argument", &Request::argument)
      .def_readwrite("strict", &Request::strict)
      .def_readwrite("schemas", &Request::schemas)
      .def_readwrite("udfs", &Request::udfs)
      .def_readwrite("mocs", &Request::mocs)
      .def_readwrite("db", &Request::db)
      .def_readwrite("files", &Request::files)
      .def_readwrite("archives", &Request::archives)
      .def_readwrite("federation", &Request::federation)
      .def_readwrite("match", &Request::match)
      .def_readwrite("threads", &Request::threads)
      .def_readwrite("memory", &Request::memory)
      .def_readwrite("max_fetch", &Request::max_fetch);
  py::class_<Reply>(module, "Reply")
      .def_property_readonly("diagnostics",
                             [](const Reply& reply) {
                               return std::vector(reply.diagnostics.begin(),
                                                  reply.diagnostics.end());
                             })
      .def_readonly("text", &Reply::text)
      .def_readonly("picture", &Reply::picture)
      .def_readonly("found", &Reply::found)
      .def_readonly("columns", &Reply::columns)
      .def_readonly("rows", &Reply::rows);
}

void bind_connections(py::module_& module) {
  using Purpose = Session::Purpose;
  using Unlocked = py::call_guard<py::gil_scoped_release>;
  py::enum_<Purpose>(module, "Purpose")
      .value("PLAN", Purpose::Plan)
      .value("DESCRIBE", Purpose::Describe)
      .value("ONE_QUERY", Purpose::OneQuery)
      .value("MANY_QUERIES", Purpose::ManyQueries);
  py::class_<Connection, std::shared_ptr<Connection>>(module, "Connection")
      .def(py::init<Request, Purpose>())
      .def("open",
           [](Connection& connection) {
             Cancellation cancellation;
             return interruptible(cancellation, [&] { return connection.open(cancellation); });
           })
      .def("translate", &Connection::translate, Unlocked())
      .def("plan", &Connection::plan, Unlocked());
  py::class_<Cursor>(module, "Cursor")
      .def(py::init<std::shared_ptr<Connection>, std::string>())
      .def("fetch",
           [](Cursor& cursor, std::optional<std::size_t> rows) {
             return interruptible(cursor.cancellation(), [&] { return cursor.fetch(rows); });
           })
      .def("close", &Cursor::close, Unlocked());
}

Reply match_query(const std::string& first, const std::string& second, const std::string& within,
                  const std::string& find, const std::string& join) {
  return answer([&](Reply& reply) {
    reply.text = two_tables::write_query({first, second, within, find, join}).adql;
  });
}

}  // namespace
}  // namespace adql::python

PYBIND11_MODULE(_core, module) {
  using namespace adql::python;
  bind_tree(module);
  bind_values(module);
  bind_connections(module);
  module.def("find", find_nodes, py::call_guard<py::gil_scoped_release>());
  module.def("match_query", match_query);
  module.attr("version") = ADQL_VERSION;
  bind_tables(module);
}
