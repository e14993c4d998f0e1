#include <fmt/core.h>

#include <filesystem>

#include "adql/base/diagnostic.h"
#include "plan/endpoint.h"
#include "runtime/io/bytes.h"
#include "runtime/io/http/client.h"

namespace adql {
namespace {

std::unique_ptr<ByteSource> body_of(std::unique_ptr<HttpReply> reply, const std::string& url) {
  if (reply->status() != 200) {
    throw Error("unreadable-table"_code,
                fmt::format("cannot read {}: the server answered with HTTP status {}",
                            displayed_url(url), reply->status()));
  }
  return reply;
}

}  // namespace

std::unique_ptr<ByteSource> open_source(const std::string& location) {
  if (Endpoint(location).kind != Endpoint::Kind::Web) return open_local_source(location);
  return body_of(send_request({.url = location}), location);
}

std::unique_ptr<ByteSource> open_source_if_any(const std::string& location) {
  if (Endpoint(location).kind != Endpoint::Kind::Web) {
    std::error_code ignored;
    const bool is_there = std::filesystem::is_regular_file(location, ignored);
    return is_there ? open_local_source(location) : nullptr;
  }
  // Object stores answer 403 or 400 for a file that they lack.
  auto reply = send_request({.url = location});
  return reply->status() / 100 == 4 ? nullptr : body_of(std::move(reply), location);
}

std::string displayed_location(const std::string& location) {
  return location == "-" ? "standard input" : displayed_url(location);
}

}  // namespace adql
