#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/watch/state.h"

// The text in which the state keeps rows and structures. Equal things have equal text. What cannot
// be decoded throws Error.

namespace adql::watch {

/// Version 2 added the horizon and the counts of closed rows.
constexpr std::int64_t state_version = 2;

std::string encode_row(const Row& row);
Row decode_row(std::string_view text);

/// Without the types of its columns, which may change.
std::string encode_shape(const GroupShape& shape);
std::string encode_types(const std::vector<Column>& columns);
GroupShape decode_shape(std::string_view shape, std::string_view types);

std::string encode_progress(const Progress& progress);
Progress decode_progress(std::string_view text, std::int64_t version = state_version);

std::string encode_stream_state(const StreamState& state);
StreamState decode_stream_state(std::string_view text, std::int64_t version = state_version);

/// Takes a row's values in order.
class Fields {
 public:
  explicit Fields(Row row) : row_(std::move(row)) {}

  bool done() const { return next_ == row_.size(); }
  Value value();
  std::int64_t integer() { return take<std::int64_t>(); }
  double number() { return take<double>(); }
  std::string text() { return take<std::string>(); }
  /// A count, then so many.
  std::vector<std::string> texts();

 private:
  [[noreturn]] static void throw_damaged();

  template <typename Kind>
  Kind take() {
    Value found = value();
    if (auto* wanted = std::get_if<Kind>(&found)) return std::move(*wanted);
    throw_damaged();
  }

  Row row_;
  std::size_t next_ = 0;
};

}  // namespace adql::watch
