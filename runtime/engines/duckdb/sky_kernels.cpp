#include "runtime/engines/duckdb/sky_kernels.h"

#include <cmath>
#include <limits>

#include "compiler/geometry/sphere.h"
#include "runtime/engines/duckdb/row_store.h"
#include "runtime/engines/sky/distance.h"
#include "runtime/engines/sky/friend_groups.h"
#include "runtime/engines/sky/point_index.h"
#include "runtime/engines/sky/polygon.h"
#include "runtime/tables/common/cells.h"

// In SQL, a row is a BIGINT: its workspace's number, and then 32 bits for its own.

namespace adql {

struct SkyKernels::Workspace {
  explicit Workspace(MemoryBudget& budget) : points(budget), rows(budget) {}

  PointIndex points;
  RowStore rows;
  std::mutex linking;
  FriendGroups groups;
};

namespace {

using duck::Call;

std::int64_t constant_argument(const Call& call, std::size_t place) {
  return call.arguments[place].cells<std::int64_t>()[0];
}

double number_or_nan(const duck::Vector& numbers, std::size_t i) {
  return numbers.is_null(i) ? std::numeric_limits<double>::quiet_NaN() : numbers.cells<double>()[i];
}

/// From the second, third and fourth arguments.
std::vector<SkyCircle> circles_of(const Call& call) {
  std::vector<SkyCircle> circles(call.rows);
  for (std::size_t i = 0; i < call.rows; ++i) {
    circles[i] = {number_or_nan(call.arguments[1], i), number_or_nan(call.arguments[2], i),
                  number_or_nan(call.arguments[3], i)};
  }
  return circles;
}

/// Makes room for this many elements in all the result's lists.
std::int64_t* list_elements(const Call& call, std::size_t count) {
  if (duckdb_list_vector_reserve(call.result.get(), count) != DuckDBSuccess) throw std::bad_alloc();
  duckdb_list_vector_set_size(call.result.get(), count);
  return duck::Vector(duckdb_list_vector_get_child(call.result.get())).cells<std::int64_t>();
}

void measure_distances(Call& call) {
  for (std::size_t i = 0; i < call.rows; ++i) {
    const auto angle = [&](std::size_t place) { return number_or_nan(call.arguments[place], i); };
    if (geometry::is_sky_position(angle(0), angle(1)) &&
        geometry::is_sky_position(angle(2), angle(3))) {
      call.result.cells<double>()[i] = sky_distance(angle(0), angle(1), angle(2), angle(3));
    } else {
      call.result.set_null(i);
    }
  }
}

/// Of each list of rows, keeps those whose values in the other list are least. NULL is greatest.
void keep_least(Call& call) {
  const duck::Vector rows(duckdb_list_vector_get_child(call.arguments[0].get()));
  const duck::Vector values(duckdb_list_vector_get_child(call.arguments[1].get()));
  std::vector<std::int64_t> kept;
  for (std::size_t i = 0; i < call.rows; ++i) {
    const auto [first_row, count] = call.arguments[0].cells<duckdb_list_entry>()[i];
    const std::size_t first_value = call.arguments[1].cells<duckdb_list_entry>()[i].offset;
    double least = std::numeric_limits<double>::quiet_NaN();
    for (std::size_t k = 0; k < count; ++k)
      least = std::fmin(least, number_or_nan(values, first_value + k));
    const std::size_t start = kept.size();
    for (std::size_t k = 0; k < count; ++k) {
      if (std::isnan(least) || number_or_nan(values, first_value + k) == least)
        kept.push_back(rows.cells<std::int64_t>()[first_row + k]);
    }
    call.result.cells<duckdb_list_entry>()[i] = {start, kept.size() - start};
  }
  std::ranges::copy(kept, list_elements(call, kept.size()));
}

}  // namespace

SkyKernels::SkyKernels(std::uint64_t memory_bytes, std::size_t threads)
    : budget_(memory_bytes), threads_(threads) {}

SkyKernels::~SkyKernels() = default;

std::vector<duck::Function> SkyKernels::functions() {
  constexpr duckdb_type integer = DUCKDB_TYPE_BIGINT;
  constexpr duckdb_type number = DUCKDB_TYPE_DOUBLE;
  constexpr duckdb_type truth = DUCKDB_TYPE_BOOLEAN;
  const duck::Function::Type rows(integer, true);
  const auto own = [this](auto member) { return std::bind_front(member, this); };
  std::vector<duck::Function> all{
      {"sky_add", {integer, number, number, number}, truth, own(&SkyKernels::add_rows), true, true},
      {"sky_link", {integer, integer, integer}, truth, own(&SkyKernels::link_rows), true},
      {"sky_finish", {integer, integer}, integer, own(&SkyKernels::finish), true},
      {"sky_near", {integer, number, number, number}, rows, own(&SkyKernels::find_near), true},
      {"sky_group", {integer, integer}, integer, own(&SkyKernels::label_groups), true},
      {"sky_least", {rows, {number, true}}, rows, keep_least},
      {"sky_distance", {number, number, number, number}, number, measure_distances},
      {"sky_covers",
       {DUCKDB_TYPE_VARCHAR, integer, number, number, number},
       truth,
       own(&SkyKernels::test_polygon)}};
  for (const duckdb_type type :
       {DUCKDB_TYPE_SMALLINT, DUCKDB_TYPE_INTEGER, integer, DUCKDB_TYPE_HUGEINT, DUCKDB_TYPE_FLOAT,
        number, DUCKDB_TYPE_TIMESTAMP, DUCKDB_TYPE_VARCHAR}) {
    all.push_back(
        {"sky_value", {integer, integer, type}, type, own(&SkyKernels::fetch_values), true});
  }
  return all;
}

void SkyKernels::clear() {
  workspaces_.clear();
  polygons_.clear();
}

SkyKernels::Workspace& SkyKernels::workspace(std::int64_t number) {
  const std::lock_guard lock(mutex_);
  std::unique_ptr<Workspace>& known = workspaces_[number];
  if (!known) known = std::make_unique<Workspace>(budget_);
  return *known;
}

const SkyPolygon& SkyKernels::polygon(std::string_view vertices) {
  const std::lock_guard lock(mutex_);
  if (const auto known = polygons_.find(vertices); known != polygons_.end()) return *known->second;
  std::vector<double> coordinates;
  for (const std::string_view word : split_words(vertices))
    coordinates.push_back(parse_double(word).value_or(0));
  return *polygons_.emplace(vertices, std::make_unique<SkyPolygon>(coordinates)).first->second;
}

void SkyKernels::add_rows(Call& call) {
  Workspace& space = workspace(constant_argument(call, 0));
  space.points.add(circles_of(call),
                   space.rows.add(std::span(call.arguments).subspan(4), call.rows));
  std::fill_n(call.result.cells<bool>(), call.rows, true);
}

void SkyKernels::link_rows(Call& call) {
  Workspace& space = workspace(constant_argument(call, 0));
  const std::lock_guard lock(space.linking);
  for (std::size_t i = 0; i < call.rows; ++i) {
    const std::int64_t a = call.arguments[1].cells<std::int64_t>()[i];
    const std::int64_t b = call.arguments[2].cells<std::int64_t>()[i];
    if (!std::in_range<std::uint32_t>(a | b))
      throw Error("out-of-memory"_code, "the table has too many rows to be grouped in memory");
    space.groups.link(static_cast<std::uint32_t>(a), static_cast<std::uint32_t>(b));
  }
  std::fill_n(call.result.cells<bool>(), call.rows, true);
}

void SkyKernels::finish(Call& call) {
  Workspace& space = workspace(constant_argument(call, 0));
  space.points.sort(threads_);
  space.groups.finish();
  call.result.cells<std::int64_t>()[0] = constant_argument(call, 1);
}

void SkyKernels::find_near(Call& call) {
  const std::int64_t number = constant_argument(call, 0);
  const Workspace& space = workspace(number);
  std::vector<std::uint32_t> rows;
  std::vector<std::size_t> ends{0};
  rows.reserve(call.rows);
  ends.reserve(call.rows + 1);
  space.points.find(circles_of(call), rows, ends);
  for (std::size_t i = 0; i < call.rows; ++i)
    call.result.cells<duckdb_list_entry>()[i] = {ends[i], ends[i + 1] - ends[i]};
  std::int64_t* element = list_elements(call, rows.size());
  for (const std::uint32_t row : rows) {
    *element++ = number << 32U | row;
    space.rows.prefetch(row);
  }
}

void SkyKernels::fetch_values(Call& call) {
  const duck::Vector& rows = call.arguments[0];
  std::size_t first = 0;
  while (first < call.rows && rows.is_null(first)) call.result.set_null(first++);
  if (first == call.rows) return;
  workspace(rows.cells<std::int64_t>()[first] >> 32U)
      .rows.gather(static_cast<std::size_t>(constant_argument(call, 1)), rows, call.rows,
                   call.result);
}

void SkyKernels::label_groups(Call& call) {
  const FriendGroups& groups = workspace(constant_argument(call, 0)).groups;
  for (std::size_t i = 0; i < call.rows; ++i) {
    const std::int64_t row = call.arguments[1].cells<std::int64_t>()[i];
    call.result.cells<std::int64_t>()[i] =
        std::in_range<std::uint32_t>(row) ? groups.label(static_cast<std::uint32_t>(row)) : row;
  }
}

void SkyKernels::test_polygon(Call& call) {
  const SkyPolygon& shape = polygon(call.arguments[0].text(0));
  const bool with_boundary = constant_argument(call, 1) == 1;
  for (std::size_t i = 0; i < call.rows; ++i) {
    const auto part = [&](std::size_t place) { return number_or_nan(call.arguments[place], i); };
    const SkyPolygon::Vector p{part(2), part(3), part(4)};
    if (std::isnan(p.x + p.y + p.z)) {
      call.result.set_null(i);
    } else {
      call.result.cells<bool>()[i] = shape.covers(p, with_boundary);
    }
  }
}

}  // namespace adql
