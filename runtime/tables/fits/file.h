#pragma once

#include <fitsio.h>

#include <memory>
#include <string>
#include <vector>

#include "runtime/tables/common/format.h"

namespace adql::fits {

/// A FITS file that CFITSIO has open at the chosen table. Failures are thrown as Error.
class File {
 public:
  explicit File(const TableBytes& input);

  /// Calls a function of CFITSIO, each of which takes the file first and a status last.
  template <typename Function, typename... Arguments>
  void call(Function function, Arguments... arguments) const {
    int status = 0;
    function(handle_.get(), arguments..., &status);
    check(status);
  }
  /// The value of a keyword in the table's header; empty if there is none.
  std::string keyword(const std::string& name) const;
  /// The text of each COMMENT card.
  std::vector<std::string> comments() const;
  bool is_ascii() const { return keyword("XTENSION") == "TABLE"; }
  std::size_t size() const { return size_; }
  [[noreturn]] void fail(Code code, std::string problem) const;

 private:
  struct Closer {
    void operator()(fitsfile* file) const;
  };

  void check(int status) const;
  bool next_header_is_sound() const;
  std::vector<std::string> column_names() const;
  void find_table(const TableBytes& input) const;

  std::string name_;
  std::shared_ptr<DiskFile> disk_;
  std::size_t size_;
  std::unique_ptr<fitsfile, Closer> handle_;
};

}  // namespace adql::fits
