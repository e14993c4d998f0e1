#include "runtime/serve/tap/examples.h"

#include <fmt/core.h>

#include "plan/writer/adql_writer.h"
#include "runtime/serve/backend/tap_schema.h"

namespace adql::serve {
namespace {

/// As standard ADQL has it, with the archive as a schema.
std::string name_for_clients(Table table) {
  if (table.in_default_schema) table.schema.clear();
  const std::string archive = std::exchange(table.archive, "");
  return (archive.empty() ? "" : planning::adql_name(archive) + ".") + planning::adql_name(table);
}

std::string point_of(const Table& table, const char* alias = "") {
  return fmt::format("POINT('', {0}{1}, {0}{2})", alias, planning::adql_name(table.match.lon),
                     planning::adql_name(table.match.lat));
}

/// The "lon, lat" of one of the table's rows, so that a cone there is not empty. It is empty if the
/// table does not answer soon.
std::string place_in(const Backend& backend, const Table& table) {
  const Cancellation patience(nullptr, std::chrono::seconds(2));
  Report report;
  try {
    const Planning planning = backend.plan(
        fmt::format("SELECT TOP 1 COORD1({0}), COORD2({0}) FROM {1} WHERE COORD2({0}) IS NOT NULL",
                    point_of(table), name_for_clients(table)),
        *backend.executor(), patience, report, false);
    throw_if_failed(planning.diagnostics);
    for (const Row& row : all_rows(*backend.executor()->run(planning.plan, patience, report))) {
      const auto* lon = std::get_if<double>(&row.at(0));
      const auto* lat = std::get_if<double>(&row.at(1));
      if (lon != nullptr && lat != nullptr) return fmt::format("{:.2f}, {:.2f}", *lon, *lat);
    }
  } catch (const Error&) {
    // The other examples still serve.
  }
  return {};
}

}  // namespace

Examples::Examples(const Backend& backend)
    : backend_(backend), examples_(backend.settings().examples) {
  for (const Example& example : examples_) {
    Report report;
    for (Diagnostic fault :
         backend.plan(example.query, *backend.executor(), Cancellation(), report, false)
             .diagnostics) {
      fault.file = example.title;
      if (fault.severity == Severity::Error) throw Error(fault);
    }
  }
}

const std::vector<Example>& Examples::all() {
  std::call_once(made_, [this] {
    if (!examples_.empty()) return;
    constexpr std::size_t enough = 6;
    const Table* previous = nullptr;
    for (const auto& table : backend_.catalog().tables) {
      if (table->archive == tap_schema_name || examples_.size() >= enough) continue;
      add_for(*table, previous);
      if (!table->match.lon.empty()) previous = table.get();
    }
    examples_.push_back(
        {"The tables of this service", "SELECT table_name, description\nFROM TAP_SCHEMA.tables"});
  });
  return examples_;
}

void Examples::add_for(const Table& table, const Table* previous) {
  const std::string name = name_for_clients(table);
  examples_.push_back({"Some rows of " + name, "SELECT TOP 100 *\nFROM " + name});
  // Another archive is contacted only when a client asks.
  if (table.match.lon.empty() || !table.archive.empty()) return;
  const std::string place = place_in(backend_, table);
  if (place.empty()) return;
  const auto in_cone = [&](const char* alias) {
    return fmt::format("1 = CONTAINS({}, CIRCLE('', {}, 0.1))", point_of(table, alias), place);
  };
  examples_.push_back(
      {"A cone in " + name, fmt::format("SELECT *\nFROM {}\nWHERE {}", name, in_cone(""))});
  if (previous == nullptr || previous->match.frame != table.match.frame) return;
  const std::string other = name_for_clients(*previous);
  examples_.push_back(
      {fmt::format("Match {} with {}", name, other),
       fmt::format(
           "SELECT *\nFROM {} AS a\nJOIN {} AS b ON DISTANCE({}, {}) < 5.0 / 3600\nWHERE {}", name,
           other, point_of(table, "a."), point_of(*previous, "b."), in_cone("a."))});
}

Response Examples::document() {
  XmlElement root{"html"};
  root.set("xmlns", "http://www.w3.org/1999/xhtml").add("head").add("title", "Example queries");
  XmlElement& body = root.add("body").set("vocab", "http://www.ivoa.net/rdf/examples#");
  for (const Example& example : all()) {
    const std::string id = fmt::format("example-{}", body.children.size() + 1);
    XmlElement& part =
        body.add("div").set("typeof", "example").set("id", id).set("resource", "#" + id);
    part.add("h2", example.title).set("property", "name");
    part.add("pre", example.query).set("property", "query");
  }
  return {.media_type = "application/xhtml+xml", .body = write_xml(root)};
}

}  // namespace adql::serve
