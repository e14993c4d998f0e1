#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "adql/plan/planner.h"
#include "plan/bound_query.h"

namespace adql {

/// How an archive is best asked about the rows whose key, or lon and lat, are these `targets`.
Batching batching_at(const Archive& archive, const bound::Exprs& targets);

/// One request of a plan that has `batching`.
struct BatchQuery {
  std::size_t taken = 0;  ///< How many of the cones or keys it deals with.
  Statements statements;  ///< Empty if no row could match any of them.
  std::vector<Column> columns;
  Table upload;  ///< To be filled with `upload_rows` first, if there are any.
  std::vector<Row> upload_rows;
};

/// Runs a plan that has `batching`. Give start() the next `batching->size` cones or keys, run the
/// query that it makes, and pass on the rows that admit() accepts.
class Batches {
 public:
  /// The plan must outlive this. Throws Error.
  explicit Batches(const ExecPlan& plan);

  /// The plan's query, limited to the first of these cones or keys: at least one. Throws Error.
  BatchQuery start(std::span<const Row> wanted);
  /// False if the row has come already for another cone or batch, as happens where cones overlap.
  /// Equal rows that the table really holds are all admitted. It leaves only the plan's columns.
  bool admit(Row& row);

 private:
  struct RowHash {
    std::size_t operator()(const Row& row) const;
  };

  bound::ExprPtr listed_test(std::span<const Row> wanted) const;
  void fill_upload(std::span<const Row> wanted, BatchQuery& batch);
  void join_upload(bound::Program& program, BatchQuery& batch) const;

  const ExecPlan& plan_;
  BoundQuery query_;
  bool uploads_ = false;
  /// The columns that the targets read. Rows that are equal in them come for the same cones.
  std::vector<std::size_t> identity_;
  /// By those columns: the cone, key or batch that a row first came for.
  std::unordered_map<Row, std::int64_t, RowHash> first_asker_;
  std::int64_t askers_ = 0;  ///< Batches and uploaded rows so far.
};

}  // namespace adql
