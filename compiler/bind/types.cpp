#include "compiler/bind/types.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.h"
#include "base/timestamp.h"
#include "compiler/bind/declared_units.h"
#include "compiler/bound/build.h"
#include "compiler/bound/fold_constants.h"
#include "compiler/bound/walk.h"

namespace adql::binding {
namespace {

/// `expr` with the type that its use shows, if its own is unknown.
ExprPtr learn(Binder& binder, const ExprPtr& expr, Type type) {
  if (expr->type != Type::Unknown) return expr;
  for (ColumnId id = expr->column(); id != ColumnId::None;) {
    if (!binder.learnt.emplace(id, type).second) break;
    binder.program.columns[static_cast<std::size_t>(id)].column.type = type;
    const auto origin = binder.passed_from.find(id);
    id = origin == binder.passed_from.end() ? ColumnId::None : origin->second;
  }
  bound::Expr copy = *expr;
  copy.type = type;
  return bound::make(std::move(copy));
}

std::optional<Type> merge_types(Type a, Type b) {
  if (a == b || b == Type::Null) return a;
  if (a == Type::Null || a == Type::Unknown)
    return (is_integer(b) || b == Type::Decimal) && a != Type::Null ? Type::Number : b;
  if (b == Type::Unknown) return merge_types(b, a);
  if (is_integer(a) && is_integer(b)) return std::max(a, b);
  if (is_numeric(a) && is_numeric(b)) {
    return is_floating(a) || is_floating(b) ? Type::Double : std::max(a, b);
  }
  if (is_geometry(a) && is_geometry(b)) return Type::Region;
  if (std::min(a, b) == Type::Text && std::max(a, b) == Type::Timestamp) return Type::Timestamp;
  return {};
}

/// Engines read such a literal as a number or a time if the other side is one.
bool could_be_other_than_text(const ExprPtr& expr) {
  if (!is_text_literal(expr)) return false;
  const auto& value = std::get<std::string>(expr->value());
  return read_number(value) || normalise_timestamp(value);
}

/// The common type, where such literals say nothing against an unknown one.
Type common_type_of_values(const Exprs& values) {
  const auto is_unknown = [](const ExprPtr& value) { return value->type == Type::Unknown; };
  const bool undecided = std::any_of(values.begin(), values.end(), is_unknown) &&
                         std::all_of(values.begin(), values.end(), [&](const ExprPtr& value) {
                           return is_unknown(value) || could_be_other_than_text(value);
                         });
  return undecided ? Type::Unknown : common_type(values);
}

/// Where a number is needed, says which cell kept a file's column from being one.
void refuse_stray_text(const Binder& binder, const ExprPtr& expr) {
  if (expr->op != Op::Column || expr->type != Type::Text) return;
  const Column& column = binder.program.info(expr->column()).column;
  if (column.stray_text) throw_wrong_type(expr, "a number", stray_text_hint(column));
}

}  // namespace

std::string in_words(Type type) {
  if (is_integer(type)) return "an integer";
  if (is_floating(type)) return "a floating-point number";
  switch (type) {
    case Type::Decimal:
    case Type::Number: return "a number";
    case Type::Text: return "text";
    case Type::Opaque: return "an array";
    case Type::Unknown: return "a value";
    case Type::Null: return "NULL";
    default: return "a " + to_lower(to_string(type));
  }
}

void throw_wrong_type(const ExprPtr& found, const std::string& wanted, std::string hint) {
  throw Error("wrong-type"_code, found->range,
              fmt::format("this is {}, but {} is needed here", in_words(found->type), wanted),
              std::move(hint));
}

ExprPtr as_number(Binder& binder, const ExprPtr& expr) {
  if (expr->type == Type::Null) return bound::cast(expr, Type::Integer);
  if (expr->type == Type::Real) return bound::cast(expr, Type::Double);
  if (expr->type != Type::Unknown && !is_numeric(expr->type)) {
    refuse_stray_text(binder, expr);
    throw_wrong_type(expr, "a number",
                     expr->type == Type::Text ? "join text with ||, or CAST it to a number" : "");
  }
  return learn(binder, expr, Type::Number);
}

ExprPtr as_double(Binder& binder, const ExprPtr& expr) {
  return bound::cast(as_number(binder, expr), Type::Double);
}

ExprPtr as_integer(Binder& binder, const ExprPtr& expr) {
  if (is_floating(expr->type)) throw_wrong_type(expr, "an integer", "CAST it to BIGINT");
  const ExprPtr number = as_number(binder, expr);
  return number->type <= Type::BigInt ? number : bound::cast(number, Type::BigInt);
}

ExprPtr as_text(Binder& binder, const ExprPtr& expr) {
  if (expr->type == Type::Null) return bound::cast(expr, Type::Text);
  if (expr->type != Type::Unknown && expr->type != Type::Text) {
    throw_wrong_type(expr, "text", is_geometry(expr->type) ? "" : "CAST it to VARCHAR");
  }
  return learn(binder, expr, Type::Text);
}

void check_no_truncation(const ExprPtr& angle) {
  bound::visit(angle, [](const ExprPtr& node) {
    if (node->op != Op::Divide || !is_integer(node->type) || node->has_column) return true;
    const auto dividend = bound::constant_number(fold(node->args[0]));
    const auto divisor = bound::constant_number(fold(node->args[1]));
    if (!dividend || !divisor || *divisor == 0 || std::fmod(*dividend, *divisor) == 0) return true;
    throw Error("truncated-angle"_code, node->range,
                fmt::format("integers divide without a remainder, so this angle is {}",
                            std::trunc(*dividend / *divisor)),
                fmt::format("write {:.1f}/{}", *dividend, *divisor));
  });
}

ExprPtr as_angle(Binder& binder, const ExprPtr& expr) {
  check_no_truncation(expr);
  return as_double(binder, in_needed_unit(binder, expr, "deg"));
}

void check_ordered(const ExprPtr& expr) {
  if (is_geometry(expr->type) || expr->type == Type::Opaque) {
    throw_wrong_type(expr, "a value that has an order");
  }
}

Type common_type(const Exprs& values) {
  Type type = Type::Null;
  for (const ExprPtr& value : values) {
    const auto merged = merge_types(type, value->type);
    if (!merged) throw_wrong_type(value, is_numeric(type) ? "a number" : in_words(type));
    type = *merged;
  }
  // A column of unknown type might hold doubles.
  const bool any_unknown = std::any_of(values.begin(), values.end(), [](const ExprPtr& value) {
    return value->type == Type::Unknown;
  });
  return any_unknown && type == Type::Real ? Type::Double : type;
}

ExprPtr convert(Binder& binder, const ExprPtr& expr, Type type) {
  if (expr->type == Type::Null) return bound::cast(expr, type);
  if (is_geometry(type) || type == Type::Unknown || type == Type::Opaque) return expr;
  if (type == Type::Timestamp && is_text_literal(expr)) return timestamp_literal(expr);
  const ExprPtr known = learn(binder, expr, is_numeric(type) ? Type::Number : type);
  return type == Type::Number ? known : bound::cast(known, type);
}

Type unify(Binder& binder, Exprs& values) {
  const Type type = common_type_of_values(values);
  for (ExprPtr& value : values) {
    const bool fits = is_integer(type) && is_integer(value->type) && value->op == Op::Literal;
    if (!fits || type == Type::BigInt) value = convert(binder, value, type);
  }
  return type;
}

Type unify_numbers(Binder& binder, Exprs& values) {
  for (ExprPtr& value : values) value = as_number(binder, value);
  const Type type = common_type(values);
  for (ExprPtr& value : values) {
    if (value->type == Type::HugeInt && (is_integer(type) || type == Type::Number)) {
      value = bound::cast(value, Type::BigInt);
    }
    if (!is_integer(type)) value = convert(binder, value, type);
  }
  return is_integer(type) ? Type::BigInt : type;
}

void make_comparable(Binder& binder, Exprs& values) {
  const auto any_is = [&](bool (*test)(Type)) {
    return std::any_of(values.begin(), values.end(),
                       [&](const ExprPtr& value) { return test(value->type); });
  };
  if (any_is(is_numeric)) {
    // People quote long identifiers: source_id = '4295806720'.
    for (ExprPtr& value : values) {
      refuse_stray_text(binder, value);
      if (!is_text_literal(value)) continue;
      if (const ExprPtr number = read_number(std::get<std::string>(value->value()))) {
        value = located(number, value->range);
      }
    }
  }
  const Type type = common_type_of_values(values);
  if (type == Type::Opaque) throw_wrong_type(values.front(), "a value that can be compared");
  const bool against_double = is_floating(values.front()->type);
  for (ExprPtr& value : values) {
    if (!is_numeric(type) || value->type == Type::Null) {
      value = convert(binder, value, type == Type::Null ? Type::Integer : type);
    } else if (against_double && value->op == Op::Literal && value->type == Type::Integer) {
      value = bound::cast(value, Type::Double);
    } else {
      value = learn(binder, value, Type::Number);
    }
  }
}

ExprPtr read_number(std::string_view text) {
  if (const std::optional<Value> whole = parse_wide_integer(text)) {
    const auto* small = std::get_if<std::int64_t>(&*whole);
    return small ? bound::integer(*small)
                 : bound::make(bound::Expr{.type = Type::HugeInt, .detail = *whole});
  }
  double real = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), real);
  if (stop == text.data() + text.size() && error == std::errc() && std::isfinite(real)) {
    return bound::number(real);
  }
  return nullptr;
}

ExprPtr timestamp_literal(const ExprPtr& text) {
  const auto& written = std::get<std::string>(text->value());
  const auto stamp = normalise_timestamp(written);
  if (!stamp) {
    throw Error("bad-timestamp"_code, text->range, fmt::format("'{}' is not a timestamp", written),
                "write it as '2021-01-14' or '2021-01-14T11:25:00'");
  }
  return bound::make(bound::Expr{.type = Type::Timestamp, .detail = *stamp, .range = text->range});
}

bool is_text_literal(const ExprPtr& expr) {
  return expr->op == Op::Literal && expr->type == Type::Text && !is_null(expr->value());
}

}  // namespace adql::binding
