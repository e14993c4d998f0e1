#include "runtime/serve/http/server.h"

#include <fmt/core.h>
#include <httplib.h>

#include <algorithm>
#include <mutex>
#include <set>
#include <thread>

#include "base/text.h"
#include "runtime/io/http/client.h"
#include "runtime/serve/http/client_threads.h"
#include "runtime/serve/http/connection.h"

namespace adql::serve {
namespace {

constexpr std::size_t most_form_values = 1000;
/// Files go to disk, but these are held in memory.
constexpr std::size_t most_value_bytes = std::size_t{16} << 20U;

thread_local Connection* current_connection = nullptr;

/// cpp-httplib's own would cut a value at a bare `=`, which ADQL is full of.
void add_encoded_values(std::string_view text, Form& form) {
  while (!text.empty()) {
    if (form.values.size() >= most_form_values) refuse_bad_request("the form has too many values");
    const std::string pair = replace_all(text.substr(0, text.find('&')), "+", " ");
    text.remove_prefix(std::min(pair.size() + 1, text.size()));
    const std::size_t equals = pair.find('=');
    if (equals == std::string::npos) continue;
    form.values.emplace(to_upper(percent_decode(pair.substr(0, equals))),
                        percent_decode(pair.substr(equals + 1)));
  }
}

/// Gathers a body into a form, counting its bytes as they are once inflated.
class BodyReader {
 public:
  BodyReader(Form& form, std::size_t most_bytes) : form_(form), most_bytes_(most_bytes) {}

  void read(const httplib::Request& request, const httplib::ContentReader& reader) {
    if (request.get_header_value<std::uint64_t>("Content-Length") > most_bytes_)
      refuse_size(most_bytes_);
    const auto take = [this](const char* bytes, std::size_t size) { return add({bytes, size}); };
    bool is_whole = false;
    if (request.is_multipart_form_data()) {
      is_whole =
          reader([this](const httplib::MultipartFormData& part) { return begin(part); }, take);
    } else if (request.get_header_value("Content-Type").find("xml") != std::string::npos) {
      begin({.name = "plan", .filename = "plan"});
      is_whole = reader(take);
    } else {
      std::string encoded;
      value_ = &encoded;
      is_whole = reader(take);
      add_encoded_values(encoded, form_);
    }
    if (!is_whole) refuse_bad_request("the request's body is cut short or damaged");
  }

 private:
  [[noreturn]] static void refuse_size(std::size_t limit) {
    throw Refusal(413, "over-limit"_code,
                  fmt::format("the request is over the limit of {} bytes", limit));
  }

  bool begin(const httplib::MultipartFormData& part) {
    if (++parts_ > most_form_values / 4) refuse_bad_request("the form has too many parts");
    file_ = nullptr;
    if (part.filename.empty()) {
      value_ = &form_.values.emplace(to_upper(part.name), "")->second;
    } else {
      form_.files[part.name] = file_ = DiskFile::temporary();
    }
    return true;
  }

  bool add(std::string_view bytes) {
    if ((bytes_ += bytes.size()) > most_bytes_) refuse_size(most_bytes_);
    if (file_) {
      file_->append(bytes);
    } else if (value_ != nullptr) {
      if ((value_bytes_ += bytes.size()) > most_value_bytes) refuse_size(most_value_bytes);
      *value_ += bytes;
    }
    return true;
  }

  Form& form_;
  std::size_t most_bytes_;
  std::size_t bytes_ = 0;
  std::size_t value_bytes_ = 0;
  std::size_t parts_ = 0;
  std::shared_ptr<DiskFile> file_;
  std::string* value_ = nullptr;
};

void send_response(const Response& response, httplib::Response& out) {
  out.status = response.status;
  for (const auto& [name, value] : response.headers) out.set_header(name, value);
  if (!response.file) return out.set_content(response.body, response.media_type);
  const auto provide = [file = response.file](std::size_t offset, std::size_t /*length*/,
                                              httplib::DataSink& sink) {
    const std::string block = read_bytes(*file->source(offset), std::size_t{1} << 16U);
    return !block.empty() && sink.write(block.data(), block.size());
  };
  out.set_content_provider(response.file->size(), response.media_type, provide);
}

class HttpServer final : public httplib::Server {
 public:
  HttpServer(const HttpSettings& settings, Responder& responder, const Cancellation& stop)
      : settings_(settings), responder_(responder), stop_(stop) {
    new_task_queue = [] { return new ClientThreads; };
    set_tcp_nodelay(true);
    // The default, SO_REUSEPORT, would let two services share a port unawares.
    set_socket_options([](socket_t socket) {
      const int yes = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    });
    set_pre_routing_handler([this](const httplib::Request& request, httplib::Response& response) {
      if (request.method == "POST") return HandlerResponse::Unhandled;
      handle(request, response, nullptr);
      return HandlerResponse::Handled;
    });
    Post("[^]*",
         [this](const httplib::Request& request, httplib::Response& response,
                const httplib::ContentReader& reader) { handle(request, response, &reader); });
  }

