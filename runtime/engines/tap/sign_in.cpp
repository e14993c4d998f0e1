#include "runtime/engines/tap/sign_in.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "base/file.h"
#include "base/text.h"
#include "runtime/engines/server_url.h"
#include "schema/lists.h"

namespace adql::tap {
namespace {

[[noreturn]] void refuse_login(const std::string& service_url, std::string_view problem,
                               std::string hint = {}) {
  throw Error("bad-login"_code,
              fmt::format("cannot sign in to {}: {}", displayed_url(service_url), problem),
              std::move(hint));
}

/// Its path is not shown, since a secret is easily put where the path belongs.
std::string read_login_file(const std::string& path, std::string_view what,
                            const std::string& service_url) try {
  return read_file(path);
} catch (const Error&) {
  refuse_login(service_url, fmt::format("its {} file cannot be read", what));
}

bool fits_a_header(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

/// In a cookie jar as curl writes it, each cookie is a line of seven fields.
std::vector<std::string> values_in_jar(const std::string& jar) {
  std::vector<std::string> values;
  std::istringstream lines(jar);
  for (std::string line; std::getline(lines, line);) {
    if (std::ranges::count(line, '\t') == 6)
      values.emplace_back(trim(line.substr(line.rfind('\t'))));
  }
  return values;
}

}  // namespace

SignIn::SignIn(const Login& login, const std::string& service_url)
    : service_url_(service_url),
      credentials_{std::string(trim(login.token)), std::string(trim(login.cookie)),
                   login.cookie_file, login.certificate_file, login.key_file},
      ca_file_(login.ca_file),
      password_(parse_server_url(service_url, "").password) {
  std::string& token = credentials_.token;
  if (token.empty() && !login.token_file.empty()) {
    token = trim(read_login_file(login.token_file, "token", service_url));
    if (token.empty()) refuse_login(service_url, "its token file is empty");
  }
  if (!fits_a_header(token) || token.find(' ') != std::string::npos)
    refuse_login(service_url, "its token is not one word of ASCII", "give the token alone");
  const std::string& cookie = credentials_.cookie;
  if (!fits_a_header(cookie) || (!cookie.empty() && cookie.find('=') == std::string::npos))
    refuse_login(service_url, "its cookie is not of the form NAME=VALUE");
  if (!login.cookie_file.empty()) {
    secrets_ = values_in_jar(read_login_file(login.cookie_file, "cookie", service_url));
    if (secrets_.empty())
      refuse_login(service_url, "its cookie file holds no cookie", "make it with curl -c FILE");
  }
  for (const auto& [path, what] : {std::pair{login.certificate_file, "certificate"},
                                   {login.key_file, "key"},
                                   {login.ca_file, "CA"}}) {
    if (!path.empty()) read_login_file(path, what, service_url);
  }
  for (const std::string& pair : split_list(cookie, ';'))
    secrets_.push_back(pair.substr(pair.find('=') + 1));
  if (!token.empty()) secrets_.push_back(token);
  if (!secrets_.empty() && !is_private_channel(service_url)) {
    refuse_login(service_url, "a token or a cookie would cross the network as plain text",
                 "use tap+https://");
  }
}

void SignIn::apply_to(HttpRequest& request) const {
  request.credentials =
      is_on_same_server(request.url, service_url_) ? credentials_ : HttpCredentials{};
  request.ca_file = ca_file_;
}

std::string SignIn::without_secrets(std::string text) const {
  // A password in the URL comes back in Base64, as it was sent.
  constexpr std::string_view basic = "Basic ";
  for (std::size_t at = 0;
       !password_.empty() && (at = text.find(basic, at)) != std::string::npos;) {
    at += basic.size();
    text.replace(at, text.find_first_of(" \n\"'<", at) - at, "***");
  }
  if (password_.size() > 3) text = replace_all(text, password_, "***");
  for (const std::string& secret : secrets_) {
    if (secret.size() > 3) text = replace_all(text, secret, "***");
  }
  return text;
}

std::string SignIn::identity() const {
  return join(secrets_, "\n") + "\n" + credentials_.certificate_file;
}

}  // namespace adql::tap
