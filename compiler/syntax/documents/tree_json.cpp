#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "adql/compiler/syntax/documents.h"
#include "base/stack.h"
#include "compiler/syntax/documents/vocabulary.h"
#include "compiler/syntax/limits.h"

namespace adql {
namespace documents {
namespace {

using Json = nlohmann::json;

/// So that the text of a deep tree grows in step with it.
constexpr std::size_t widest_indent = 120;

void append_fields(const Node& node, std::string& out) {
  out += fmt::format(R"("kind": "{}")", to_string(node.kind));
  if (node.kind == Kind::Script) out += fmt::format(R"(, "version": {})", tree_version);
  if (!node.text.empty() || node.kind == Kind::String) {
    out += R"(, "text": )" + Json(node.text).dump(-1, ' ', false, Json::error_handler_t::replace);
  }
  for (const auto& [flag, name] : flag_names) {
    if (node.has(flag)) out += fmt::format(R"(, "{}": true)", name);
  }
  if (node.range.line > 0) {
    out += fmt::format(R"(, "line": {}, "column": {})", node.range.line, node.range.column);
  }
}

/// One node to a line, which is a sixth of the lines that a general printer makes.
void append_json(const Node& node, std::size_t indent, std::string& out) {
  out.append(indent, ' ') += '{';
  append_fields(node, out);
  for (const Node& child : node.children) {
    out += &child == node.children.data() ? ", \"children\": [\n" : ",\n";
    append_json(child, std::min(indent + 2, widest_indent), out);
  }
  out += node.children.empty() ? "}" : "]}";
}

class JsonReader {
 public:
  explicit JsonReader(const std::string& file) : file_(file) {}

  Node read(const Json& object, std::size_t depth) const {
    if (depth > limits::tree_depth) {
      throw Error::in_file("query-too-deep"_code, file_, 0,
                           fmt::format("the tree is more than {} levels deep", limits::tree_depth));
    }
    Node node{kind_of(object)};
    for (auto field = object.begin(); field != object.end(); ++field) {
      if (field.key() == "children" && field->is_array()) {
        for (const Json& child : *field) node.children.push_back(read(child, depth + 1));
      } else {
        read_field(field.key(), *field, node);
      }
    }
    return node;
  }

  Error error(std::string message) const {
    return Error::in_file("bad-tree"_code, file_, 0, std::move(message));
  }

 private:
  Kind kind_of(const Json& object) const {
    const auto name = object.find("kind");
    if (name == object.end() || !name->is_string())
      throw error(R"(each node is an object with a "kind")");
    const std::optional<Kind> kind = kind_named(name->get_ref<const std::string&>());
    if (!kind) throw error(fmt::format("a tree has no {} node", name->dump()));
    return *kind;
  }

  void read_field(const std::string& key, const Json& value, Node& node) const {
    if (const std::optional<Flag> flag = flag_named(key); flag && value.is_boolean()) {
      if (value.get<bool>()) node.set(*flag);
    } else if (key == "text" && value.is_string()) {
      node.text = value.get<std::string>();
    } else if (key == "version") {
      if (value != tree_version)
        throw error(fmt::format("only version {} of the tree can be read", tree_version));
    } else if (key != "kind" && key != "line" && key != "column") {
      throw error(fmt::format(R"(a node cannot have "{}" as a {})", key, value.type_name()));
    }
  }

  const std::string& file_;
};

}  // namespace

Node read_json_tree(std::string_view text, const std::string& file) {
  const JsonReader reader(file);
  try {
    return reader.read(Json::parse(text), 1);
  } catch (const Json::exception& problem) {
    const std::string_view what = problem.what();
    throw reader.error(fmt::format("not valid JSON: {}", what.substr(what.find(' ') + 1, 200)));
  }
}

}  // namespace documents

std::string to_json(const Node& tree) {
  if (stack_is_short()) return on_large_stack([&] { return to_json(tree); });
  std::string out;
  documents::append_json(tree, 0, out);
  return out + "\n";
}

}  // namespace adql
