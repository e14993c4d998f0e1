#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "plan/writer/adql_writer.h"
#include "runtime/io/http/client.h"
#include "runtime/serve/tap/resources.h"
#include "runtime/tables/common/cells.h"
#include "schema/ucd.h"
#include "schema/units.h"

namespace adql::serve {
namespace {

using planning::adql_name;

constexpr std::string_view cone_search_folder = "/scs/";

std::string cone_search_name(const Table& table) {
  const bool is_bare = table.schema.empty() || table.in_default_schema;
  return (table.archive.empty() ? "" : table.archive + ".") + (is_bare ? "" : table.schema + ".") +
         table.name;
}

double degrees_parameter(const Form& form, const std::string& name, double least, double most) {
  const std::optional<double> number = parse_double(trim(form.get(name)));
  if (!number || !(*number >= least && *number <= most))
    refuse_bad_request(
        fmt::format("{} must be a number of degrees from {} to {}", name, least, most));
  return *number;
}

/// The likeliest of the columns to name a row.
const Column& identifier_of(const Table& table) {
  const auto key = std::ranges::find_if(table.indexes, &Index::primary);
  const auto doubt = [&](const Column& column) {
    const UcdWords words = ucd_words_of(column);
    const std::string name = to_lower(column.name);
    const std::array signs{
        (words.contains("meta.id") && words.contains("meta.main")) || column.ucd == "ID_MAIN",
        key != table.indexes.end() && key->columns == std::vector{column.name},
        name == "id" || name == "source_id",
        words.contains("meta.id"),
        name == "name",
        !is_floating(column.type) && column.type != Type::Opaque && !is_geometry(column.type)};
    return std::ranges::find(signs, true) - signs.begin();
  };
  return *std::ranges::min_element(table.columns, {}, doubt);
}

/// The standard asks for an identifier as text and an ICRS position in degrees, marked by these old
/// UCDs. If the table's position is in another form, a converted one goes in front.
class ConeQuery {
 public:
  explicit ConeQuery(const Table& table) : table_(table) {
    const MatchMetadata& match = table.match;
    const bool is_equatorial = match.frame.empty() || match.frame == "ICRS";
    point_ = fmt::format("POINT({}, {})", adql_name(match.lon), adql_name(match.lat));
    const std::string icrs =
        is_equatorial ? point_
                      : fmt::format("ivo_geom_transform('{}', 'ICRS', {})", match.frame, point_);
    const auto is_in_degrees = [](const Column& column) {
      return is_floating(column.type) && (column.unit.empty() || degrees_in(column.unit) == 1.0);
    };
    const auto is_fit = [&](const std::string& name) {
      return is_equatorial && is_in_degrees(*std::ranges::find(table.columns, name, &Column::name));
    };
    const bool has_position = is_fit(match.lon) && is_fit(match.lat);
    const Column& id = identifier_of(table);
    const std::string id_as_text = fmt::format("CAST({} AS VARCHAR)", adql_name(id.name));
    const bool has_id = id.name != match.lon && id.name != match.lat;
    if (!has_id) add("_id", id_as_text, "ID_MAIN");
    if (!has_position) {
      add("_ra", fmt::format("COORD1({})", icrs), "POS_EQ_RA_MAIN");
      add("_dec", fmt::format("COORD2({})", icrs), "POS_EQ_DEC_MAIN");
    }
    for (const Column& column : table.columns) {
      const std::string name = adql_name(column.name);
      const bool is_lon = column.name == match.lon;
      if (has_id && &column == &id) {
        add(column.name, id_as_text, "ID_MAIN");
      } else if (has_position && (is_lon || column.name == match.lat)) {
        add(column.name, fmt::format("CAST({} AS DOUBLE PRECISION)", name),
            is_lon ? "POS_EQ_RA_MAIN" : "POS_EQ_DEC_MAIN");
      } else {
        add(column.name, name, column.ucd.ends_with("_MAIN") ? "" : column.ucd);
      }
    }
  }

  std::string adql(double ra, double dec, double radius) const {
    return fmt::format("SELECT {} FROM {} WHERE 1 = CONTAINS({}, CIRCLE('ICRS', {}, {}, {}))",
                       join(items_, ", "), adql_name(table_), point_, ra, dec, radius);
  }
  const std::map<std::string, std::string>& ucds() const { return ucds_; }

 private:
  void add(const std::string& name, const std::string& value, const std::string& ucd) {
    items_.push_back(value == adql_name(name) ? value : value + " AS " + adql_name(name));
    ucds_[name] = ucd;
  }

  const Table& table_;
  std::string point_;
  std::vector<std::string> items_;
  std::map<std::string, std::string> ucds_;
};

Response search_cone(const Backend& backend, const Table& table, const Request& request,
                     QueryLog::Entry& entry) {
  const double ra = degrees_parameter(request.form, "RA", -360, 360);
  const double dec = degrees_parameter(request.form, "DEC", -90, 90);
  const double radius = degrees_parameter(request.form, "SR", 0, 180);
  const ConeQuery query(table);
  entry.query = query.adql(ra, dec, radius);
  // A radius of 0 asks for the columns alone.
  const Form form{{{"LANG", "ADQL"},
                   {"QUERY", entry.query},
                   {"MAXREC", radius == 0 ? "0" : request.form.get("MAXREC")},
                   {"RESPONSEFORMAT", request.form.get("RESPONSEFORMAT")}}};
  const Slots::Slot slot = backend.slots().take();
  const Cancellation cancellation(request.cancellation,
                                  std::chrono::seconds(backend.limits().seconds));
  Response response = run_tap_query(backend, form, cancellation, entry, query.ucds());
  if (form.get("RESPONSEFORMAT").empty()) response.media_type = "text/xml;content=x-votable";
  return response;
}

Response cone_search_error(const Error& error) {
  XmlElement root{"VOTABLE"};
  root.set("version", "1.4").set("xmlns", "http://www.ivoa.net/xml/VOTable/v1.3");
  const std::string message = message_of(error.diagnostic());
  root.add("INFO").set("ID", "Error").set("name", "Error").set("value", message);
  root.add("RESOURCE")
      .set("type", "results")
      .add("INFO", message)
      .set("name", "QUERY_STATUS")
      .set("value", "ERROR");
  // Clients look for a wrong parameter in the document, but retry by the status.
  const int status = status_of(error);
  return {.status = status == 400 ? 200 : status,
          .media_type = "text/xml;content=x-votable",
          .body = write_xml(root)};
}

}  // namespace

std::string cone_search_path(const Table& table) {
  if (table.match.lon.empty() || table.columns.empty()) return {};
  return std::string(cone_search_folder) + percent_encode(cone_search_name(table));
}

Response answer_cone_search(const Backend& backend, const Request& request) {
  const std::string name = request.path.substr(cone_search_folder.size());
  const auto& tables = backend.catalog().tables;
  const auto table = std::ranges::find_if(tables, [&](const auto& one) {
    return equal_ignoring_case(cone_search_name(*one), name) && !cone_search_path(*one).empty();
  });
  if (table == tables.end()) refuse_unknown_resource(request);
  try {
    return backend.log().record({request.client, "cone"}, [&](QueryLog::Entry& entry) {
      return search_cone(backend, **table, request, entry);
    });
  } catch (const Error& error) {
    return cone_search_error(error);
  }
}

}  // namespace adql::serve
