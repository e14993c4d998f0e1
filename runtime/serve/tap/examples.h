#pragma once

#include <mutex>
#include <vector>

#include "runtime/serve/backend/backend.h"

namespace adql::serve {

/// The queries that /tap/examples and the page show. Any thread may use it.
class Examples {
 public:
  /// Throws Error if one of the publisher's own is wrong.
  explicit Examples(const Backend& backend);

  /// The publisher's, or else some for the first tables.
  const std::vector<Example>& all();
  /// As DALI asks: XHTML, with RDFa.
  Response document();

 private:
  void add_for(const Table& table, const Table* previous);

  const Backend& backend_;
  std::once_flag made_;
  std::vector<Example> examples_;
};

}  // namespace adql::serve
