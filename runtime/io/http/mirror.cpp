#include "runtime/io/http/mirror.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <regex>
#include <utility>

#include "adql/base/diagnostic.h"
#include "runtime/io/http/client.h"

namespace adql {

Mirror::Mirror(std::string url, std::uint64_t tail, const Cancellation& cancellation)
    : url_(std::move(url)), cancellation_(cancellation) {
  tail_ = request(fmt::format("-{}", tail));
}

void Mirror::fetch(std::uint64_t first, std::uint64_t end) {
  end = std::min(end, tail_);
  if (first >= end) return;
  const bool is_whole = request(fmt::format("{}-{}", first, end - 1)) <= first &&
                        std::cmp_greater_equal(lseek(file_->descriptor(), 0, SEEK_CUR), end);
  if (is_whole) return;
  throw Error("unreadable-table"_code,
              fmt::format("cannot read {}: the server sent other bytes than were asked for",
                          displayed_url(url_)));
}

std::uint64_t Mirror::request(const std::string& range) {
  const auto refuse = [&](const std::string& cause) {
    throw Error("unreadable-table"_code,
                fmt::format("cannot read {}: {}", displayed_url(url_), cause));
  };
  const auto reply =
      send_request({.url = url_,
                    .headers = {"Range: bytes=" + range, "Accept-Encoding: identity"},
                    .on_wait = [&] { cancellation_.check(); }});
  static const std::regex form(R"(bytes (\d{1,18})-\d{1,18}/(\d{1,18}))");
  const std::string sent = reply->header("Content-Range");
  std::smatch numbers;
  const bool is_part = reply->status() == 206 && std::regex_match(sent, numbers, form);
  if (!is_part && reply->status() != 200)
    refuse(fmt::format("the server answered with HTTP status {}", reply->status()));
  const std::string version =
      (is_part ? numbers.str(2) : reply->header("Content-Length")) + " " + reply->header("ETag");
  if (!version_.empty() && version != version_) refuse("it changed while it was being read");
  version_ = version;
  const off_t first = is_part ? std::stoll(numbers[1]) : 0;
  if (lseek(file_->descriptor(), first, SEEK_SET) < 0) fail_to_write("a temporary file");
  copy_bytes(*reply, *file_->sink());
  return static_cast<std::uint64_t>(first);
}

}  // namespace adql
