#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "adql/compiler/syntax/documents.h"
#include "adql/compiler/syntax/format.h"
#include "base/stack.h"
#include "base/text.h"
#include "compiler/syntax/documents/adqlx.h"
#include "compiler/syntax/documents/vocabulary.h"
#include "compiler/syntax/limits.h"
#include "compiler/syntax/parser/parser.h"

namespace adql {
namespace {

char first_mark(std::string_view text) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  const std::size_t start = text.find_first_not_of(" \t\r\n");
  return start == std::string_view::npos ? ' ' : text[start];
}

void check_document_size(std::string_view document, const std::string& file) {
  const auto is_mark = [](char c) {
    return c == '<' || c == '=' || c == '{' || c == '[' || c == ',';
  };
  if (document.size() > limits::query_bytes ||
      static_cast<std::size_t>(std::count_if(document.begin(), document.end(), is_mark)) >
          limits::document_marks) {
    throw Error::in_file(
        "query-too-large"_code, file, 0,
        fmt::format("the document has more than {} MiB, or {} tags, attributes and fields",
                    limits::query_bytes >> 20U, limits::document_marks),
        "send the query as ADQL text");
  }
}

Node read_any_tree(std::string_view document, const std::string& file) {
  if (first_mark(document) == '{') return documents::read_json_tree(document, file);
  const XmlElement root = parse_xml(document, file, 2 * limits::tree_depth);
  if (root.name == "Select") return documents::read_adqlx(root);
  if (root.name == "script") return documents::read_xml_tree(root);
  throw root.error("bad-tree"_code, fmt::format("<{}> is not a query", root.name),
                   "a syntax tree starts with <script>, and ADQL/x with <Select>");
}

/// The first node of `tree` that differs from its twin in anything but brackets.
const Node* first_difference(const Node& tree, const Node& twin) {
  const auto flags = [](const Node& node) {
    return node.flags | static_cast<std::uint16_t>(Flag::Bracketed);
  };
  if (tree.kind != twin.kind || tree.text != twin.text || flags(tree) != flags(twin) ||
      tree.children.size() != twin.children.size()) {
    return &tree;
  }
  for (std::size_t i = 0; i < tree.children.size(); ++i) {
    if (const Node* found = first_difference(tree.children[i], twin.children[i])) return found;
  }
  return nullptr;
}

}  // namespace

bool is_document(std::string_view text) {
  const char mark = first_mark(text);
  return mark == '<' || mark == '{';
}

/// A tree is a query's exactly if printing and parsing it gives it back. So the grammar is the only
/// judge, and nothing can be smuggled in as the text of a name or a number.
std::string document_to_adql(std::string_view document, const std::string& file) {
  if (stack_is_short()) return on_large_stack([&] { return document_to_adql(document, file); });
  check_document_size(document, file);
  const Node tree = read_any_tree(document, file);
  const auto refusal = [&](std::string_view why) {
    return Error::in_file("bad-tree"_code, file, 0,
                          fmt::format("the tree is not that of a query: {}", why));
  };
  std::string text;
  try {
    text = to_adql(tree);
  } catch (const std::out_of_range&) {
    throw refusal("a node lacks one of its children");
  }
  const Parsed parsed = parser::parse_text(text, parser::Goal::Script, Mode::Extended);
  if (!parsed.tree) {
    const Diagnostic& fault = parsed.diagnostics[0];
    if (!fault.code.starts_with("query-too-")) throw refusal(fault.message);
    throw Error::in_file({fault.code}, file, 0, fault.message, fault.hint);
  }
  if (const Node* wrong = first_difference(tree, *parsed.tree)) {
    throw refusal(
        fmt::format("a {} node has the wrong text, flags or children", to_string(wrong->kind)));
  }
  return text;
}

}  // namespace adql
