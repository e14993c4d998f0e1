#include "dialects/rewrites/text_keys.h"

#include <algorithm>

namespace adql::bound {

bool TextKeys::is_inexact(const ExprPtr& value, Purpose purpose) const {
  const Dialect::Text text = rewriting_.dialect.text;
  if (text == Dialect::Text::Exact) return false;
  if (text == Dialect::Text::Padded) return may_end_in_blank(value, rewriting_.origins);
  if (text == Dialect::Text::SortsByLocale && purpose == Purpose::Equality) return false;
  if (text == Dialect::Text::Collated && !value->has_column && !value->has_subquery) return false;
  return (value->type == Type::Text || value->type == Type::Unknown) &&
         !(value->op == Op::Literal && adql::is_null(value->value())) &&
         !rewriting_.is_wildcard(value);
}

bool TextKeys::is_uncertain(const ExprPtr& value) const {
  if (is(Dialect::Text::Padded)) return false;  // Keys are made only beside computed text.
  // A column that is compared with '2020-01-01' may hold timestamps.
  return value->type == Type::Unknown || rewriting_.origins.guessed.contains(value->column());
}

ExprPtr TextKeys::key(const ExprPtr& value) const {
  if (is(Dialect::Text::Padded) && !may_end_in_blank(value, rewriting_.origins)) {
    return function("trimmed key", Type::Text, {value});
  }
  if (value->op == Op::Literal) {
    const auto* text = std::get_if<std::string>(&value->value());
    if (text == nullptr) return value;
    // Other text may be written with a collation of its own.
    const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '\\'; };
    const bool plain = !are_separate() || std::ranges::all_of(*text, is_plain);
    return function(plain ? FunctionId("literal key") : "text key", Type::Text, {value});
  }
  if (!is_uncertain(value)) return function("text key", Type::Text, {value});
  if (rewriting_.dialect.text != Dialect::Text::Collated) rewriting_.note_unknown_type();
  return function("any key", value->type, {value});
}

ExprPtr TextKeys::is_text(const ExprPtr& value) const {
  return function("is text", Type::Condition, {value});
}

ExprPtr TextKeys::key_or_null(const ExprPtr& value) const {
  return is_uncertain(value) ? choose(is_text(value), key(value)) : key(value);
}

ExprPtr TextKeys::from_key(const ExprPtr& key, Type type) const {
  return function("text from key", type, {key});
}

Exprs TextKeys::keys(const ExprPtr& value, Purpose purpose) const {
  if (!is_inexact(value, purpose) || value->op == Op::Literal) return {value};
  if (!are_separate()) return {key(value)};
  Exprs found = purpose == Purpose::Equality ? Exprs{value, key_or_null(value)}
                : is_uncertain(value)        ? Exprs{key_or_null(value), value}
                                             : Exprs{key(value)};
  // Groups too may be found by sorting.
  if (rewriting_.dialect.has("sort check"))
    found.push_back(function("sort check", Type::Integer, {value}));
  return found;
}

}  // namespace adql::bound
