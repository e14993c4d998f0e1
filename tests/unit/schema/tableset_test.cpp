#include "schema/tableset.h"

#include <catch2/catch.hpp>

#include "adql/schema/metadata.h"
#include "schema/match_metadata.h"
#include "schema/merge.h"

namespace adql {
namespace {

Table table_with_everything() {
  Table table{.archive = "A", .schema = "my schema", .name = "II/246.1/\"out\"", .row_count = 7};
  table.description = "<b> & \"so\" on";
  table.columns = {{.name = "id", .type = Type::BigInt, .nullable = false},
                   {.name = "RA (deg)", .type = Type::Double, .unit = "deg", .frame = "FK5"},
                   {.name = "de", .type = Type::Real, .needs_conversion = true},
                   {.name = "s_region", .type = Type::Text},
                   {.name = "flux", .type = Type::Opaque, .array_type = "float", .array_size = "3"},
                   {.name = "n", .type = Type::Number},
                   {.name = "outline", .type = Type::Polygon}};
  table.indexes = {{{"n", "id"}, true, true}, {{"RA (deg)", "de"}}};
  table.sky_indexes = {{SkyIndex::Kind::Q3c, "RA (deg)", "de"}};
  set_match_metadata(table, "position", "RA (deg),de", "test");
  set_match_metadata(table, "sigma", "0.1", "test");
  return table;
}

}  // namespace

TEST_CASE("a tableset holds all that a catalog does") {
  Catalog catalog{.extensions = {"q3c"}};
  catalog.tables = {std::make_shared<Table>(table_with_everything())};
  catalog.functions = parse_function_file("f(x REAL) -> BIGINT\n  mysql: f({0}, 'a;b')", "file");
  catalog.footprints = {parse_footprint("cam(a, d) = CIRCLE('x;y', a, d, 1)")};

  const std::string xml = write_tableset(catalog);
  const Catalog read = parse_tableset(xml, "file");
  CHECK(write_tableset(read) == xml);
  CHECK_FALSE(read.complete);
  CHECK(read.functions.at(0).templates == catalog.functions[0].templates);
  CHECK(read.footprints.at(0).shape == catalog.footprints[0].shape);

  const Table& before = *catalog.tables[0];
  const Table& after = *read.tables.at(0);
  CHECK(std::tie(after.archive, after.schema, after.name, after.description, after.row_count) ==
        std::tie(before.archive, before.schema, before.name, before.description, before.row_count));
  const auto fields = [](const Column& c) {
    return std::tie(c.name, c.type, c.unit, c.frame, c.array_size, c.nullable, c.needs_conversion);
  };
  CHECK(std::ranges::equal(after.columns, before.columns, {}, fields, fields));
  CHECK(std::ranges::equal(after.indexes, before.indexes, {}, &Index::columns, &Index::columns));
  CHECK(after.sky_indexes.at(0).lon == "RA (deg)");
  CHECK(after.match.sigma == 0.1);
}

TEST_CASE("merging keeps stored spellings and published meanings") {
  Table stored{.schema = "public", .name = "stars", .in_default_schema = true};
  stored.columns = {{"id", Type::BigInt}, {"flag", Type::Boolean}, {"err", Type::Double}};
  Table published{.name = "Stars"};
  published.columns = {
      {"ID", Type::Integer}, {"Flag", Type::SmallInt}, {"Err", Type::Double, "mas"}, {"gone"}};
  set_match_metadata(published, "sigma", "Err", "test");

  Diagnostics diagnostics;
  const Catalog merged = merge_catalogs({{std::make_shared<Table>(published)}},
                                        {{std::make_shared<Table>(stored)}}, diagnostics);
  const Table& table = *merged.tables.at(0);
  CHECK(table.columns.at(0).type == Type::BigInt);
  CHECK(table.columns.at(1).type == Type::SmallInt);
  CHECK(table.columns.at(1).needs_conversion);
  CHECK(table.columns.at(2).unit == "mas");
  CHECK(table.match.error_columns == std::vector<std::string>{"err"});
  REQUIRE(diagnostics.size() == 1);
  CHECK(diagnostics[0].code == "column-not-stored");
}

}  // namespace adql
