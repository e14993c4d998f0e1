#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/io/disk_file.h"

namespace adql {

/// A file to send as one part of a form.
struct HttpUpload {
  std::string name;
  std::string media_type;
  std::string path;
};

/// Ways to sign in, beside a password in the URL. Any may be empty.
struct HttpCredentials {
  std::string token;   ///< A bearer token.
  std::string cookie;  ///< "name=value; ..."
  std::string cookie_file;
  std::string certificate_file;
  std::string key_file;
};

/// A POST if it has a form, uploads or a body, and otherwise a GET.
struct HttpRequest {
  std::string url;
  std::string method;  ///< For any other, such as "DELETE".
  std::vector<std::pair<std::string, std::string>> form;
  std::vector<HttpUpload> uploads;
  std::string body;
  std::shared_ptr<DiskFile> body_file;
  std::vector<std::string> headers;  ///< Each "Name: value".
  HttpCredentials credentials;       ///< With any, turn `follow_redirects` off.
  std::string ca_file;               ///< Authorities to trust, beside those in the system's folder.
  bool follow_redirects = true;
  /// How long the server may stay silent.
  std::chrono::seconds patience{600};
  /// Called several times a second while waiting. It may throw to give up.
  std::function<void()> on_wait;
};

/// A reply whose body is read as it arrives. A body that is cut short is an EngineError.
/// Destroying it hangs up.
class HttpReply : public ByteSource {
 public:
  virtual int status() const = 0;
  /// Empty if there is no such header.
  virtual std::string header(const char* name) const = 0;
  /// Where a redirect that was not followed leads, as a full URL. It has the request's user and
  /// password only if it stays on the same server.
  virtual std::string redirect() const = 0;
  /// How long a busy server asks us to wait; zero if it does not say.
  virtual std::chrono::seconds retry_after() const = 0;
};

/// Returns once the headers have come, whatever the status. Throws EngineError.
std::unique_ptr<HttpReply> send_request(const HttpRequest& request);

/// Why nothing answers at HOST:PORT, whatever its protocol; empty if something does.
std::string find_connection_fault(const std::string& address);

/// Sets up libcurl, if that has not been done. send_request() calls it.
void start_http();

/// True if `url` has the host and port of `earlier`, and is no less secure.
bool is_on_same_server(const std::string& url, const std::string& earlier);
/// True if nobody else can read what is sent there: it is https, or on this machine.
bool is_private_channel(const std::string& url);

/// The URL as messages show it: with no user, password or query.
std::string displayed_url(const std::string& url);
std::string percent_encode(std::string_view text);
std::string percent_decode(std::string_view text);

}  // namespace adql
