#include "runtime/engines/sqlite/sky_functions.h"

#include <sqlite3.h>

#include <algorithm>
#include <limits>
#include <new>
#include <span>
#include <system_error>

#include "runtime/engines/sky/point_index.h"

namespace adql {
namespace {

/// The indexes of the running statement. Their numbers start at 1.
using PointIndexes = std::deque<PointIndex>;

constexpr int sky_arguments = 4;

bool any_null(sqlite3_value** arguments) {
  return std::ranges::any_of(std::span(arguments, sky_arguments), [](sqlite3_value* value) {
    return sqlite3_value_type(value) == SQLITE_NULL;
  });
}

/// No exception may pass through SQLite.
template <typename Work>
int status_of(const Work& work) noexcept {
  try {
    work();
    return SQLITE_OK;
  } catch (const std::bad_alloc&) {
    return SQLITE_NOMEM;
  } catch (const std::system_error&) {
    return SQLITE_ERROR;
  }
}

void add_to_index(sqlite3_context* context, int /*count*/, sqlite3_value** arguments) {
  if (any_null(arguments)) return;
  auto& indexes = *static_cast<PointIndexes*>(sqlite3_user_data(context));
  auto* number = static_cast<std::size_t*>(sqlite3_aggregate_context(context, sizeof(std::size_t)));
  if (number == nullptr) return sqlite3_result_error_nomem(context);
  const sqlite3_int64 row = sqlite3_value_int64(arguments[0]);
  if (row < 0 || row >= std::numeric_limits<std::uint32_t>::max()) {
    return sqlite3_result_error(context, "a positional join of files takes at most 4 billion rows",
                                -1);
  }
  const int status = status_of([&] {
    if (*number == 0) {
      indexes.emplace_back();
      *number = indexes.size();
    }
    indexes[*number - 1].add(static_cast<std::uint32_t>(row), sqlite3_value_double(arguments[1]),
                             sqlite3_value_double(arguments[2]),
                             sqlite3_value_double(arguments[3]));
  });
  if (status != SQLITE_OK) sqlite3_result_error_code(context, status);
}

void finish_index(sqlite3_context* context) {
  auto& indexes = *static_cast<PointIndexes*>(sqlite3_user_data(context));
  const auto* number = static_cast<std::size_t*>(sqlite3_aggregate_context(context, 0));
  // SQLite also calls this to clear away a statement that failed.
  if (number == nullptr || *number == 0 || *number > indexes.size()) return;
  const int status = status_of([&] { indexes[*number - 1].sort(); });
  if (status != SQLITE_OK) return sqlite3_result_error_code(context, status);
  sqlite3_result_int64(context, static_cast<sqlite3_int64>(*number));
}

int forget_indexes(unsigned /*event*/, void* indexes, void* /*statement*/, void* /*text*/) {
  static_cast<PointIndexes*>(indexes)->clear();
  return 0;
}

struct NearTable : sqlite3_vtab {
  const PointIndexes* indexes = nullptr;
};

struct NearCursor : sqlite3_vtab_cursor {
  std::vector<std::uint32_t> rows;
  std::size_t position = 0;
};

NearCursor& near_cursor(sqlite3_vtab_cursor* cursor) {
  return *static_cast<NearCursor*>(cursor);
}

int connect_near(sqlite3* connection, void* indexes, int /*count*/,
                 const char* const* /*arguments*/, sqlite3_vtab** table, char** /*message*/) {
  const int status = sqlite3_declare_vtab(
      connection,
      "CREATE TABLE x(found INTEGER, id HIDDEN, lon HIDDEN, lat HIDDEN, radius HIDDEN)");
  return status != SQLITE_OK ? status : status_of([&] {
    *table = new NearTable{{}, static_cast<PointIndexes*>(indexes)};
  });
}

/// The arguments come as equalities on the hidden columns.
int plan_near(sqlite3_vtab* /*table*/, sqlite3_index_info* plan) {
  int given = 0;
  for (int i = 0; i < plan->nConstraint; ++i) {
    const auto& constraint = plan->aConstraint[i];
    if (constraint.iColumn < 1 || constraint.usable == 0 ||
        constraint.op != SQLITE_INDEX_CONSTRAINT_EQ)
      continue;
    plan->aConstraintUsage[i] = {constraint.iColumn, 1};
    ++given;
  }
  plan->estimatedCost = 1;
  plan->estimatedRows = 1;
  return given == sky_arguments ? SQLITE_OK : SQLITE_CONSTRAINT;
}

int search_near(sqlite3_vtab_cursor* base, int /*plan*/, const char* /*plan_text*/, int /*count*/,
                sqlite3_value** arguments) {
  NearCursor& cursor = near_cursor(base);
  cursor.rows.clear();
  cursor.position = 0;
  const PointIndexes& indexes = *static_cast<NearTable*>(base->pVtab)->indexes;
  if (any_null(arguments)) return SQLITE_OK;
  const auto position = static_cast<std::size_t>(sqlite3_value_int64(arguments[0])) - 1;
  if (position >= indexes.size()) return SQLITE_MISUSE;
  return status_of([&] {
    indexes[position].find(sqlite3_value_double(arguments[1]), sqlite3_value_double(arguments[2]),
                           sqlite3_value_double(arguments[3]), cursor.rows);
  });
}

sqlite3_module near_module() {
  sqlite3_module module{};
  module.xConnect = connect_near;
  module.xBestIndex = plan_near;
  module.xFilter = search_near;
  module.xDisconnect = [](sqlite3_vtab* table) {
    delete static_cast<NearTable*>(table);
    return SQLITE_OK;
  };
  module.xOpen = [](sqlite3_vtab* /*table*/, sqlite3_vtab_cursor** cursor) {
    return status_of([&] { *cursor = new NearCursor{}; });
  };
  module.xClose = [](sqlite3_vtab_cursor* cursor) {
    delete &near_cursor(cursor);
    return SQLITE_OK;
  };
  module.xNext = [](sqlite3_vtab_cursor* cursor) {
    ++near_cursor(cursor).position;
    return SQLITE_OK;
  };
  module.xEof = [](sqlite3_vtab_cursor* cursor) {
    return static_cast<int>(near_cursor(cursor).position == near_cursor(cursor).rows.size());
  };
  module.xColumn = [](sqlite3_vtab_cursor* cursor, sqlite3_context* context, int column) {
    if (column == 0)
      sqlite3_result_int64(context, near_cursor(cursor).rows[near_cursor(cursor).position]);
    return SQLITE_OK;
  };
  module.xRowid = [](sqlite3_vtab_cursor* cursor, sqlite3_int64* row) {
    *row = static_cast<sqlite3_int64>(near_cursor(cursor).position);
    return SQLITE_OK;
  };
  return module;
}

}  // namespace

void add_sky_functions(sqlite3* connection) {
  static const sqlite3_module module = near_module();
  auto* indexes = new PointIndexes;
  const auto destroy = [](void* owned) { delete static_cast<PointIndexes*>(owned); };
  if (sqlite3_create_module_v2(connection, "sky_near", &module, indexes, destroy) != SQLITE_OK)
    throw std::bad_alloc();
  sqlite3_create_function(connection, "sky_index", sky_arguments, SQLITE_UTF8 | SQLITE_DIRECTONLY,
                          indexes, nullptr, add_to_index, finish_index);
  sqlite3_trace_v2(connection, SQLITE_TRACE_STMT, forget_indexes, indexes);
}

}  // namespace adql
