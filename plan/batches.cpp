#include "plan/batches.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <string>
#include <utility>

#include "adql/compiler/compile.h"
#include "base/text.h"
#include "compiler/bound/build.h"
#include "compiler/bound/walk.h"
#include "compiler/geometry/frames.h"
#include "plan/batch_binding.h"
#include "plan/covers.h"
#include "plan/limits.h"
#include "plan/writer/adql_writer.h"

namespace adql {
namespace {

using planning::within_bounds;

/// A row of the child is a key alone, or a cone's lon, lat and radius.
bool is_cone(const Row& wanted) {
  return wanted.size() == 3;
}

constexpr std::int64_t cones_in_a_list = 50;
constexpr std::int64_t keys_in_a_list = 500;
/// Where one radius must serve a whole upload, the widest cone is at most this many times another.
constexpr double greatest_spread = 2;

bool is_infinite(const Value& value) {
  const auto* real = std::get_if<double>(&value);
  return real && std::isinf(*real);
}

/// NULL equals nothing, and a cone holds nothing if its centre is NULL or a mark such as -999.
bool matches_nothing(const Row& row) {
  const auto number = [](const Value& value) { return nearest_double(value).value_or(0); };
  const auto is_missing = [&](const Value& value) {
    return is_null(value) || std::isnan(number(value));
  };
  return std::ranges::any_of(row, is_missing) ||
         (is_cone(row) && !geometry::is_sky_position(number(row[0]), number(row[1])));
}

Disc cone_of(const Row& row) {
  const auto degrees = [&](std::size_t i) {
    if (const std::optional<double> value = nearest_double(row[i])) return *value;
    throw bad_batching();
  };
  return within_bounds({degrees(0), degrees(1), degrees(2)});
}

bool can_upload(const Row& row, const Features& features) {
  if (matches_nothing(row)) return true;
  return is_cone(row) ? cone_of(row).radius <= widest_cone(features) : !is_infinite(row[0]);
}

/// ADQL that tests the column c0 against keys; empty if none of them equals anything.
std::string key_test(std::span<const Row> rows, Type key_type) {
  std::vector<std::string> tests;
  std::vector<std::string> keys;
  for (const Row& row : rows) {
    if (matches_nothing(row)) continue;
    if (is_infinite(row[0])) {
      // No literal is infinite. A finite key that also passes is dropped by the parent's join.
      tests.emplace_back(std::get<double>(row[0]) > 0 ? "c0 > 1e38" : "c0 < -1e38");
    } else {
      keys.push_back(planning::adql_literal(row[0], key_type));
    }
  }
  if (!keys.empty()) tests.push_back("c0 IN (" + join(keys, ", ") + ")");
  return join(tests, " OR ");
}

/// With no test in it yet, so that no rule makes more of that test than the service's index wants.
void optimise_with_targets(BoundQuery& query) {
  bound::Query result = *query.program.result;
  const bound::Exprs targets = std::exchange(query.batch_targets, {});
  for (const bound::ExprPtr& target : targets) result.items.push_back({target});
  query.program.result = bound::make(std::move(result));
  Context context{query.options};
  optimise(query.program, context);
  take_batch_targets(query, targets.size());
}

/// All the result's columns, unless it has each one that the targets read.
std::vector<std::size_t> columns_read_by_targets(const BoundQuery& query) {
  bound::ColumnSet unseen;
  for (const bound::ExprPtr& target : query.batch_targets) unseen.merge(free_columns(target));
  const bound::Items& items = query.program.result->items;
  std::vector<std::size_t> places(items.size());
  std::iota(places.begin(), places.end(), 0);
  std::vector<std::size_t> read = places;
  std::erase_if(read, [&](std::size_t i) { return unseen.erase(items[i].expr->column()) == 0; });
  return unseen.empty() ? read : places;
}

bool needs_one_radius(const Features& features) {
  return lacks(features, "varying-radius") ||
         (!has_cones(features) && declares(features, "q3c_join"));
}

}  // namespace

Batching batching_at(const Archive& archive, const bound::Exprs& targets) {
  const PlanNode& node = archive.node;
  const Features& features = archive.catalog.extensions;
  const bool cones = targets.size() == 2;
  const Type type = targets[0]->type;
  const bool is_portable = cones || type == Type::Double ||
                           (is_integer(type) && type != Type::Boolean && !may_be_huge(type)) ||
                           (type == Type::Text && !lacks(features, "text-upload"));
  Batching batching{.kind = cones ? Batching::Kind::Cones : Batching::Kind::Keys,
                    .size = cones ? cones_in_a_list : keys_in_a_list,
                    .uploads = is_service(node) && node.upload_limit != 0 && is_portable};
  if (cones && lacks(features, "cone-list")) batching.size = 1;
  if (batching.uploads) batching.size = node.upload_limit.value_or(limits::upload_rows);
  return batching;
}

Batches::Batches(const ExecPlan& plan) : plan_(plan) {
  if (!plan.batching) throw bad_batching();
  const Batching& batching = *plan.batching;
  const bool cones = batching.kind == Batching::Kind::Cones;
  const bool has_source =
      batching.cones.empty()
          ? plan.children.size() == 1 && plan.children[0].columns.size() == (cones ? 3 : 1)
          : plan.children.empty() && cones;
  if (!has_source) throw bad_batching();
  query_ = is_bound(plan) ? *plan.tree : bind_with_targets(plan, batching.targets);
  if (query_.batch_targets.size() != (cones ? 2 : 1)) throw bad_batching();
  uploads_ = batching.uploads;
  if (is_service(plan.node)) optimise_with_targets(query_);
  identity_ = columns_read_by_targets(query_);
}

BatchQuery Batches::start(std::span<const Row> wanted) {
  BatchQuery batch{.taken = uploads_ ? 1 : wanted.size(), .columns = plan_.columns};
  bound::Program program = query_.program;
  if (uploads_ && can_upload(wanted.front(), query_.options.catalog.extensions)) {
    fill_upload(wanted, batch);
    if (batch.upload_rows.empty()) return batch;
    join_upload(program, batch);
  } else {
    const bound::ExprPtr test = listed_test(wanted.first(batch.taken));
    if (!test) return batch;
    bound::Query limited = *program.result;
    limited.where = bound::all_of({limited.where, test});
    program.result = bound::make(std::move(limited));
    ++askers_;
  }
  Context context{query_.options};
  if (!is_service(plan_.node)) optimise(program, context);
  batch.statements = emit(std::move(program), dialect_of(plan_.node), context);
  return batch;
}

bound::ExprPtr Batches::listed_test(std::span<const Row> wanted) const {
  const bound::Exprs& targets = query_.batch_targets;
  if (targets.size() == 1) {
    const std::string test = key_test(wanted, plan_.children[0].columns[0].type);
    return test.empty() ? nullptr : bind_test(test, targets);
  }
  bound::Exprs covers;
  for (const Row& row : wanted) {
    if (matches_nothing(row)) continue;
    covers.push_back(
        planning::cover(plan_.node, query_.options.catalog.extensions, targets, cone_of(row)));
  }
  return bound::any_of(covers);
}

/// Each row is its number, and then its key, or its cone's lon, lat, radius and half width.
void Batches::fill_upload(std::span<const Row> wanted, BatchQuery& batch) {
  const Features& features = query_.options.catalog.extensions;
  const bool has_one_radius = needs_one_radius(features);
  std::optional<double> first_radius;
  for (batch.taken = 0; batch.taken < wanted.size(); ++batch.taken) {
    const Row& row = wanted[batch.taken];
    if (!can_upload(row, features)) return;
    if (matches_nothing(row)) continue;
    if (!is_cone(row)) {
      batch.upload_rows.push_back({++askers_, row[0]});
      continue;
    }
    const Disc cone = cone_of(row);
    if (!first_radius) first_radius = cone.radius;
    if (has_one_radius && cone.radius > greatest_spread * *first_radius) return;
    batch.upload_rows.push_back(
        {++askers_, cone.lon, cone.lat, cone.radius, planning::half_width(cone)});
  }
}

void Batches::join_upload(bound::Program& program, BatchQuery& batch) const {
  const bound::Exprs& targets = query_.batch_targets;
  const Features& features = query_.options.catalog.extensions;
  const Column asker{"n", Type::BigInt};
  batch.columns.push_back(asker);
  batch.upload = {.name = "wanted", .columns = {asker}, .temporary = true};
  bound::Relation upload{.alias = "w", .columns = {program.add_column({asker})}};
  const auto add = [&](const Column& column) {
    batch.upload.columns.push_back(column);
    upload.columns.push_back(program.add_column({column}));
    return bound::column(program, upload.columns.back());
  };

  bound::ExprPtr test;
  if (targets.size() == 1) {
    test = bind_test("c0 = c1", {targets[0], add({"k", plan_.children[0].columns[0].type})});
  } else {
    // The cones are in the targets' frame, so nothing is to be converted.
    const geometry::Frame frame = geometry::frame_of(program, targets[0]);
    const std::string named = frame.is_known() ? to_string(frame) : "";
    const bound::Exprs centre{add({.name = "lon", .type = Type::Double, .frame = named}),
                              add({.name = "lat", .type = Type::Double, .frame = named})};
    const auto radius_of = [](const Row& uploaded) { return std::get<double>(uploaded[3]); };
    const auto [least, most] = std::ranges::minmax(batch.upload_rows, {}, radius_of);
    if (!has_cones(features) && !declares(features, "q3c_join")) {
      const bound::ExprPtr radius = add({"radius", Type::Double});
      test = planning::in_ranges(targets, centre, radius, add({"width", Type::Double}));
    } else if (radius_of(least) == radius_of(most) || needs_one_radius(features)) {
      test = planning::in_cone(targets, centre, bound::number(radius_of(most)));
    } else {
      test = planning::in_cone(targets, centre, add({"radius", Type::Double}));
    }
  }
  for (Row& row : batch.upload_rows) row.resize(batch.upload.columns.size());

  upload.table = std::make_shared<const Table>(batch.upload);
  bound::Query joined = *program.result;
  joined.items.push_back({bound::column(program, upload.columns[0]), "asker"});
  joined.from = bound::join(bound::JoinKind::Inner, joined.from, make(std::move(upload)), test);
  program.result = bound::make(std::move(joined));
}

std::size_t Batches::RowHash::operator()(const Row& row) const {
  std::size_t hash = 0;
  for (const Value& value : row) hash = hash * 31 + std::hash<Value>()(value);
  return hash;
}

bool Batches::admit(Row& row) {
  std::int64_t asker = askers_;
  if (row.size() > plan_.columns.size()) {
    asker = static_cast<std::int64_t>(nearest_double(row.back()).value_or(0));
    row.pop_back();
  }
  Row identity;
  identity.reserve(identity_.size());
  for (const std::size_t column : identity_) identity.push_back(row.at(column));
  return first_asker_.try_emplace(std::move(identity), asker).first->second == asker;
}

}  // namespace adql
