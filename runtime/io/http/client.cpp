#include "runtime/io/http/client.h"

#include <curl/curl.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "adql/base/diagnostic.h"
#include "base/text.h"

namespace adql {
namespace {

template <auto Free>
struct CurlDeleter {
  template <typename T>
  void operator()(T* handle) const {
    Free(handle);
  }
};
template <typename T, auto Free>
using CurlHandle = std::unique_ptr<T, CurlDeleter<Free>>;

class Url {
 public:
  /// A relative URL is resolved against what is there.
  bool set(CURLUPart part, const char* text) {
    const unsigned flags = part == CURLUPART_URL ? CURLU_URLENCODE | CURLU_ALLOW_SPACE : 0;
    return curl_url_set(handle_.get(), part, text, flags) == CURLUE_OK;
  }

  std::string get(CURLUPart part) const {
    char* text = nullptr;
    if (curl_url_get(handle_.get(), part, &text, 0) != CURLUE_OK) return {};
    return CurlHandle<char, curl_free>(text).get();
  }

  /// A move from http to https counts as staying.
  bool is_on_server_of(const Url& earlier) const {
    return equal_ignoring_case(get(CURLUPART_HOST), earlier.get(CURLUPART_HOST)) &&
           get(CURLUPART_PORT) == earlier.get(CURLUPART_PORT) &&
           (get(CURLUPART_SCHEME) == "https" || earlier.get(CURLUPART_SCHEME) == "http");
  }

 private:
  CurlHandle<CURLU, curl_url_cleanup> handle_{curl_url()};
};

/// libcurl pushes bytes at us; its multi interface lets the caller pull them instead.
class CurlReply final : public HttpReply {
 public:
  explicit CurlReply(HttpRequest request) : request_(std::move(request)) {
    start_http();
    easy_.reset(curl_easy_init());
    multi_.reset(curl_multi_init());
    if (!easy_ || !multi_) fail("libcurl could not start");
    set_options();
    set_credentials();
    set_body();
    curl_multi_add_handle(multi_.get(), easy_.get());
  }
  CurlReply(const CurlReply&) = delete;
  CurlReply& operator=(const CurlReply&) = delete;
  ~CurlReply() override { curl_multi_remove_handle(multi_.get(), easy_.get()); }

  void wait_for_bytes() {
    auto last_heard = std::chrono::steady_clock::now();
    for (curl_off_t sent = 0; taken_ == received_.size() && !done_;) {
      if (request_.on_wait) request_.on_wait();
      advance();
      if (taken_ < received_.size() || done_) break;
      const auto now = std::chrono::steady_clock::now();
      if (std::exchange(sent, info<curl_off_t>(CURLINFO_SIZE_UPLOAD_T)) != sent) last_heard = now;
      if (now - last_heard > request_.patience) {
        fail(fmt::format("it sent nothing for {} seconds", request_.patience.count()));
      }
      curl_multi_poll(multi_.get(), nullptr, 0, 100, nullptr);
    }
  }

  std::size_t read(char* buffer, std::size_t size) override {
    if (taken_ == received_.size()) {
      received_.clear();
      taken_ = 0;
      wait_for_bytes();
    }
    const std::size_t count = received_.copy(buffer, size, taken_);
    taken_ += count;
    return count;
  }

  int status() const override { return static_cast<int>(info<long>(CURLINFO_RESPONSE_CODE)); }

  std::string header(const char* name) const override {
    curl_header* found = nullptr;
    const CURLHcode code = curl_easy_header(easy_.get(), name, 0, CURLH_HEADER, -1, &found);
    return code == CURLHE_OK ? std::string(trim(found->value)) : "";
  }

  std::string redirect() const override {
    const std::string location = header("Location");
    Url asked;
    Url next;
    if (location.empty() || !asked.set(CURLUPART_URL, request_.url.c_str()) ||
        !next.set(CURLUPART_URL, request_.url.c_str()) ||
        !next.set(CURLUPART_URL, location.c_str())) {
      return {};
    }
    for (const CURLUPart part : {CURLUPART_USER, CURLUPART_PASSWORD}) {
      const std::string kept = next.is_on_server_of(asked) ? asked.get(part) : "";
      next.set(part, kept.empty() ? nullptr : kept.c_str());
    }
    return next.get(CURLUPART_URL);
  }

