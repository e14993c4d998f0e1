#include <fmt/core.h>

#include <algorithm>

#include "compiler/bind/binder.h"
#include "compiler/bind/types.h"
#include "compiler/bound/build.h"

namespace adql::binding {
namespace {

Type cast_target(const Node& node) {
  static const std::map<std::string_view, Type> targets{
      {"smallint", Type::SmallInt}, {"integer", Type::Integer}, {"int", Type::Integer},
      {"bigint", Type::BigInt},     {"real", Type::Real},       {"double precision", Type::Double},
      {"double", Type::Double},     {"float", Type::Double},    {"char", Type::Text},
      {"varchar", Type::Text},      {"text", Type::Text},       {"timestamp", Type::Timestamp},
      {"point", Type::Point},       {"circle", Type::Circle},   {"polygon", Type::Polygon}};
  if (const auto target = targets.find(node.text); target != targets.end()) return target->second;
  throw Error("bad-cast"_code, node.range, fmt::format("there is no type {}", node.text),
              "the types are SMALLINT, INTEGER, BIGINT, REAL, DOUBLE PRECISION, CHAR, VARCHAR, "
              "TIMESTAMP, POINT, CIRCLE and POLYGON");
}

bool can_cast(Type from, Type to) {
  if (from == to || from == Type::Unknown || from == Type::Null || from == Type::Text) return true;
  if (to == Type::Text) return from != Type::Opaque;
  return (is_numeric(from) && is_numeric(to)) || (from == Type::Region && is_geometry(to));
}

std::int64_t cast_length(const Node& node, Type type) {
  const ExprPtr length = read_number(node.text);
  if (type != Type::Text || !length || length->type > Type::BigInt ||
      std::get<std::int64_t>(length->value()) < 1) {
    throw Error("bad-cast"_code, node.range, "only CHAR and VARCHAR take a length, of 1 or more");
  }
  return std::get<std::int64_t>(length->value());
}

}  // namespace

ExprPtr bind_cast(Binder& binder, const Node& node) {
  const ExprPtr value = bind_value(binder, node.children.front());
  const Type type = cast_target(node);
  if (!can_cast(value->type, type)) {
    throw Error("bad-cast"_code, node.range,
                fmt::format("{} cannot be cast to {}", in_words(value->type), to_string(type)));
  }
  if (type == Type::Timestamp && is_text_literal(value)) return timestamp_literal(value);
  // This cast changes no value, but it tells check_stray_text() that spelling is what is meant.
  const auto has_stray_text = [](const bound::ColumnInfo& info) {
    return info.column.stray_text != nullptr;
  };
  if (node.children.size() == 1 && type == Type::Text && value->type == type && value->has_column &&
      std::ranges::any_of(binder.program.columns, has_stray_text)) {
    return located(bound::operation(Op::Cast, type, {value}), node.range);
  }
  if (node.children.size() == 1) return located(bound::cast(value, type), node.range);
  return bound::make(bound::Expr{.op = Op::Cast,
                                 .type = type,
                                 .args = {bound::cast(value, type)},
                                 .detail = bound::Length{cast_length(node.children.back(), type)}});
}

}  // namespace adql::binding
