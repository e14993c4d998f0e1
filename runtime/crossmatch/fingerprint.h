#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "adql/plan/exec_plan.h"
#include "adql/runtime/rows/rows.h"

namespace adql::crossmatch {

/// A hash of some columns of a set of rows, whatever their order. Plans and stores keep it, so it
/// must be computed in the same way by every release.
class Fingerprint {
 public:
  explicit Fingerprint(std::vector<std::size_t> columns) : columns_(std::move(columns)) {}

  void add(const Batch& batch);
  std::int64_t rows() const { return rows_; }
  std::string text() const;

 private:
  std::vector<std::size_t> columns_;
  std::int64_t rows_ = 0;
  std::uint64_t sum_ = 0;
};

/// The positions of an input's own columns. One that the plan computes to place a row is left out,
/// since its last digit may differ from machine to machine.
std::vector<std::size_t> own_columns(const std::vector<Column>& columns,
                                     const CrossmatchInput& input);

/// Of the own_columns() of all the rows.
std::string fingerprint_of(RowReader& rows, const CrossmatchInput& input = {});

}  // namespace adql::crossmatch
