#include "adql/compiler/syntax/parse.h"

#include "adql/compiler/syntax/documents.h"
#include "adql/compiler/syntax/search.h"
#include "compiler/syntax/parser/parser.h"

namespace adql {
namespace {

/// Ranges would point into ADQL text that the caller has never seen, so they are left out.
Parsed parse_document(std::string_view document, Mode mode) {
  Parsed result;
  try {
    Parsed parsed = parser::parse_text(document_to_adql(document), parser::Goal::Script, mode);
    result.tree = std::move(parsed.tree);
    if (result.tree) rewrite(*result.tree, [](Node& node) { node.range = {}; });
    for (Diagnostic diagnostic : parsed.diagnostics) {
      diagnostic.range = {};
      result.diagnostics.add(std::move(diagnostic));
    }
  } catch (const Error& error) {
    result.diagnostics.add(error.diagnostic());
  }
  return result;
}

}  // namespace

Parsed parse(std::string_view text, Mode mode) {
  if (is_document(text)) return parse_document(text, mode);
  return parser::parse_text(text, parser::Goal::Script, mode);
}

Parsed parse_expression(std::string_view text) {
  return parser::parse_text(text, parser::Goal::Expression, Mode::Extended);
}

}  // namespace adql
