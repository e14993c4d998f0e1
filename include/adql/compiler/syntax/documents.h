#pragma once

#include <string>
#include <string_view>

#include "adql/compiler/syntax/parse.h"

// A query as a document: its syntax tree in XML or JSON, or ADQL/x. parse() reads them all.

namespace adql {

/// Throws Error if the query holds a control character, which XML cannot.
std::string to_xml(const Node& tree);
std::string to_json(const Node& tree);

/// ADQL/x 1.0, the form that SkyNodes exchanged. Throws Error at the first construct that it lacks.
std::string to_adqlx(const Node& script);

/// Whether the text starts as XML or JSON does, which ADQL cannot.
bool is_document(std::string_view text);

/// The query in a document, as ADQL that parses. Throws Error, naming `file`.
std::string document_to_adql(std::string_view document, const std::string& file = "query");

}  // namespace adql