  std::chrono::seconds retry_after() const override {
    return std::chrono::seconds(info<curl_off_t>(CURLINFO_RETRY_AFTER));
  }

 private:
  template <typename T>
  void set(CURLoption option, T value) {
    curl_easy_setopt(easy_.get(), option, value);
  }

  template <typename T>
  T info(CURLINFO key) const {
    T value{};
    curl_easy_getinfo(easy_.get(), key, &value);
    return value;
  }

  [[noreturn]] void fail(std::string_view cause) const {
    throw EngineError("http-failed"_code, fmt::format("the request to {} failed: {}",
                                                      displayed_url(request_.url), cause));
  }

  static std::size_t receive(char* bytes, std::size_t /*one*/, std::size_t size, void* self) {
    static_cast<CurlReply*>(self)->received_.append(bytes, size);
    return size;
  }

  void set_options() {
    set(CURLOPT_URL, request_.url.c_str());
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_REDIR_PROTOCOLS_STR, "http,https");
    set(CURLOPT_FOLLOWLOCATION, request_.follow_redirects ? 1L : 0L);
    set(CURLOPT_MAXREDIRS, 10L);
    // A service that has moved still needs the query; only 303 says to fetch a result.
    set(CURLOPT_POSTREDIR, static_cast<long>(CURL_REDIR_POST_301));
    set(CURLOPT_CONNECTTIMEOUT, 30L);
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_TCP_KEEPALIVE, 1L);
    set(CURLOPT_ACCEPT_ENCODING, "");
    set(CURLOPT_NETRC, static_cast<long>(CURL_NETRC_IGNORED));
    set(CURLOPT_USERAGENT, "adqlc");
    set(CURLOPT_ERRORBUFFER, error_.data());
    set(CURLOPT_WRITEFUNCTION, &receive);
    set(CURLOPT_WRITEDATA, this);
    if (!request_.method.empty()) set(CURLOPT_CUSTOMREQUEST, request_.method.c_str());

    headers_.reset(curl_slist_append(nullptr, "Expect:"));
    for (const std::string& line : request_.headers) {
      if (line.find_first_of("\r\n") != std::string::npos) fail("a header holds a line break");
      curl_slist_append(headers_.get(), line.c_str());
    }
    set(CURLOPT_HTTPHEADER, headers_.get());
  }

  void set_credentials() {
    const auto set_if_any = [&](CURLoption option, const std::string& value) {
      if (!value.empty()) set(option, value.c_str());
    };
    const HttpCredentials& credentials = request_.credentials;
    if (!credentials.token.empty()) set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    set_if_any(CURLOPT_XOAUTH2_BEARER, credentials.token);
    set_if_any(CURLOPT_COOKIE, credentials.cookie);
    set_if_any(CURLOPT_COOKIEFILE, credentials.cookie_file);
    set_if_any(CURLOPT_SSLCERT, credentials.certificate_file);
    set_if_any(CURLOPT_SSLKEY, credentials.key_file);
    set_if_any(CURLOPT_CAINFO, request_.ca_file);
  }

  void set_body() {
    if (!request_.uploads.empty()) return set_multipart_body();
    if (request_.body_file) return set_file_body();
    if (!request_.body.empty()) set(CURLOPT_POSTFIELDS, request_.body.c_str());
    if (request_.form.empty()) return;
    std::vector<std::string> fields;
    fields.reserve(request_.form.size());
    for (const auto& [name, value] : request_.form) {
      fields.push_back(percent_encode(name) + "=" + percent_encode(value));
    }
    set(CURLOPT_COPYPOSTFIELDS, join(fields, "&").c_str());
  }

  static std::size_t provide(char* buffer, std::size_t /*one*/, std::size_t size, void* source) {
    try {
      return static_cast<ByteSource*>(source)->read(buffer, size);
    } catch (const Error&) {
      return CURL_READFUNC_ABORT;
    }
  }

