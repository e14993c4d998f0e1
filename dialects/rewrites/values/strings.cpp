// LIKE, the string functions, and the ivo_ functions that search text.

#include <algorithm>

#include "base/text.h"
#include "dialects/rewrites/values.h"

namespace adql::bound {
namespace {

const std::string* literal_text(const ExprPtr& expr) {
  return expr->op == Op::Literal ? std::get_if<std::string>(&expr->value()) : nullptr;
}

bool is_empty_literal(const ExprPtr& expr) {
  const std::string* characters = literal_text(expr);
  return characters != nullptr && characters->empty();
}

ExprPtr lowered(const ExprPtr& value) {
  const std::string* characters = literal_text(value);
  const auto is_ascii = [](unsigned char c) { return c < 0x80; };
  if (characters != nullptr && std::ranges::all_of(*characters, is_ascii)) {
    return text(to_lower(*characters));
  }
  return function("lower", Type::Text, {value});
}

ExprPtr lower_like(const Dialect& dialect, const ExprPtr& like) {
  const bool folds = like->op == Op::ILike;
  ExprPtr pattern = folds ? lowered(like->args[1]) : like->args[1];
  for (const auto& [from, to] : dialect.pattern_escapes) {
    const std::string* characters = literal_text(pattern);
    pattern = characters != nullptr
                  ? text(replace_all(*characters, from, to))
                  : function("replace", Type::Text, {pattern, text(from), text(to)});
  }
  ExprPtr subject = like->args[0];
  if (folds) {
    // If the pattern is still a literal it is all ASCII, so the case of other letters is no matter.
    const bool is_ascii = pattern->op == Op::Literal && dialect.has("lower ascii");
    subject = is_ascii ? function("lower ascii", Type::Text, {subject}) : lowered(subject);
  }
  if (literal_text(pattern) == nullptr && dialect.spellings("like").or_null)
    return function_or_null("like", Type::Condition, {subject, pattern});
  return function("like", Type::Condition, {subject, pattern});
}

ExprPtr concatenation(const Dialect& dialect, const Exprs& operands) {
  Exprs parts;
  for (const ExprPtr& operand : operands) {
    // Only on the left, where the engine can still tell that the part is a grouping key.
    if (parts.empty() && is_call(operand, "concat") && operand->args.size() < 50) {
      parts.insert(parts.end(), operand->args.begin(), operand->args.end());
    } else if (!is_empty_literal(operand)) {
      parts.push_back(operand);
    }
  }
  if (parts.size() < 2) return parts.empty() ? operands.front() : parts.front();
  ExprPtr whole = function("concat", Type::Text, parts);
  if (!dialect.concat_skips_nulls) return whole;
  Exprs present;
  for (const ExprPtr& part : parts) {
    if (literal_text(part) == nullptr) present.push_back(negation(is_null(part)));
  }
  return present.empty() ? whole : choose(all_of(present), whole);
}

/// Past the length of any text, and within 32 bits.
constexpr std::int64_t far_position = 1'000'000'000;

ExprPtr clipped(const ExprPtr& value, std::int64_t least) {
  if (const auto* known = std::get_if<std::int64_t>(&value->value());
      known && value->op == Op::Literal) {
    return integer(std::clamp(*known, least, far_position));
  }
  return operation(
      Op::Case, Type::Integer,
      {compare(Op::Less, value, integer(least)), integer(least),
       compare(Op::Greater, value, integer(far_position)), integer(far_position), value});
}

/// Engines count a start below 1 from the end, or give nothing; in ADQL it uses up the length.
ExprPtr lower_substring(const Dialect& dialect, const Exprs& args) {
  const auto narrow = [&](const ExprPtr& n) {
    return dialect.narrow_integers && n->op != Op::Literal ? plain_cast(dialect, n, Type::Integer)
                                                           : n;
  };
  const ExprPtr from = narrow(clipped(args[1], 1));
  if (args.size() == 2) return function("substring to end", Type::Text, {args[0], from});

  ExprPtr length = args[2];
  if (constant_number(args[1]).value_or(0) < 1) {
    const ExprPtr skipped = choose(compare(Op::Less, args[1], integer(1)),
                                   clipped(args[1], -far_position) - integer(1), integer(0));
    length = clipped(length, 0) + skipped;
  }
  length = clipped(length, 0);
  if (constant_number(args[2]).value_or(-1) < 0) {
    length = choose(compare(Op::GreaterEqual, args[2], integer(0)), length);
  }
  return function("substring", Type::Text, {args[0], from, narrow(length)});
}

ExprPtr framed(const Dialect& dialect, const char* frame, const ExprPtr& inner) {
  return concatenation(dialect, {text(frame), inner, text(frame)});
}

ExprPtr one_or_zero(const ExprPtr& test) {
  return choose(test, integer(1), integer(0));
}

/// Lower-case text holds no X, so an X can mark each place where the word stands.
ExprPtr has_word(const Dialect& dialect, const Exprs& args) {
  const ExprPtr marked =
      function("replace", Type::Text, {lowered(args[0]), lowered(args[1]), text("X")});
  return one_or_zero(function("has word", Type::Condition, {framed(dialect, ".", marked)}));
}

ExprPtr hash_list_has(const Dialect& dialect, const Exprs& args) {
  const ExprPtr place =
      function("position", Type::Integer,
               {framed(dialect, "#", lowered(args[1])), framed(dialect, "#", lowered(args[0]))});
  return one_or_zero(compare(Op::Greater, place, integer(0)));
}

}  // namespace

ExprPtr lower_text(const Rewriting& rewriting, const ExprPtr& expr) {
  const Dialect& dialect = rewriting.dialect;
  const Exprs& args = expr->args;
  if (expr->op == Op::Like || expr->op == Op::ILike) return lower_like(dialect, expr);
  if (expr->op != Op::Function) return nullptr;
  if (expr->function() == "concat") return concatenation(dialect, args);
  if (expr->function() == "substring") return lower_substring(dialect, args);
  if (expr->function() == "ivo_hasword") return has_word(dialect, args);
  if (expr->function() == "ivo_hashlist_has") return hash_list_has(dialect, args);
  if (expr->function() == "replace" && is_empty_literal(args[1]) && literal_text(args[2]))
    return args[0];
  if (expr->function() == "replace" && !literal_text(args[2]) &&
      dialect.spellings("replace").or_null) {
    return function_or_null("replace", expr->type, args);
  }
  if (dialect.empty_text || std::ranges::none_of(args, is_empty_literal)) return nullptr;
  if (expr->function() == "replace" && !is_empty_literal(args[0]) && !is_empty_literal(args[1])) {
    return function("remove", Type::Text, {args[0], args[1]});
  }
  if (expr->function() == "nullif" || expr->function() == "coalesce") return nullptr;
  rewriting.cannot_express(expr->range, "empty text in " + to_upper(expr->function().name()),
                           "the engine takes '' for one blank");
}

}  // namespace adql::bound
