#include "runtime/engines/tap/tap.h"

#include <algorithm>

#include "plan/limits.h"
#include "plan/passwords.h"
#include "runtime/engines/tap/rows_in_parts.h"
#include "runtime/engines/tap/table_metadata.h"

namespace adql {
namespace tap {
namespace {

MetadataCache cache_for(const std::string& url, const TapOptions& options) {
  const std::string service = without_password(url.substr(0, url.find('?')));
  return {options.cache, service + "\n" + SignIn(options.login, url).identity()};
}

class TapEngine final : public Engine {
 public:
  TapEngine(const std::string& url, const TapOptions& options, const Cancellation& cancellation,
            Redirects redirects)
      : service_(url, options, redirects),
        // They are never cached: they are small, and a limit that has been lowered must be known.
        capabilities_(read_capabilities(service_.get_xml("/capabilities", cancellation),
                                        service_.name(), options.settings)),
        cache_(cache_for(url, options)),
        client_(service_, capabilities_) {}

  std::string dialect() const override { return "adql"; }

  Catalog catalog(const Cancellation& cancellation) override {
    return catalog_for("", cancellation);
  }

  Catalog catalog_for(const std::string& query, const Cancellation& cancellation) override {
    Catalog catalog = abilities();
    catalog.tables = read_tables({cache_, service_, *this}, query, cancellation).tables;
    catalog.complete = true;
    return catalog;
  }

  Catalog abilities() const override {
    return {.functions = capabilities_.functions, .extensions = capabilities_.features};
  }

  void state_limits(PlanNode& node) const override {
    if (node.upload_limit) return;
    constexpr std::int64_t bytes_of_a_cone =
        (limits::numbers_in_an_uploaded_row + 1) * bytes_of_a_number;
    const auto lower_to = [&](std::int64_t rows) {
      node.upload_limit = std::min(rows, node.upload_limit.value_or(limits::upload_rows));
    };
    if (const auto rows = capabilities_.most_upload_rows) lower_to(*rows);
    if (const auto bytes = capabilities_.most_upload_bytes) lower_to(*bytes / bytes_of_a_cone);
    if (!capabilities_.takes_uploads) lower_to(0);
  }

  void load(const Table& table, RowReader& rows, const Cancellation& cancellation) override {
    client_.add_upload(table, rows, cancellation);
  }

  void unload(const Table& table) noexcept override { client_.remove_upload(table.name); }

  void execute(const std::string& /*statement*/, const Cancellation& /*cancellation*/) override {
    service_.fail("it runs nothing but queries");
  }

  std::unique_ptr<RowReader> query(const std::string& statement, const std::vector<Column>& columns,
                                   const Cancellation& cancellation) override {
    try {
      return rows_in_parts(client_, statement, columns, cancellation);
    } catch (const EngineError&) {
      // The query may have been made from metadata that is out of date.
      if (!cancellation.requested()) cache_.forget();
      throw;
    }
  }

  std::optional<std::int64_t> count_rows(const std::string& statement,
                                         const Cancellation& cancellation) override {
    return client_.count(statement, cancellation).at_most;
  }

 private:
  Service service_;
  Capabilities capabilities_;
  MetadataCache cache_;
  QueryClient client_;
};

}  // namespace
}  // namespace tap

TapOptions tap_options_for(const std::string& url, const std::string& archive,
                           const Federation& federation, const MetadataCacheSettings& cache) {
  const std::string shown = without_password(url);
  const auto is_there = [&](const Archive& one) {
    return std::ranges::count(one.node.replicas, shown, without_password) > 0;
  };
  const Archive* found = federation.find(archive);
  if (found == nullptr || !is_there(*found)) {
    const auto first = std::ranges::find_if(federation.archives, is_there);
    if (first == federation.archives.end()) return {.archive = archive, .cache = cache};
    found = &*first;
  }
  const auto login = found->logins.find(shown);
  return {found->node.archive, found->service,
          login == found->logins.end() ? Login{} : login->second, cache};
}

std::unique_ptr<Engine> connect_tap(const std::string& url, const TapOptions& options,
                                    const Cancellation& cancellation, Redirects redirects) {
  return std::make_unique<tap::TapEngine>(url, options, cancellation, redirects);
}

bool forget_tap_metadata(const std::string& url, const TapOptions& options,
                         std::filesystem::file_time_type time) {
  return tap::cache_for(url, options).forget(time);
}

}  // namespace adql
