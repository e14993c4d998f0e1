#include <fmt/core.h>

#include "adql/base/diagnostic.h"
#include "plan/endpoint.h"
#include "runtime/io/bytes.h"
#include "runtime/io/http/client.h"

namespace adql {
namespace {

std::unique_ptr<ByteSource> open_url(const std::string& url) {
  auto reply = send_request({.url = url});
  if (reply->status() != 200) {
    throw Error("unreadable-table"_code,
                fmt::format("cannot read {}: the server answered with HTTP status {}",
                            displayed_url(url), reply->status()));
  }
  return reply;
}

}  // namespace

std::unique_ptr<ByteSource> open_source(const std::string& location) {
  return Endpoint(location).kind == Endpoint::Kind::Web ? open_url(location)
                                                        : open_local_source(location);
}

std::string displayed_location(const std::string& location) {
  return location == "-" ? "standard input" : displayed_url(location);
}

}  // namespace adql
