#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <numbers>
#include <sstream>

#include "adql/compiler/syntax/search.h"
#include "base/text.h"
#include "compiler/syntax/documents/adqlx.h"

namespace adql::documents {
namespace {

constexpr double degrees_per_radian = 180 / std::numbers::pi;

std::vector<std::string> words_of(const std::string& text) {
  std::istringstream stream(text);
  std::vector<std::string> words;
  for (std::string word; stream >> word;) words.push_back(word);
  return words;
}

std::optional<double> finite_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (problem != std::errc() || end != text.data() + text.size() || !std::isfinite(value))
    return std::nullopt;
  return value;
}

/// Takes the schemas' units and REGION's.
std::optional<double> in_degrees(double value, std::string_view unit) {
  if (unit.empty() || unit.starts_with("deg")) return value;
  if (unit.starts_with("arcmin")) return value / 60;
  if (unit.starts_with("arcsec")) return value / 3600;
  if (unit.starts_with("rad")) return value * degrees_per_radian;
  if (unit == "h") return value * 15;
  return std::nullopt;
}

double read_angle(const XmlElement& element, std::string_view text, const std::string& unit) {
  const std::optional<double> number = finite_number(trim(text));
  if (!number) throw malformed(element, "needs a number");
  const std::optional<double> degrees = in_degrees(*number, unit);
  if (!degrees) throw unreadable(element, "an angle in " + unit);
  return *degrees;
}

std::string read_size(const XmlElement& shape, std::string_view name, const std::string& unit) {
  const XmlElement& size = required_child(shape, name);
  return fmt::format(" {}", read_angle(size, size.text, unit));
}

/// Version 1.0 has two numbers in the shape's unit; 0.7.4 has a vector with units of its own.
std::string read_position(const XmlElement& position, const std::string& shape_unit) {
  std::vector<std::string> numbers = words_of(position.text);
  std::string lon_unit = shape_unit;
  std::string lat_unit = shape_unit;
  const XmlElement* cartesian = position.child("Pos3Vector");
  if (!position.children.empty()) {
    const XmlElement& value = required_child(
        cartesian ? *cartesian : required_child(position, "Pos2Vector"), "CoordValue");
    for (const XmlElement& number : required_child(value, "Value").children)
      numbers.push_back(number.text);
    lon_unit = value.get("pos1_unit");
    lat_unit = value.get("pos2_unit");
  }
  if (numbers.size() != (cartesian ? 3U : 2U))
    throw malformed(position, "has the wrong number of coordinates");
  if (cartesian == nullptr) {
    return fmt::format(" {} {}", read_angle(position, numbers[0], lon_unit),
                       read_angle(position, numbers[1], lat_unit));
  }
  const double x = read_angle(position, numbers[0], {});
  const double y = read_angle(position, numbers[1], {});
  const double z = read_angle(position, numbers[2], {});
  if (x == 0 && y == 0 && z == 0) throw malformed(position, "points nowhere");
  return fmt::format(" {} {}", std::atan2(y, x) * degrees_per_radian,
                     std::atan2(z, std::hypot(x, y)) * degrees_per_radian);
}

/// A query has no element for the attribute to refer to, so it can only name a frame.
std::string read_frame(const XmlElement& shape) {
  std::string id = shape.get("coord_system_id");
  if (const XmlElement* centre = shape.child("Center"); id.empty() && centre)
    id = centre->get("coord_system_id");
  id = to_upper(id);
  if (id.empty() || id == "J2000" || id == "ICRS") return "ICRS";
  if (id == "FK5" || id == "FK4" || id == "GALACTIC" || id == "ECLIPTIC") return id;
  throw unreadable(shape, "the coordinate system " + id);
}

std::string read_vertices(const XmlElement& polygon) {
  std::string text;
  for (const XmlElement* vertex : polygon.all("Vertex")) {
    const XmlElement* small = vertex->child("SmallCircle");
    if (small && !small->boolean("nil", schema_instance).value_or(false)) {
      throw unreadable(*small, "a side that is a small circle");
    }
    text += read_position(required_child(*vertex, "Position"), polygon.get("unit"));
  }
  return text;
}

std::string read_shape(const XmlElement& shape, const std::string& type) {
  const std::string unit = shape.get("unit");
  if (type == "polygonType") return "Polygon " + read_frame(shape) + read_vertices(shape);
  if (type != "circleType" && type != "ellipseType")
    throw unreadable(shape, "a region of type " + type);
  const std::string size_unit = shape.attribute("radius_unit") ? shape.get("radius_unit") : unit;
  const std::string circle = read_frame(shape) +
                             read_position(required_child(shape, "Center"), unit) +
                             read_size(shape, "Radius", size_unit);
  if (type == "circleType") return "Circle " + circle;
  return "Ellipse " + circle + read_size(shape, "MinorRadius", size_unit) +
         read_size(shape, "PosAngle", shape.get("pos_angle_unit"));
}

XmlElement shape_element(const std::string& type) {
  XmlElement shape{"Region"};
  shape.set("xmlns:reg", std::string(stc_region)).set("xsi:type", "reg:" + type).set("unit", "deg");
  return shape;
}

XmlElement circle_element(double lon, double lat, double radius) {
  XmlElement circle = shape_element("circleType");
  circle.add("reg:Center", fmt::format("{} {}", lon, lat));
  circle.add("reg:Radius", fmt::format("{}", radius));
  return circle;
}

std::optional<XmlElement> region_from_text(const std::string& text) {
  const std::vector<std::string> words = words_of(to_upper(text));
  if (words.size() < 2 || (words[1] != "J2000" && words[1] != "ICRS")) return std::nullopt;
  std::vector<double> n;
  for (std::size_t i = 2; i < words.size(); ++i) {
    const std::optional<double> number = finite_number(words[i]);
    if (!number) return std::nullopt;
    n.push_back(*number);
  }
  // J2000 marks SkyQuery's strings, whose sizes are arcminutes.
  if (words[0] == "CIRCLE" && n.size() == 3)
    return circle_element(n[0], n[1], words[1] == "J2000" ? n[2] / 60 : n[2]);
  if ((words[0] != "POLYGON" && words[0] != "POLY") || n.size() < 6 || n.size() % 2 != 0)
    return std::nullopt;
  XmlElement polygon = shape_element("polygonType");
  for (std::size_t i = 0; i < n.size(); i += 2) {
    polygon.add("reg:Vertex").add("reg:Position", fmt::format("{} {}", n[i], n[i + 1]));
  }
  return polygon;
}

std::optional<XmlElement> region_from_call(const Node& shape) {
  const std::optional<CircleParts> circle = circle_parts(shape);
  if (!circle || circle->lon == nullptr) return std::nullopt;
  const std::string frame = to_upper(circle->frame);
  const auto lon = number_value(*circle->lon);
  const auto lat = number_value(*circle->lat);
  const auto size = number_value(*circle->radius);
  if (!lon || !lat || !size || !(frame.empty() || frame == "J2000" || frame == "ICRS"))
    return std::nullopt;
  const auto radius = in_degrees(*size, circle->unit.empty() ? "arcmin" : to_lower(circle->unit));
  if (!radius) return std::nullopt;
  return circle_element(*lon, *lat, *radius);
}

}  // namespace

std::string read_region(const XmlElement& region) {
  // Inside a union or an intersection, a shape's own element may stand in for <Region>.
  const std::string type = xsi_type(region, to_lower(region.name) + "Type");
  if (type != "unionType" && type != "intersectionType" && type != "negationType")
    return read_shape(region, type);
  std::vector<std::string> parts;
  parts.reserve(region.children.size());
  for (const XmlElement& part : region.children) parts.push_back(read_region(part));
  if (parts.empty() || (type == "negationType" && parts.size() > 1))
    throw malformed(region, "has the wrong number of regions");
  if (type == "negationType") return "Not (" + parts[0] + ")";
  if (parts.size() == 1) return parts[0];
  return (type == "unionType" ? "Union ICRS (" : "Intersection ICRS (") + join(parts, " ") + ")";
}

XmlElement write_region(const Node& call) {
  if (call.children.size() != 1) throw unwritable(call, "a REGION that names its members");
  const Node& shape = call.children[0];
  std::optional<XmlElement> region =
      shape.kind == Kind::String ? region_from_text(shape.text) : region_from_call(shape);
  if (!region)
    throw unwritable(shape, "this region; give a constant circle, or a polygon as text, in ICRS");
  return std::move(*region);
}

}  // namespace adql::documents
