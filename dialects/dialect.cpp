#include "adql/dialects/dialect.h"

#include <algorithm>

#include "base/text.h"
#include "compiler/bound/sql_template.h"
#include "dialects/names.h"

namespace adql {
namespace {

FunctionId function_of_template(std::string_view name) {
  if (const auto function = FunctionId::find(name)) return *function;
  std::vector<std::string> names;
  for (const Function& function : function_registry) names.emplace_back(function.name);
  throw Error("bad-template"_code, "there is no function " + std::string(name) + " to give SQL for",
              did_you_mean(name, names));
}

}  // namespace

void Dialect::define(const Templates& changes) {
  constexpr std::string_view or_null = " or null";
  constexpr std::string_view with = " with ";
  templates.resize(FunctionId::count);
  for (const auto& [key, source] : changes) {
    const std::size_t suffix =
        key.ends_with(or_null) ? key.size() - or_null.size() : std::min(key.find(with), key.size());
    Spellings& spellings = templates[function_of_template(key.substr(0, suffix)).row()];
    auto& slot = suffix == key.size() ? spellings.plain
                 : key.ends_with(or_null)
                     ? spellings.or_null
                     : spellings.by_extension[key.substr(suffix + with.size())];
    slot = source.empty() ? nullptr : std::make_shared<const bound::SqlTemplate>(source);
  }
}

const Dialect::Spellings& Dialect::spellings(FunctionId function) const {
  static const Spellings none;
  return templates.empty() ? none : templates[function.row()];
}

const std::string* Dialect::template_of(const UserFunction& function) const {
  auto found = function.templates.find(name);
  if (found == function.templates.end()) found = function.templates.find(takes_templates_of);
  return found == function.templates.end() ? nullptr : &found->second;
}

bool Dialect::has(FunctionId function) const {
  return spellings(function).plain != nullptr;
}

std::string Dialect::temporary_name(std::string_view table) const {
  if (!upload_schema.empty())
    return upload_schema + "." + quote(table.substr(table.starts_with('#') ? 1 : 0));
  if (temporary_prefix.empty()) return quote(table);
  if (table.starts_with(temporary_prefix)) table.remove_prefix(temporary_prefix.size());
  const std::string full = temporary_prefix + std::string(table);
  return plain_name(table) == table ? full : quote(full);
}

std::string Dialect::quote(std::string_view identifier) const {
  if (needs_no_quotes && needs_no_quotes(identifier)) return std::string(identifier);
  const auto doubled = static_cast<std::size_t>(std::ranges::count(identifier, close_quote));
  std::string quoted(identifier.size() + doubled + 2, close_quote);
  auto at = quoted.begin();
  *at++ = open_quote;
  for (const char c : identifier) {
    *at = c;
    at += c == close_quote ? 2 : 1;
  }
  return quoted;
}

}  // namespace adql
