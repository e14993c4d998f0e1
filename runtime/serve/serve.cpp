#include "runtime/serve/serve.h"

#include <fmt/core.h>

#include "base/text.h"
#include "plan/sources/table_names.h"
#include "runtime/engines/node/protocol.h"
#include "runtime/serve/backend/access.h"
#include "runtime/serve/backend/tap_schema.h"
#include "runtime/serve/http/server.h"
#include "runtime/serve/node/plans.h"
#include "runtime/serve/page/page.h"
#include "runtime/serve/tap/jobs.h"
#include "runtime/serve/tap/resources.h"

namespace adql::serve {
namespace {

class Router final : public Responder {
 public:
  Router(const Backend& backend, const Cancellation& stop)
      : backend_(backend), examples_(backend), jobs_(backend, stop) {}

  void admit(const Request& request) override { check_access(request, backend_.settings()); }

  Response answer(const Request& request) override { return guarded(route(request)); }

  Response answer_error(const Request& request, const Error& error) override {
    const int status = status_of(error);
    Response response = is_tap(request) ? error_votable(error.diagnostic())
                                        : Response{.body = message_of(error.diagnostic()) + "\n"};
    response.status = status;
    response.headers[node::error_header] = error.diagnostic().code;
    if (status == 401) response.headers["WWW-Authenticate"] = "Basic realm=\"adqlc\"";
    if (status == 503) response.headers["Retry-After"] = "1";
    return guarded(std::move(response));
  }

 private:
  static bool is_tap(const Request& request) { return request.path.starts_with("/tap/"); }

  /// No browser is to run anything of ours but the page's own script.
  static Response guarded(Response response) {
    response.headers["Server"] = "adqlc";
    response.headers["X-Content-Type-Options"] = "nosniff";
    response.headers["Content-Security-Policy"] =
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src "
        "data:; frame-ancestors 'none'";
    return response;
  }

  Response route(const Request& request) {
    const std::string resource = request.method + " " + request.path;
    if (resource == "POST /plan")
      return answer_plan(backend_, request, is_trusted(request, backend_.settings()));
    if (resource == "GET /meta") return answer_meta(backend_, request);
    if (request.path == "/tap/sync" && request.method != "DELETE")
      return answer_sync(backend_, request);
    if (request.path.starts_with("/tap/async")) return answer_async(backend_, jobs_, request);
    if (request.path.starts_with("/scs/") && request.method != "DELETE")
      return answer_cone_search(backend_, request);
    if (resource == "GET /tap/examples") return examples_.document();
    if (resource.starts_with("GET /tap/")) return answer_vosi(backend_, request);
    return answer_page(backend_, examples_, request);
  }

  const Backend& backend_;
  Examples examples_;
  Jobs jobs_;
};

std::string announcement(const Backend& backend, const std::string& url) {
  constexpr std::size_t most_listed = 50;
  const std::string& public_url = backend.settings().url;
  const std::string base = public_url.empty() ? url : base_url({}, backend.settings());
  std::string text =
      fmt::format("Serving {0}/ (TAP at {1}/tap, or --archive NAME=node+{1})\n", url, base);
  std::size_t count = 0;
  for (const auto& table : backend.catalog().tables) {
    if (table->archive == tap_schema_name || ++count > most_listed) continue;
    text +=
        fmt::format("  {}{}: {}", table->archive.empty() ? "" : table->archive + ":",
                    planning::qualified_name(*table), count_of(table->columns.size(), "column"));
    if (table->row_count)
      text += fmt::format(", {}{}", table->temporary ? "" : "about ",
                          count_of(*table->row_count, "row"));
    if (const std::string path = cone_search_path(*table); !path.empty())
      text += fmt::format(", cone search at {}{}?", base, path);
    text += "\n";
  }
  return count > most_listed ? text + fmt::format("  and {} more\n", count - most_listed) : text;
}

}  // namespace

void run_service(Offer offer, const Settings& settings, const Cancellation& stop,
                 const std::function<void(const std::string& text)>& on_ready) {
  check_exposure(settings);
  const Backend backend(std::move(offer), settings);
  Router router(backend, stop);
  const HttpSettings http{settings.host, settings.port,
                          static_cast<std::size_t>(settings.limits.body_bytes)};
  const bool is_ipv6 = settings.host.find(':') != std::string::npos;
  serve_http(http, router, stop, [&](int port) {
    on_ready(announcement(
        backend,
        fmt::format("http://{}:{}", is_ipv6 ? "[" + settings.host + "]" : settings.host, port)));
  });
}

}  // namespace adql::serve
