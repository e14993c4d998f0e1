#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "adql/base/diagnostic.h"
#include "adql/schema/metadata.h"
#include "base/file.h"
#include "base/text.h"
#include "schema/lists.h"
#include "schema/type_names.h"

namespace adql {
namespace {

bool is_function_name(std::string_view name) {
  return quote_if_irregular(name) == name;
}

Error bad_signature(std::string_view signature, std::string_view cause) {
  return {"bad-signature"_code, fmt::format("cannot read \"{}\": {}", trim(signature), cause),
          "write it as name(x REAL, y REAL) -> REAL"};
}

UserFunction::Parameter parse_parameter(std::string_view text, std::string_view signature) {
  const std::size_t blank = text.find_first_of(" \t\n");
  if (blank == std::string_view::npos || !is_function_name(text.substr(0, blank))) {
    throw bad_signature(signature, fmt::format("\"{}\" is not a name and a type", text));
  }
  return {std::string(text.substr(0, blank)), type_named(text.substr(blank))};
}

std::string signature_type(Type type) {
  switch (type) {
    case Type::Unknown: return "ANY";
    case Type::Number: return "NUMERIC";
    case Type::Opaque: return "BLOB";
    default: return std::string(to_string(type));
  }
}

void check_placeholders(const UserFunction& function, std::string_view sql) {
  for (std::size_t at = sql.find('{'); at != std::string_view::npos; at = sql.find('{', at + 1)) {
    std::size_t index = 0;
    const auto [end, error] = std::from_chars(sql.data() + at + 1, sql.data() + sql.size(), index);
    if (error != std::errc() || end == sql.data() + sql.size() || *end != '}') continue;
    if (index >= function.parameters.size()) {
      throw Error("bad-function-file"_code,
                  fmt::format("{} has no argument {{{}}}", function.name, index),
                  "the first argument is {0}");
    }
  }
}

void add_template(std::vector<UserFunction>& functions, std::string_view line) {
  const std::size_t colon = line.find(':');
  const std::string dialect = to_lower(trim(line.substr(0, colon)));
  const std::string_view sql = colon == std::string_view::npos ? "" : trim(line.substr(colon + 1));
  if (functions.empty() || !is_function_name(dialect) || sql.empty()) {
    throw Error("bad-function-file"_code, "expected a signature, or \"dialect: SQL\" below one");
  }
  check_placeholders(functions.back(), sql);
  if (!functions.back().templates.emplace(dialect, sql).second) {
    throw Error("bad-function-file"_code,
                fmt::format("{} already has SQL for {}", functions.back().name, dialect));
  }
}

void read_function_line(std::vector<UserFunction>& functions, std::string_view line) {
  if (line.empty() || line.starts_with('#') || line == "version 1") return;
  if (line.starts_with("version ")) {
    throw Error("bad-function-file"_code, fmt::format("this program cannot read {}", line));
  }
  if (line.find('(') < line.find(':')) {
    functions.push_back(parse_signature(line));
  } else {
    add_template(functions, line);
  }
}

}  // namespace

UserFunction parse_signature(std::string_view signature) {
  const std::size_t arrow = signature.rfind("->");
  if (arrow == std::string_view::npos || trim(signature.substr(arrow + 2)).empty()) {
    throw bad_signature(signature, "it has no result type");
  }
  const std::optional<NamedList> call = split_named_list(signature.substr(0, arrow));
  if (!call || !is_function_name(call->name)) {
    throw bad_signature(signature, "it does not start with a name and brackets");
  }
  UserFunction function{.name = call->name, .result = type_named(signature.substr(arrow + 2))};
  for (const std::string& parameter : call->items) {
    function.parameters.push_back(parse_parameter(parameter, signature));
  }
  return function;
}

std::string signature_of(const UserFunction& function) {
  std::vector<std::string> parameters;
  parameters.reserve(function.parameters.size());
  for (const auto& [name, type] : function.parameters) {
    parameters.push_back(name + " " + signature_type(type));
  }
  return fmt::format("{}({}) -> {}", function.name, join(parameters, ", "),
                     signature_type(function.result));
}

std::vector<UserFunction> parse_function_file(std::string_view text, const std::string& file) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  std::vector<UserFunction> functions;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::size_t end = std::min(text.find('\n'), text.size() - 1) + 1;
    try {
      read_function_line(functions, trim(text.substr(0, end)));
    } catch (const Error& error) {
      const Diagnostic& fault = error.diagnostic();
      throw Error::in_file({fault.code}, file, number, fault.message, fault.hint);
    }
    text.remove_prefix(end);
  }
  return functions;
}

std::vector<UserFunction> read_function_file(const std::string& path) {
  return parse_function_file(read_file(path), path);
}

std::string write_function_file(const std::vector<UserFunction>& functions) {
  std::string text = "version 1\n";
  for (const UserFunction& function : functions) {
    text += signature_of(function) + "\n";
    for (const auto& [dialect, sql] : function.templates) {
      text += fmt::format("  {}: {}\n", dialect, replace_all(sql, "\n", " "));
    }
  }
  return text;
}

Footprint parse_footprint(std::string_view definition) {
  const std::size_t equals = definition.find('=');
  const std::optional<NamedList> head = split_named_list(definition.substr(0, equals));
  const std::string_view shape =
      equals == definition.npos ? "" : trim(definition.substr(equals + 1));
  if (!head || shape.empty() || !is_function_name(head->name) ||
      !std::ranges::all_of(head->items, is_function_name)) {
    throw Error("bad-footprint"_code, fmt::format("cannot read \"{}\"", trim(definition)),
                "write it as name(ra, dec) = CIRCLE(ra, dec, 0.1)");
  }
  return {head->name, head->items, std::string(shape)};
}

std::string definition_of(const Footprint& footprint) {
  return fmt::format("{}({}) = {}", footprint.name, join(footprint.parameters, ", "),
                     footprint.shape);
}

}  // namespace adql