  int open_port() {
    const std::string& host = settings_.host;
    const int port = settings_.port == 0                  ? bind_to_any_port(host)
                     : bind_to_port(host, settings_.port) ? settings_.port
                                                          : -1;
    if (port < 0) {
      throw Error("cannot-listen"_code,
                  fmt::format("cannot listen on port {} of {}", settings_.port, host),
                  "the port may be in use, or the address not this machine's");
    }
    ::listen(svr_sock_, SOMAXCONN);  // The library was built with room for 5 waiting clients.
    return port;
  }

  void watch(const std::stop_token& finished) {
    while (!finished.stop_requested()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      if (stop_.requested() && is_running() && svr_sock_ != INVALID_SOCKET) stop();
      const std::lock_guard lock(mutex_);
      for (Connection* connection : connections_) connection->cancel_if_gone();
    }
  }

 private:
  /// One request for each connection, so that an idle client holds no thread.
  bool process_and_close_socket(socket_t socket) override {
    constexpr time_t patience = 10;
    const bool succeeded = httplib::detail::process_client_socket(
        socket, patience, 0, patience, 0,
        [this](httplib::Stream& stream) { return converse(stream); });
    close(socket);
    return succeeded;
  }

  bool converse(httplib::Stream& stream) {
    Connection connection(stream, stop_);
    current_connection = &connection;
    set_watched(connection, true);
    bool succeeded = false;
    try {
      bool closed = false;
      connection.read_request_line();
      succeeded = process_request(connection, true, closed, simplify);
    } catch (const std::exception&) {
      // The answer was under way, so hanging up is all that is left.
    }
    set_watched(connection, false);
    connection.linger();
    return succeeded;
  }

  static void simplify(httplib::Request& request) {
    request.ranges.clear();
    request.headers.erase("Accept-Encoding");
    if (!request.has_header("Content-Length") && !request.has_header("Transfer-Encoding")) {
      request.set_header("Content-Length", "0");
    }
  }

  void set_watched(Connection& connection, bool is_watched) {
    const std::lock_guard lock(mutex_);
    if (is_watched) {
      connections_.insert(&connection);
    } else {
      connections_.erase(&connection);
    }
  }

  void handle(const httplib::Request& in, httplib::Response& out,
              const httplib::ContentReader* reader) {
    Request request{.method = in.method == "HEAD" ? "GET" : in.method,
                    .path = in.path,
                    .client = in.remote_addr,
                    .cancellation = &current_connection->cancellation()};
    for (const auto& [name, value] : in.headers) request.headers[to_lower(name)] = value;
    try {
      const std::string& query = current_connection->query();
      responder_.admit(request);
      add_encoded_values(query, request.form);
      if (reader != nullptr) {
        current_connection->expect_body(2 * settings_.most_body_bytes);
        BodyReader(request.form, settings_.most_body_bytes).read(in, *reader);
      }
      send_response(responder_.answer(request), out);
    } catch (const Error& error) {
      send_response(responder_.answer_error(request, error), out);
    } catch (const std::exception& error) {
      send_response(
          responder_.answer_error(request, Refusal(500, "node-failed"_code, error.what())), out);
    }
  }

  const HttpSettings& settings_;
  Responder& responder_;
  const Cancellation& stop_;
  std::mutex mutex_;
  std::set<Connection*> connections_;
};

}  // namespace

void serve_http(const HttpSettings& settings, Responder& responder, const Cancellation& stop,
                const std::function<void(int port)>& on_ready) {
  HttpServer server(settings, responder, stop);
  on_ready(server.open_port());
  const std::jthread watcher([&](const std::stop_token& finished) { server.watch(finished); });
  server.listen_after_bind();
}

}  // namespace adql::serve
