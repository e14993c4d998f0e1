#include "compiler/syntax/parse.h"

#include "compiler/syntax/parser/keywords.h"
#include "compiler/syntax/parser/mismatch.h"
#include "compiler/syntax/parser/recognise.h"
#include "compiler/syntax/parser/scanner.h"
#include "compiler/syntax/parser/signposts.h"
#include "compiler/syntax/parser/strict.h"
#include "compiler/syntax/parser/tree_builder.h"

namespace adql {
namespace parser {
namespace {

/// text -> tokens -> the rules that they match -> tree
std::optional<Node> read_tree(std::string_view text, Goal goal, Mode mode,
                              Diagnostics& diagnostics) {
  Scanned source = scan(text, diagnostics);
  if (diagnostics.size() >= most_errors) return std::nullopt;
  mark_keywords(source.tokens, mode);
  const Tokens tokens = with_signposts(source.tokens);
  const Recognised recognised = recognise(tokens, goal);
  if (recognised.mismatch) report_mismatches(tokens, *recognised.mismatch, goal, diagnostics);
  if (diagnostics.has_errors()) return std::nullopt;

  Node tree = build_tree(tokens, recognised.matches);
  if (mode == Mode::Strict) check_strict(tree, source, diagnostics);
  if (diagnostics.has_errors()) return std::nullopt;
  return tree;
}

Parsed parse_as(std::string_view text, Goal goal, Mode mode) {
  Parsed parsed;
  try {
    parsed.tree = read_tree(text, goal, mode, parsed.diagnostics);
  } catch (const Error& error) {
    parsed.diagnostics.add(error.diagnostic());
  }
  return parsed;
}

}  // namespace
}  // namespace parser

Parsed parse(std::string_view text, Mode mode) {
  return parser::parse_as(text, parser::Goal::Script, mode);
}

Parsed parse_expression(std::string_view text) {
  return parser::parse_as(text, parser::Goal::Expression, Mode::Extended);
}

}  // namespace adql
