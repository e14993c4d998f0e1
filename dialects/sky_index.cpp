#include "dialects/sky_index.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "adql/base/diagnostic.h"
#include "adql/dialects/dialect.h"
#include "adql/dialects/translate.h"
#include "base/text.h"
#include "compiler/sky/sky.h"

namespace adql {
namespace {

/// A name, a number or a sign of some SQL.
struct KeyToken {
  std::string text;
  bool quoted = false;

  bool is(std::string_view word) const { return !quoted && equal_ignoring_case(text, word); }
};
using KeyTokens = std::vector<KeyToken>;

bool is_word_byte(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return std::isalnum(byte) != 0 || c == '_' || byte >= 0x80;
}

/// Takes a name in quotes from the front of `sql`.
KeyToken take_quoted(std::string_view& sql) {
  const char close = sql[0] == '[' ? ']' : sql[0];
  KeyToken token{"", true};
  std::size_t at = 1;
  for (; at < sql.size(); ++at) {
    if (sql[at] == close && (++at == sql.size() || sql[at] != close)) break;
    token.text += sql[at];
  }
  sql.remove_prefix(at);
  return token;
}

KeyTokens key_tokens(std::string_view sql) {
  KeyTokens tokens;
  while (!(sql = trim(sql)).empty()) {
    if (std::string_view("\"`['").find(sql[0]) != std::string_view::npos) {
      tokens.push_back(take_quoted(sql));
      continue;
    }
    const auto word =
        static_cast<std::size_t>(std::ranges::find_if_not(sql, is_word_byte) - sql.begin());
    tokens.push_back({std::string(sql.substr(0, std::max<std::size_t>(word, 1)))});
    sql.remove_prefix(tokens.back().text.size());
  }
  return tokens;
}

/// A key without its brackets, casts and schema names, and with "?" for each column.
struct KeyShape {
  std::string pattern;
  std::vector<const Column*> columns;
  bool column_is_cast = false;
};

const Column* column_named(const Table& table, const KeyToken& token) {
  auto found = std::ranges::find(table.columns, token.text, &Column::name);
  if (found == table.columns.end()) {
    found = std::ranges::find_if(table.columns, [&](const Column& column) {
      return equal_ignoring_case(column.name, token.text);
    });
  }
  return found == table.columns.end() ? nullptr : &*found;
}

KeyShape key_shape(const Table& table, const KeyTokens& tokens) {
  KeyShape shape;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const KeyToken& token = tokens[at];
    const KeyToken next = at + 1 < tokens.size() ? tokens[at + 1] : KeyToken{};
    const Column* column = next.is("(") ? nullptr : column_named(table, token);
    if (next.is(".") && std::isdigit(static_cast<unsigned char>(token.text[0])) == 0) {
      ++at;
    } else if (column != nullptr) {
      shape.columns.push_back(column);
      shape.pattern += '?';
    } else if (token.is("double")) {
      shape.column_is_cast = shape.column_is_cast || shape.pattern.ends_with('?');
    } else if (std::ranges::none_of(
                   std::initializer_list<std::string_view>{"(", ")", ":", "precision", "cast", "as",
                                                           "asc"},
                   [&](std::string_view noise) { return token.is(noise); })) {
      shape.pattern += to_lower(token.text);
    }
  }
  return shape;
}

bool is_zone_key(const KeyShape& key) {
  return key.pattern == fmt::format("floor?*{}", zones_per_degree);
}

bool is_on_doubles(const KeyShape& key) {
  return key.column_is_cast ||
         (key.columns[0]->type == Type::Double && !key.columns[0]->needs_conversion);
}

std::optional<SkyIndex> index_of_shapes(const std::vector<KeyShape>& keys,
                                        const std::string& first_column) {
  if (keys.empty()) return std::nullopt;
  const auto& columns = keys[0].columns;
  if (first_column.empty() && keys[0].pattern == "q3c_ang2ipix?,?") {
    return SkyIndex{SkyIndex::Kind::Q3c, columns[0]->name, columns[1]->name};
  }
  if (first_column.empty() && keys[0].pattern == "spointradians?,radians?") {
    return SkyIndex{SkyIndex::Kind::PgSphere, columns[0]->name, columns[1]->name};
  }
  if (keys.size() < 2 || !is_zone_key(keys[0])) return std::nullopt;
  const KeyShape& lon = keys[1];
  const bool raw = lon.pattern == "?";
  if (!raw && (lon.pattern != "?-360*floor?/360" || lon.columns[0] != lon.columns[1]))
    return std::nullopt;
  // An engine uses an expression's index only for the very expression, and ours are on doubles.
  if (first_column.empty() && !(is_on_doubles(keys[0]) && (raw || is_on_doubles(lon))))
    return std::nullopt;
  return SkyIndex{SkyIndex::Kind::Zones, lon.columns[0]->name, columns[0]->name, first_column,
                  raw && first_column.empty()};
}

std::vector<std::string_view> zone_index_templates(std::string_view dialect) {
  if (dialect == "postgres") {
    return {"CREATE INDEX {index} ON {table} (({zone_key}), ({lon_key}))",
            "CLUSTER {table} USING {index}", "ANALYZE {table}"};
  }
  if (dialect == "sqlite") {
    return {"CREATE INDEX {index} ON {table} ({zone_key}, {lon_key}, {lon}, {lat})",
            "ANALYZE {table}"};
  }
  if (dialect == "mysql") {
    return {
        "ALTER TABLE {table} ADD COLUMN {zone} INT AS (FLOOR({lat} * {zones})) STORED INVISIBLE",
        "CREATE INDEX {index} ON {table} ({zone}, {lon}, {lat})", "ANALYZE TABLE {table}"};
  }
  if (dialect == "sqlserver") {
    return {
        "ALTER TABLE {table} ADD {zone} AS CAST(FLOOR(CAST({lat} AS FLOAT) * {zones}) AS INT) "
        "PERSISTED",
        "CREATE INDEX {index} ON {table} ({zone}, {lon}, {lat})"};
  }
  if (dialect == "sybase") {
    return {
        "ALTER TABLE {table} ADD {zone} AS CONVERT(INT, FLOOR(CONVERT(DOUBLE PRECISION, {lat}) * "
        "{zones})) MATERIALIZED",
        "CREATE INDEX {index} ON {table} ({zone}, {lon}, {lat})"};
  }
  throw Error("no-zone-index"_code, fmt::format("there is no zone index for {}", dialect),
              "positional joins there need no index");
}

}  // namespace

