#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "adql/runtime/io/io.h"

namespace adql {

/// The same without URLs, so that the caller needs no HTTP library.
std::unique_ptr<ByteSource> open_local_source(const std::string& location);
/// The same as open_source(), but null if there is no such file.
std::unique_ptr<ByteSource> open_source_if_any(const std::string& location);
/// What messages call it.
std::string displayed_location(const std::string& location);
/// These decompress gzip and bzip2 data; `name` is what messages call it.
std::unique_ptr<ByteSource> gunzip(std::unique_ptr<ByteSource> source, std::string name);
std::unique_ptr<ByteSource> bunzip2(std::unique_ptr<ByteSource> source, std::string name);
/// The next `most` bytes, or all that are left.
std::string read_bytes(ByteSource& source, std::size_t most);
void copy_bytes(ByteSource& source, ByteSink& sink);

std::unique_ptr<ByteSink> gzip(std::unique_ptr<ByteSink> sink);

}  // namespace adql
