#pragma once

#include "runtime/tables/common/format.h"

namespace adql {

/// Text whose fields are separated by commas, tabs, semicolons, bars or blanks.
std::unique_ptr<TableReader> read_csv(DiskFile& file, const TableBytes& input);
/// CSV or TSV that a program wrote, with the columns that the options give.
std::unique_ptr<TableReader> read_known_csv(TableBytes input);

struct CsvStyle {
  char delimiter = ',';
  std::string preamble;  ///< Goes above the header.
  /// Changes each row before it is written. Many threads call it at once.
  std::function<void(Row&)> respell;
};

std::unique_ptr<TableWriter> write_csv(std::unique_ptr<ByteSink> sink, const Table& table,
                                       const CsvStyle& style, const Resources& resources);

}  // namespace adql