std::vector<std::string> zone_index_ddl(const Table& table, const std::string& lon,
                                        const std::string& lat, std::string_view dialect) {
  const std::vector<std::string_view> patterns = zone_index_templates(dialect);
  const auto quoted = [&](std::string_view name) { return find_dialect(dialect).quote(name); };
  const auto key = [&](std::string_view pattern, const std::string& column) {
    const std::string cast = "CAST(" + quoted(column) + " AS DOUBLE PRECISION)";
    return replace_all(pattern, "{0}", dialect == "postgres" ? cast : quoted(column));
  };
  const bool qualified = !table.schema.empty() && dialect != "sqlite";
  const std::string name = (qualified ? quoted(table.schema) + "." : "") + quoted(table.name);
  std::vector<std::string> statements;
  statements.reserve(patterns.size());
  for (const std::string_view pattern : patterns) {
    statements.push_back(fmt::format(
        fmt::runtime(pattern), fmt::arg("table", name), fmt::arg("zone_key", key(zone_key, lat)),
        fmt::arg("lon_key", key(wrapped_lon_key, lon)), fmt::arg("lon", quoted(lon)),
        fmt::arg("lat", quoted(lat)), fmt::arg("index", quoted(table.name + "_zones")),
        fmt::arg("zone", quoted("adql_zone")), fmt::arg("zones", zones_per_degree)));
  }
  return statements;
}

std::optional<SkyIndex> recognise_sky_index(const Table& table, const std::vector<IndexKey>& keys) {
  std::vector<KeyShape> shapes;
  for (const IndexKey& key : keys) {
    // Only the zone may be generated: any other key stands for its column.
    const bool plain = key.expression.empty() || (!shapes.empty() && !key.column.empty());
    shapes.push_back(
        key_shape(table, plain ? KeyTokens{{key.column, true}} : key_tokens(key.expression)));
  }
  return index_of_shapes(shapes, keys.empty() ? "" : keys[0].column);
}

std::optional<SkyIndex> recognise_sky_index(const Table& table, std::string_view create_index) {
  std::vector<KeyShape> shapes;
  KeyTokens key;
  int depth = 0;
  bool listed = false;
  for (const KeyToken& token : key_tokens(create_index)) {
    if (depth == 0 && (token.is("where") || token.is("brin") || token.is("hash")))
      return std::nullopt;
    depth += static_cast<int>(token.is("(")) - static_cast<int>(token.is(")"));
    const bool closes = depth == 0 && token.is(")");
    if (!listed && (closes || (depth == 1 && token.is(",")))) {
      shapes.push_back(key_shape(table, key));
      key.clear();
      listed = closes;
    } else if (depth > 0) {
      key.push_back(token);
    }
  }
  return index_of_shapes(shapes, "");
}

}  // namespace adql
