#include "runtime/tables/parquet/row_groups.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "plan/endpoint.h"

namespace adql::parquet {
namespace {

/// A request takes as long as this many more bytes would.
constexpr std::uint64_t request_in_bytes = 1 << 15;

std::optional<std::int64_t> stated_number(const Value& cell) {
  const auto* number = std::get_if<std::int64_t>(&cell);
  return number != nullptr && *number >= 0 ? std::optional(*number) : std::nullopt;
}

std::string stated_text(const Value& cell) {
  return is_null(cell) ? "" : std::get<std::string>(cell);
}

}  // namespace

RowGroupFile::RowGroupFile(const std::string& location, duck::Connection& connection,
                           const Cancellation& cancellation) {
  if (Endpoint(location).kind == Endpoint::Kind::Web) {
    open_remote(location, cancellation);
  } else {
    file_ = as_disk_file(*open_local_source(location), location);
  }
  // Some programs write 0 for a dictionary that is not there.
  for (const Row& row : connection.select(
           fmt::format("SELECT column_id, row_group_num_rows, path_in_schema, "
                       "least(nullif(dictionary_page_offset, 0), nullif(data_page_offset, 0)), "
                       "total_compressed_size, stats_min_value, stats_max_value, stats_null_count "
                       "FROM parquet_metadata('{}')",
                       path()))) {
    if (groups_.empty() || stated_number(row[0]) == 0) {
      const std::int64_t first =
          groups_.empty() ? 0 : groups_.back().first_row + groups_.back().rows;
      groups_.push_back({first, stated_number(row[1]).value_or(0)});
    }
    groups_.back().chunks.push_back(
        {stated_text(row[2]), static_cast<std::uint64_t>(stated_number(row[3]).value_or(0)),
         static_cast<std::uint64_t>(stated_number(row[4]).value_or(0)), stated_text(row[5]),
         stated_text(row[6]), stated_number(row[7])});
  }
}

/// A file ends with its footer, the footer's size and four letters.
void RowGroupFile::open_remote(const std::string& url, const Cancellation& cancellation) {
  Mirror& mirror = mirror_.emplace(url, request_in_bytes, cancellation);
  file_ = mirror.file();
  const std::uint64_t size = file_->size();
  const std::string end = read_bytes(*file_->source(size - std::min<std::uint64_t>(size, 8)), 8);
  if (end.size() < 8 || !end.ends_with("PAR1")) return;  // DuckDB will say what is wrong.
  std::uint32_t footer = 0;
  std::memcpy(&footer, end.data(), sizeof footer);
  mirror.fetch(size - std::min<std::uint64_t>(size, footer + std::uint64_t{8}), size);
}

void RowGroupFile::fetch(const std::vector<const Chunk*>& chunks) {
  for (auto next = chunks.begin(); mirror_ && next != chunks.end();) {
    const std::uint64_t first = (*next)->first_byte;
    std::uint64_t end = first;
    for (; next != chunks.end() && (*next)->first_byte >= first &&
           (*next)->first_byte <= end + request_in_bytes;
         ++next)
      end = std::max(end, (*next)->first_byte + (*next)->bytes);
    mirror_->fetch(first, end);
  }
}

}  // namespace adql::parquet
