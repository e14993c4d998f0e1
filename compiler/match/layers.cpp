#include "compiler/match/layers.h"

#include <utility>

#include "compiler/bound/build.h"

namespace adql::match {

using namespace bound;

Layers::Layers(Program& program, RelationPtr from, ColumnIds carried)
    : query{.from = std::move(from)}, program_(program), carried_(std::move(carried)) {}

void Layers::keep(ExprPtr value, std::string name) {
  query.items.push_back({std::move(value), std::move(name)});
}

geometry::Scalar Layers::name(const geometry::Scalar& value, const std::string& name) {
  if (value.is_constant()) return value;
  named_.push_back({value.expr(), name});
  named_columns_.push_back(program_.add_column(name, Type::Double));
  return geometry::Scalar(column(program_, named_columns_.back()));
}

geometry::Vector Layers::name(const geometry::Vector& vector, const std::string& prefix) {
  return {name(vector.x, prefix + "x"), name(vector.y, prefix + "y"), name(vector.z, prefix + "z")};
}

void Layers::close(const Label& label) {
  Query next;
  Relation layer{.kind = Relation::Kind::Subquery, .alias = "match"};
  for (const Item& item : query.items) {
    layer.columns.push_back(program_.add_column(item.name, item.expr->type));
    next.items.push_back({column(program_, layer.columns.back()), item.name});
  }
  const auto add = [&](const Items& items, const ColumnIds& columns) {
    query.items.insert(query.items.end(), items.begin(), items.end());
    layer.columns.insert(layer.columns.end(), columns.begin(), columns.end());
  };
  add(std::exchange(named_, {}), std::exchange(named_columns_, {}));
  add(select_columns(program_, nullptr, carried_).items, carried_);
  query.label = &label;
  layer.query = make(std::move(query));
  next.from = make(std::move(layer));
  query = std::move(next);
}

}  // namespace adql::match
