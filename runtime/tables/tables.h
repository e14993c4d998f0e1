#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/io/bytes.h"
#include "runtime/tables/common/table_stream.h"

namespace adql {

enum class TableFormat { Csv, Tsv, Ecsv, VoTable, VoTableBinary, Fits };

/// The format of a name ("csv", "votable", "votable-binary", "fits") or of a media type.
std::optional<TableFormat> format_named(std::string_view name);
/// The format that a path's extension stands for, a final ".gz" aside.
std::optional<TableFormat> format_of_path(std::string_view path);
std::string_view media_type(TableFormat format);

/// Opens a path, an http(s) URL or "-". The format and any compression are known by content.
std::unique_ptr<TableReader> open_table(const std::string& location,
                                        const ReadOptions& options = {});
/// The same over any bytes; `name` is what messages call them.
std::unique_ptr<TableReader> open_table(std::unique_ptr<ByteSource> source, const std::string& name,
                                        const ReadOptions& options = {});

/// Writes to a path, or to standard output for "-". Without `format` the extension decides; a
/// name with no extension gets CSV. A final ".gz" compresses.
std::unique_ptr<TableWriter> create_table(const std::string& path, const Table& table,
                                          std::optional<TableFormat> format = {});
std::unique_ptr<TableWriter> create_table(std::unique_ptr<ByteSink> sink, const Table& table,
                                          TableFormat format);

}  // namespace adql
