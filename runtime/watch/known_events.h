#pragma once

#include <cstddef>
#include <map>
#include <vector>

#include "adql/base/value.h"

namespace adql::watch {

/// One query's earlier events, to be passed over when a window is read again. Each stands for one
/// row that is found, so that rows that really are alike all count.
class KnownEvents {
 public:
  /// The last `cursors` values of a row are its cursors.
  KnownEvents(const std::vector<Row>& rows, std::size_t cursors);

  bool take_same(const Row& row);
  /// Another engine, or another form of the statement, may round otherwise. Call this only after
  /// take_same() has seen all the rows.
  bool take_similar(const Row& row);

 private:
  Row with_cursors_first(const Row& row) const;

  std::size_t cursors_;
  std::map<Row, std::size_t> counts_;
};

}  // namespace adql::watch
