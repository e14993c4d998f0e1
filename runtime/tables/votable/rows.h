#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/tables/votable/base64.h"
#include "runtime/tables/votable/fields.h"

namespace adql::votable {

/// Turns a table's data into rows as the XML parser delivers it, and holds them until taken.
class RowDecoder {
 public:
  /// Makes the error for a problem at the parser's place.
  using MakeError = std::function<Error(Code, std::string)>;

  RowDecoder(std::vector<Field> fields, MakeError make_error);

  std::vector<Field>& fields() { return fields_; }
  /// Returns false if no row is waiting.
  bool take(Row& row);

  /// TABLEDATA.
  void add_cell(std::string_view text);
  void end_row();

  /// BINARY and BINARY2.
  void add_base64(std::string_view text, bool has_null_flags);
  /// Throws Error if the data stops inside a row.
  void check_whole() const;

 private:
  Row& open_row();
  /// Returns the row's size, which is more than `bytes` has if it was not all there.
  std::size_t decode_row(std::string_view bytes, bool has_null_flags);
  [[noreturn]] void fail_at_cell(std::size_t column);

  std::vector<Field> fields_;
  MakeError make_error_;
  std::vector<Row> rows_;  ///< Reused, so that cells keep their memory.
  std::size_t taken_ = 0;
  std::size_t ready_ = 0;
  std::size_t row_number_ = 1;
  std::size_t cells_ = 0;
  Base64Decoder base64_;
  std::string bytes_;
  std::size_t needed_ = 1;
};

}  // namespace adql::votable
