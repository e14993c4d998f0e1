// CAST rounds to the nearest integer, gives NULL for text that is no number or timestamp, and is an
// error where the value does not fit.

#include <limits>

#include "compiler/bound/sql_template.h"
#include "dialects/rewrites/values.h"

namespace adql::bound {
namespace {

ExprPtr converted(const Rewriting& rewriting, const ExprPtr& value, const std::string& from,
                  const std::string& to, Type type) {
  const std::string name = from + " to " + to;
  const FunctionId conversion = FunctionId::find(name).value_or(FunctionId());
  if (rewriting.dialect.has(conversion)) return function(conversion, type, {value});
  if (from == "unknown" || from == "number") rewriting.needs_schema(value, "to cast it");
  rewriting.cannot_express(value->range, "a cast from " + name);
}

ExprPtr to_text(const Rewriting& rewriting, const ExprPtr& value) {
  const auto from = [&](const char* kind) {
    return converted(rewriting, value, kind, "text", Type::Text);
  };
  const Dialect& dialect = rewriting.dialect;
  if (value->type == Type::HugeInt && dialect.has("huge to text")) return from("huge");
  if (is_integer(value->type)) return from("integer");
  switch (value->type) {
    case Type::Text: return value;
    case Type::Real: return from(rewriting.dialect.has("real to text") ? "real" : "double");
    case Type::Double: {
      // Engines differ in where a zero gets a minus sign.
      const ExprPtr tidy = value->op == Op::Column ? value : value + number(0);
      return converted(rewriting, tidy, "double", "text", Type::Text);
    }
    case Type::Decimal: {
      // The engine would keep trailing zeros. A double's text is right for all but long integers.
      const ExprPtr real = plain_cast(dialect, value, Type::Double);
      const ExprPtr is_long = operation(Op::Between, Type::Condition,
                                        {maths("abs", {real}), number(1e15), number(0x1p64)});
      const ExprPtr whole = dialect.has("huge to text") ? sql("{0}", Type::HugeInt, {value})
                                                        : plain_cast(dialect, value, Type::HugeInt);
      return choose(is_long, to_text(rewriting, whole), to_text(rewriting, real));
    }
    case Type::Timestamp: return from("timestamp");
    case Type::Number: return from("number");
    default: return from("unknown");
  }
}

/// From text, or from a column of any type: if need be, by way of its text.
ExprPtr parsed(const Rewriting& rewriting, const ExprPtr& value, const std::string& to,
               FunctionId from_unknown, Type type) {
  if (value->type != Type::Text) rewriting.note_unknown_type();
  if (value->type != Type::Text && rewriting.dialect.has(from_unknown)) {
    return function(from_unknown, type, {value});
  }
  if (value->type != Type::Text && !rewriting.dialect.has("unknown to text")) {
    rewriting.needs_schema(value, "to cast it");
  }
  const bool guessed =
      value->type != Type::Text || rewriting.origins.guessed.contains(value->column());
  const bool any_text = guessed && rewriting.dialect.has("unknown to text");
  return converted(rewriting, any_text ? plain_cast(rewriting.dialect, value, Type::Text) : value,
                   "text", to, type);
}

ExprPtr or_failure(const ExprPtr& too_large, const ExprPtr& value, const ExprPtr& result) {
  const std::string message = "overflow: too large for " + std::string(to_string(result->type));
  return operation(Op::Case, result->type, {too_large, failure(message, value), result});
}

ExprPtr whole_to_bigint(const Dialect& dialect, const ExprPtr& whole, const ExprPtr& value) {
  ExprPtr result = plain_cast(dialect, whole, Type::BigInt);
  if (dialect.casts_check_range) return result;
  constexpr double limit = 9223372036854775808.0;
  return or_failure(any_of({compare(Op::GreaterEqual, value, number(limit)),
                            compare(Op::Less, value, number(-limit))}),
                    value, result);
}

ExprPtr to_double(const Rewriting& rewriting, const ExprPtr& value) {
  if (value->type == Type::Double) return value;
  if (is_numeric(value->type)) return plain_cast(rewriting.dialect, value, Type::Double);
  return parsed(rewriting, value, "double", "unknown to double", Type::Double);
}

ExprPtr to_bigint(const Rewriting& rewriting, const ExprPtr& value) {
  const Dialect& dialect = rewriting.dialect;
  if (is_integer(value->type)) return value;
  if (!is_numeric(value->type))
    return parsed(rewriting, value, "integer", "unknown to integer", Type::BigInt);
  const ExprPtr real = to_double(rewriting, value);
  const bool whole =
      is_call(value, "floor") || is_call(value, "ceiling") || is_call(value, "truncate");
  if (is_floating(value->type)) {
    return whole_to_bigint(dialect, whole ? real : nearest_whole(real), real);
  }
  // It may be an integer that no double holds.
  if (value->type == Type::Number) rewriting.note_unknown_type();
  return operation(
      Op::Case, Type::BigInt,
      {compare(Op::Less, maths("abs", {real}), number(4503599627370496.0)),
       plain_cast(dialect, nearest_whole(real), Type::BigInt),
       compare(Op::Equal, value, integer(std::numeric_limits<std::int64_t>::max())),
       plain_cast(dialect, value, Type::BigInt), whole_to_bigint(dialect, value, real)});
}

ExprPtr narrowed(const Dialect& dialect, const ExprPtr& value, Type type) {
  if (value->type <= type) return value;
  if (dialect.casts_check_range) return plain_cast(dialect, value, type);
  const std::int64_t most = type == Type::SmallInt  ? std::numeric_limits<std::int16_t>::max()
                            : type == Type::Integer ? std::numeric_limits<std::int32_t>::max()
                                                    : std::numeric_limits<std::int64_t>::max();
  const ExprPtr fits =
      operation(Op::Between, Type::Condition, {value, integer(-most - 1), integer(most)});
  // Arithmetic on MySQL's unsigned integers would stay unsigned.
  const ExprPtr result =
      value->type == Type::HugeInt ? plain_cast(dialect, value, type) : sql("{0}", type, {value});
  return or_failure(negation(fits), value, result);
}

ExprPtr within_length(const Dialect& dialect, const ExprPtr& value,
                      std::optional<std::int64_t> most) {
  if (!most) return value;
  const std::string message =
      "overflow: text is longer than " + std::to_string(*most) + " characters";
  return choose(compare(Op::Greater, function("length", Type::Integer, {value}), integer(*most)),
                function("integer to text", Type::Text,
                         {dialect.has("fail") ? failure(message, value) : value}),
                value);
}

ExprPtr to_boolean(const Dialect& dialect, const ExprPtr& value) {
  const ExprPtr test =
      value->type == Type::Condition ? value : compare(Op::NotEqual, value, integer(0));
  if (dialect.has("condition to integer")) {
    return function("condition to integer", Type::Boolean, {test});
  }
  if (test->op == Op::IsNull || test->op == Op::Exists) return choose(test, integer(1), integer(0));
  return operation(Op::Case, Type::Boolean, {test, integer(1), negation(test), integer(0)});
}

}  // namespace

ExprPtr plain_cast(const Dialect& dialect, const ExprPtr& value, Type type) {
  auto name = dialect.type_names.find(type);
  if (name == dialect.type_names.end()) {
    name = dialect.type_names.find(is_integer(type)    ? Type::BigInt
                                   : is_floating(type) ? Type::Double
                                                       : Type::Text);
  }
  return SqlTemplate::cached("CAST({0} AS " + name->second + ")")
      .apply({Op::Function, type, {value}, Call{"cast"}});
}

ExprPtr lower_cast(const Rewriting& rewriting, const ExprPtr& cast) {
  const Dialect& dialect = rewriting.dialect;
  const ExprPtr& value = cast->args[0];
  const Type type = cast->type;
  if (value->op == Op::Literal && adql::is_null(value->value())) return null(type);
  if (value->type == Type::Condition) return to_boolean(dialect, value);
  if (type == Type::Text && cast->in_domain && dialect.has("double to digits")) {
    return function("double to digits", type, {value});
  }
  if (type == Type::Text) return within_length(dialect, to_text(rewriting, value), cast->length());
  if (type == value->type || type == Type::Number || type == Type::Unknown) return value;
  if (may_be_huge(type) && is_numeric(value->type)) return value;  // Engines widen by themselves.
  if (cast->in_domain && is_numeric(value->type)) return plain_cast(dialect, value, type);
  if (type == Type::Boolean) return to_boolean(dialect, value);
  if (is_integer(type)) return narrowed(dialect, to_bigint(rewriting, value), type);
  if (type == Type::Double) return to_double(rewriting, value);
  if (type == Type::Timestamp)
    return parsed(rewriting, value, "timestamp", "unknown to timestamp", type);
  if (type != Type::Real) {
    rewriting.cannot_express(cast->range, "a cast to " + std::string(to_string(type)));
  }
  const ExprPtr real = to_double(rewriting, value);
  return dialect.has("double to real") ? function("double to real", type, {real})
                                       : plain_cast(dialect, real, type);
}

}  // namespace adql::bound
