#pragma once

#include <string_view>

#include "adql/schema/catalog.h"
#include "schema/xml/xml.h"

// Our attributes on <tableset>, <table> and <column>, as schema/xsd/tableset.xsd declares them.

namespace adql {

constexpr std::string_view tableset_namespace = "urn:adqlc:tableset:1";

void read_extensions(const XmlElement& element, Catalog& catalog);
void read_extensions(const XmlElement& element, Table& table);
void read_extensions(const XmlElement& element, Column& column);

void write_extensions(const Catalog& catalog, XmlElement& element);
/// Adds, to a <table> and its columns, whatever is lost when they are read as `plain`.
void write_extensions(const Table& table, const Table& plain, XmlElement& element);
/// Adds the match metadata to a table's first column, as flags such as `adqlc:epoch=2016`.
void write_match_flags(const Table& table, XmlElement& element);

}  // namespace adql
