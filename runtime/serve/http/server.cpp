#include "runtime/serve/http/server.h"

#include <fmt/core.h>
#include <httplib.h>

#include <algorithm>
#include <mutex>
#include <set>
#include <thread>

#include "base/text.h"
#include "runtime/serve/http/client_threads.h"
#include "runtime/serve/http/connection.h"
#include "runtime/serve/http/forms.h"

namespace adql::serve {
namespace {

thread_local Connection* current_connection = nullptr;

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
        add_body(in, *reader, settings_.most_body_bytes, request.form);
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
