#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "adql/base/value.h"

namespace adql {

/// A cell such as ">20" that makes a file's column of numbers a column of text.
struct StrayText {
  std::string text;
  std::string place;  ///< "stars.csv:4"
  /// No number can be spelt in two ways, as "12" and "12.0" are, so equal text means equal value.
  bool has_unique_spellings = false;
};

struct Column {
  std::string name;  ///< As stored, with no quotes.
  Type type = Type::Unknown;
  std::string unit;
  std::string ucd;
  std::string description;
  std::string frame;  ///< Of a coordinate or a shape, where the source names one.
  /// For Type::Opaque: the VOTable datatype and arraysize, such as "float" and "3x*".
  /// For text, the first is "json" if the cells are JSON, as an array of strings is.
  std::string array_type;
  std::string array_size;
  bool nullable = true;
  /// The engine holds it as something that behaves otherwise (a decimal, a padded or case-blind
  /// text, a boolean published as an integer), so SQL must convert it before use.
  bool needs_conversion = false;
  bool is_text_shape = false;  ///< A database holds it as text, and a tableset says what it means.
  /// False if the column is known to hold no NaN, which SQL would have to take for NULL.
  bool may_hold_nan = true;
  /// If set, a query may not sort or compare the column, since that would go by spelling.
  std::shared_ptr<const StrayText> stray_text;
  bool holds_only_null = false;  ///< It is a file's column with no values, and so of no one type.
  /// How a tableset wrote its name, which is how a TAP service wants it back.
  enum class Published : std::uint8_t { Unknown, Bare, Quoted } published = Published::Unknown;
  std::string utype;  ///< Its role in a data model such as ObsCore, if a tableset gives one.
};

struct Index {
  std::vector<std::string> columns;
  bool unique = false;
  bool primary = false;
};

struct SkyIndex {
  enum class Kind { Zones, Q3c, PgSphere };
  Kind kind = Kind::Zones;
  std::string lon;
  std::string lat;
  /// For zones, the column that holds the zone, on engines that cannot index an expression.
  std::string zone_column;
  /// The second key of an index on zone expressions is the longitude as stored, not as an angle
  /// from 0 to 360.
  bool raw_lon = false;
};

/// Where a table's rows lie on the sky, and how surely. Strings name columns; empty is unknown.
struct MatchMetadata {
  std::string lon, lat;
  std::string x, y, z;  ///< A unit vector, used when there are no angles.
  std::string frame;    ///< "ICRS", "FK5", "FK4", "GALACTIC" or "ECLIPTIC".
  std::optional<double> equinox;
  std::optional<double> epoch;  ///< Julian year.
  std::string epoch_column;
  std::string pm_lon, pm_lat;  ///< pm_lon includes cos(lat).
  std::string pm_lon_error, pm_lat_error;
  std::optional<double> sigma;  ///< Arcseconds.
  /// One column, or two (along each axis, or an ellipse's axes), each in its own unit.
  std::vector<std::string> error_columns;
  std::string error_angle;
  double error_scale = 1;         ///< Turns the stated error into one sigma.
  std::optional<double> density;  ///< Sources in a square degree.
  std::string density_column;
  std::string coverage;  ///< A MOC in its ASCII form.
  /// Where each value came from, such as {"position", "UCD"}.
  std::map<std::string, std::string> origins;
};

struct Table {
  std::string archive;  ///< Empty outside a federation.
  std::string schema;   ///< As stored; may be empty.
  std::string name;
  std::string description;
  std::vector<Column> columns;  ///< None means that they are not known, so any name is taken.
  std::vector<Index> indexes;
  std::vector<SkyIndex> sky_indexes;
  std::optional<std::int64_t> row_count;
  MatchMetadata match;
  /// The engine finds it without its schema, so it wins where a bare name is ambiguous.
  bool in_default_schema = false;
  /// Rows that were uploaded for this query, under `name` in the engine's temporary space.
  bool temporary = false;
  /// Its full name as a tableset wrote it, quotes and all, if that is valid ADQL.
  std::string published_name;
};

/// A stored table that a query reads, and the columns that it reads.
struct TableUse {
  std::shared_ptr<const Table> table;
  std::set<std::string> columns;
};

/// A function that the user or the service declares.
struct UserFunction {
  struct Parameter {
    std::string name;
    Type type = Type::Unknown;
  };
  std::string name;
  std::vector<Parameter> parameters;
  Type result = Type::Unknown;
  /// SQL by dialect name, with {0}, {1}... for the arguments. Without one it is called by name.
  std::map<std::string, std::string> templates;
};

/// A shape with parameters, such as a camera's field of view.
struct Footprint {
  std::string name;
  std::vector<std::string> parameters;
  std::string shape;  ///< An ADQL shape in terms of the parameters.
};

/// All that the compiler knows about the data.
struct Catalog {
  std::vector<std::shared_ptr<const Table>> tables;
  std::vector<UserFunction> functions;
  std::vector<Footprint> footprints;
  /// Whether `tables` and `functions` are all there is. If not, other names are taken on trust.
  bool complete = false;
  /// The extensions installed in the database, such as "q3c" and "pg_sphere"; or the features of
  /// a TAP service.
  std::vector<std::string> extensions;
};

}  // namespace adql
