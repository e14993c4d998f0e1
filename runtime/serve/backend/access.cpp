#include "runtime/serve/backend/access.h"

#include <arpa/inet.h>
#include <fmt/core.h>

#include "base/text.h"
#include "runtime/tables/votable/base64.h"

namespace adql::serve {
namespace {

bool is_loopback(const std::string& host) {
  in_addr address{};
  if (inet_pton(AF_INET, host.c_str(), &address) == 1) return ntohl(address.s_addr) >> 24U == 127;
  return host == "::1" || host == "[::1]" || equal_ignoring_case(host, "localhost");
}

/// The host and port in a URL.
std::string authority_of(const std::string& url) {
  const std::size_t scheme = url.find("://");
  if (scheme == std::string::npos) return {};
  return to_lower(url.substr(scheme + 3, url.find('/', scheme + 3) - scheme - 3));
}

std::string without_port(const std::string& authority) {
  return authority.ends_with(']') ? authority : authority.substr(0, authority.rfind(':'));
}

/// A bearer token, or the password of any user, which is what browsers and TOPCAT can send.
std::string offered_token(const Request& request) {
  const std::string header = request.header("authorization");
  const std::size_t blank = header.find(' ');
  const std::string scheme = to_lower(header.substr(0, blank));
  const std::string value = header.substr(blank + 1);
  std::string decoded;
  if (scheme == "basic" && votable::Base64Decoder().decode(value, decoded)) {
    return decoded.substr(decoded.find(':') + 1);
  }
  return scheme == "bearer" ? value : "";
}

/// Compares in constant time, so that timing does not reveal the secret.
bool is_same_secret(const std::string& offered, const std::string& secret) {
  std::size_t difference = offered.size() ^ secret.size();
  for (std::size_t i = 0; i < offered.size(); ++i) {
    difference |= static_cast<unsigned char>(offered[i] ^ secret[i % secret.size()]);
  }
  return difference == 0;
}

}  // namespace

void check_exposure(const Settings& settings) {
  if (is_loopback(settings.host) || !settings.token.empty() || settings.is_public) return;
  throw Error("not-allowed"_code,
              fmt::format("on {}, other machines could use the service", settings.host),
              "set a token with --token-file, or give --public to let anyone query it");
}

void check_access(const Request& request, const Settings& settings) {
  if (settings.is_public) return;
  if (!is_trusted(request, settings))
    throw Refusal(401, "not-allowed"_code, "this service needs its token");
  // A web page can make a browser send requests here, under our name or under one of its own.
  const std::string host = to_lower(request.header("host"));
  const std::string own = authority_of(settings.url);
  if (settings.token.empty() && !is_loopback(without_port(host)) && (own.empty() || host != own)) {
    throw Refusal(403, "not-allowed"_code,
                  "this service answers only as localhost, or as its --url");
  }
  const std::string origin = authority_of(request.header("origin"));
  const bool is_other_origin =
      !request.header("origin").empty() && (origin.empty() || (origin != host && origin != own));
  if (is_other_origin ||
      (request.header("sec-fetch-site") == "cross-site" && request.path != "/")) {
    throw Refusal(403, "not-allowed"_code,
                  "this service takes no request from another site's page");
  }
}

bool is_trusted(const Request& request, const Settings& settings) {
  return settings.token.empty() ? !settings.is_public
                                : is_same_secret(offered_token(request), settings.token);
}

std::string base_url(const Request& request, const Settings& settings) {
  if (settings.url.empty()) return "http://" + request.header("host");
  return settings.url.substr(0, settings.url.find_last_not_of('/') + 1);
}

}  // namespace adql::serve