  void set_file_body() {
    body_ = request_.body_file->source();
    set(CURLOPT_POST, 1L);
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request_.body_file->size()));
    set(CURLOPT_READFUNCTION, &provide);
    set(CURLOPT_READDATA, body_.get());
  }

  void set_multipart_body() {
    mime_.reset(curl_mime_init(easy_.get()));
    for (const auto& [name, value] : request_.form) {
      curl_mimepart* part = curl_mime_addpart(mime_.get());
      curl_mime_name(part, name.c_str());
      curl_mime_data(part, value.data(), value.size());
    }
    for (const HttpUpload& upload : request_.uploads) {
      curl_mimepart* part = curl_mime_addpart(mime_.get());
      curl_mime_name(part, upload.name.c_str());
      curl_mime_filedata(part, upload.path.c_str());
      curl_mime_filename(part, upload.name.c_str());
      curl_mime_type(part, upload.media_type.c_str());
    }
    set(CURLOPT_MIMEPOST, mime_.get());
  }

  void advance() {
    int count = 0;
    const CURLMcode code = curl_multi_perform(multi_.get(), &count);
    if (code != CURLM_OK) fail(curl_multi_strerror(code));
    const CURLMsg* message = curl_multi_info_read(multi_.get(), &count);
    if (message == nullptr) return;
    done_ = true;
    const CURLcode result = message->data.result;
    if (result != CURLE_OK) fail(error_[0] != 0 ? error_.data() : curl_easy_strerror(result));
  }

  HttpRequest request_;
  std::unique_ptr<ByteSource> body_;
  std::array<char, CURL_ERROR_SIZE> error_{};
  CurlHandle<curl_slist, curl_slist_free_all> headers_;
  CurlHandle<curl_mime, curl_mime_free> mime_;
  CurlHandle<CURLM, curl_multi_cleanup> multi_;
  CurlHandle<CURL, curl_easy_cleanup> easy_;
  std::string received_;
  std::size_t taken_ = 0;
  bool done_ = false;
};

}  // namespace

std::unique_ptr<HttpReply> send_request(const HttpRequest& request) {
  auto reply = std::make_unique<CurlReply>(request);
  reply->wait_for_bytes();
  return reply;
}

std::string find_connection_fault(const std::string& address) {
  start_http();
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy(curl_easy_init(),
                                                                 curl_easy_cleanup);
  curl_easy_setopt(easy.get(), CURLOPT_URL, ("http://" + address).c_str());
  curl_easy_setopt(easy.get(), CURLOPT_PROXY, "");
  curl_easy_setopt(easy.get(), CURLOPT_CONNECT_ONLY, 1L);
  curl_easy_setopt(easy.get(), CURLOPT_CONNECTTIMEOUT, 10L);
  curl_easy_setopt(easy.get(), CURLOPT_NOSIGNAL, 1L);
  const CURLcode result = curl_easy_perform(easy.get());
  return result == CURLE_OK ? "" : curl_easy_strerror(result);
}

void start_http() {
  [[maybe_unused]] static const CURLcode once = curl_global_init(CURL_GLOBAL_DEFAULT);
}

bool is_on_same_server(const std::string& url, const std::string& earlier) {
  Url one;
  Url other;
  return one.set(CURLUPART_URL, url.c_str()) && other.set(CURLUPART_URL, earlier.c_str()) &&
         one.is_on_server_of(other);
}

bool is_private_channel(const std::string& url) {
  Url parts;
  parts.set(CURLUPART_URL, url.c_str());
  const std::string host = parts.get(CURLUPART_HOST);
  return parts.get(CURLUPART_SCHEME) == "https" || host == "localhost" || host == "127.0.0.1" ||
         host == "[::1]";
}

std::string displayed_url(const std::string& url) {
  const std::size_t scheme = url.find("://");
  if (scheme == std::string::npos) return url;
  const std::size_t host = scheme + 3;
  const std::size_t at = url.rfind('@', url.find('/', host));
  const std::string rest = url.substr(at == std::string::npos || at < host ? host : at + 1);
  return url.substr(0, host) + rest.substr(0, rest.find('?'));
}

std::string percent_encode(std::string_view text) {
  if (text.empty()) return {};
  return CurlHandle<char, curl_free>(
             curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())))
      .get();
}

std::string percent_decode(std::string_view text) {
  if (text.empty()) return {};
  int size = 0;
  const CurlHandle<char, curl_free> bytes(
      curl_easy_unescape(nullptr, text.data(), static_cast<int>(text.size()), &size));
  return {bytes.get(), static_cast<std::size_t>(size)};
}

}  // namespace adql
